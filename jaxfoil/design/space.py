"""A design space as data: named variables, their levels, and a rule for valid combinations."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

type Columns = Mapping[str, Float[np.ndarray, " designs"]]
type Rule = Callable[[Columns], Bool[np.ndarray, " designs"]]


@dataclass(frozen=True)
class Variable:
    """One axis of a space. A listed variable has no meaning between its levels; a range has."""

    name: str
    levels: tuple[float, ...]  # ascending
    listed: bool

    @classmethod
    def stepped(cls, name: str, low: float, high: float, step: float) -> Variable:
        count = math.floor((high - low) / step + 1e-9) + 1
        # Twelve digits give 49.8, where the sum alone gives 49.800000000000004.
        return cls(name, tuple(float(f"{low + step * i:.12g}") for i in range(count)), False)


class Lattice(NamedTuple):
    """Every valid design of a space, a row each."""

    variables: tuple[Variable, ...]
    values: Float[np.ndarray, "designs variables"]  # in the table's units
    levels: Int[np.ndarray, "designs variables"]  # index into each variable's levels
    state: Float[np.ndarray, "designs variables"]  # the paper's state: the index scaled to [0, 1]

    def design(self, row: int) -> dict[str, float]:
        return {v.name: float(x) for v, x in zip(self.variables, self.values[row], strict=True)}


@dataclass(frozen=True)
class Space:
    variables: tuple[Variable, ...]
    rule: Rule | None = None

    @property
    def combinations(self) -> int:
        """The number of designs before the rule removes any."""
        return math.prod(len(variable.levels) for variable in self.variables)

    def lattice(self) -> Lattice:
        counts = np.array([len(variable.levels) for variable in self.variables])
        levels = np.indices(counts.tolist()).astype(np.int32).reshape(len(counts), -1).T
        columns = {v.name: np.array(v.levels)[levels[:, i]] for i, v in enumerate(self.variables)}
        valid = self.rule(columns) if self.rule else np.ones(len(levels), bool)
        values = np.column_stack(list(columns.values()))[valid]
        state = (levels[valid] / np.maximum(counts - 1, 1)).astype(np.float32)
        return Lattice(self.variables, values, levels[valid], state)


def is_naca_section(columns: Columns) -> Bool[np.ndarray, " designs"]:
    """Camber needs a position, and a position means nothing without camber."""
    return (columns["camber"] == 0) == (columns["camber_position"] == 0)


def paper_space(pivot_step: float = 0.1) -> Space:
    """The paper's Table 1: 12,024 designs at its reported resolution, 624 at a step of 2."""
    variables = (
        Variable.stepped("pivot", 0, 50, pivot_step),
        Variable("thickness", (6.0, 9.0, 12.0, 15.0, 18.0, 24.0), listed=True),
        Variable("camber_position", (0.0, 4.0), listed=True),
        Variable("camber", (0.0, 1.0, 2.0, 4.0), listed=True),
    )
    return Space(variables, is_naca_section)
