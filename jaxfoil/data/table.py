"""A table of simulated or measured designs, read from CSV."""

import csv
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from jaxfoil.data.origin import origin_of
from jaxfoil.data.reading import number, plain, read_rows
from jaxfoil.limits import InputError

BUNDLED = Path(__file__).parent / "paper" / "data.csv"
PAPER_INPUTS = ("pivot", "thickness", "camber_position", "camber")
FEWEST_DESIGNS = 10


@dataclass(frozen=True)
class DataSettings:
    path: str | None
    inputs: tuple[str, ...]
    minimize: tuple[str, ...]
    maximize: tuple[str, ...]

    def __post_init__(self) -> None:
        if not self.inputs or not self.objectives:
            raise InputError("data.inputs needs a column, and so does data.minimize or .maximize.")
        known = (*PAPER_INPUTS, "power_w", "efficiency")
        for key in ("inputs", "minimize", "maximize"):  # Power_W is the paper's column too
            names = (plain(n) if plain(n) in known else n for n in getattr(self, key))
            object.__setattr__(self, key, tuple(names))
        name, uses = Counter(map(plain, self.inputs + self.objectives)).most_common(1)[0]
        if uses > 1:
            raise InputError(f"data.inputs, data.minimize and data.maximize name {name} twice.")

    @property
    def objectives(self) -> tuple[str, ...]:
        return self.minimize + self.maximize

    @property
    def is_paper_problem(self) -> bool:
        objectives = (self.minimize, self.maximize) == (("power_w",), ("efficiency",))
        return objectives and set(self.inputs) == set(PAPER_INPUTS)


class Table(NamedTuple):
    inputs: dict[str, Float[np.ndarray, " rows"]]
    outputs: dict[str, Float[np.ndarray, " rows"]]  # the objectives, then thrust if it is there
    left_out: dict[int, str]  # line of the file: reason
    origin: dict[str, Any] | None = None  # the solver, case, motion and chord behind the rows

    @property
    def designs(self) -> Float[np.ndarray, "rows inputs"]:
        return np.column_stack(list(self.inputs.values()))


def read_table(settings: DataSettings) -> Table:
    path = Path(settings.path).expanduser() if settings.path else BUNDLED
    try:
        return _parse(path, settings)._replace(origin=origin_of(path, bundled=not settings.path))
    except (InputError, csv.Error) as error:
        raise InputError(f"data.path={path}: {error}") from None


def _parse(path: Path, settings: DataSettings) -> Table:
    needed = settings.inputs + settings.objectives
    # The paper's objectives say nothing of thrust, so it is always shown beside them.
    shown = ("thrust_n",) if settings.is_paper_problem else ()
    advice = " Name your columns in data.inputs, data.minimize and data.maximize ([] for none)."
    rows, left_out = [], {}
    for line, named in read_rows(path, needed, shown, advice):
        if (status := named.get("status") or "ok").lower() != "ok":
            left_out[line] = f"its status is {status}"
            continue
        row = {name: number(named.get(plain(name), ""), name, line) for name in (*needed, *shown)}
        if absent := [name for name in needed if not math.isfinite(row[name])]:
            left_out[line] = f"it has no {absent[0]}"
        elif settings.is_paper_problem and (fault := _paper_fault(row, line)):
            left_out[line] = fault
        else:
            rows.append(row)

    if (count := len({tuple(row[n] for n in settings.inputs) for row in rows})) < FEWEST_DESIGNS:
        first = [f" Line {line} is left out: {reason}." for line, reason in left_out.items()][:1]
        raise InputError(f"{count} usable designs; {FEWEST_DESIGNS} are needed.{''.join(first)}")
    columns = {name: np.array([row[name] for row in rows]) for name in (*needed, *shown)}
    if settings.is_paper_problem:  # without camber, every position is the same section
        columns["camber_position"][columns["camber"] == 0] = 0
    inputs = {name: columns.pop(name) for name in settings.inputs}
    return Table(inputs, {n: c for n, c in columns.items() if np.isfinite(c).all()}, left_out)


def _paper_fault(row: dict[str, float], line: int) -> str | None:
    """Why the paper's reward cannot rank this row."""
    if row["power_w"] <= 0:
        return "its power is not positive, so the foil does not propel"
    if row["efficiency"] > 1:
        raise InputError(
            f"line {line}: efficiency is {row['efficiency']:g}, but must be a fraction, 1 at most "
            "(0.38 for 38 %)."
        )
    if row["camber"] and not row["camber_position"]:
        return "camber at position 0 is no NACA section"
    return None
