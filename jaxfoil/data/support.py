"""The design space that a table supports."""

import math

import numpy as np

from jaxfoil.data.table import Table
from jaxfoil.design.space import Columns, Space, Variable, is_naca_section
from jaxfoil.limits import InputError

PIVOT_STEP = 0.1  # the resolution of the paper's results
MOST_LISTED = 12  # a column with more distinct values is a range
MOST_LEVELS = 501
MOST_DESIGNS = 100_000
MOST_COMBINATIONS = 2_000_000
OVERHANG = 0.1  # of a range: how far past a family's own rows its designs may lie


def supported_space(table: Table, is_paper_problem: bool) -> Space:
    """A family is one combination of listed values. It is searched only near its own rows."""
    distinct = {name: np.unique(column) for name, column in table.inputs.items()}
    ranges = [
        name
        for name, values in distinct.items()
        if len(values) > (2 if is_paper_problem and name == "pivot" else MOST_LISTED)
    ]

    def families(columns: Columns) -> list[tuple[float, ...]]:
        marks = [column for name, column in columns.items() if name not in ranges]
        # Symmetric sections are a family apart, also where camber is a range.
        any_column = next(iter(columns.values()))
        marks.append(columns["camber"] == 0 if is_paper_problem else np.zeros_like(any_column))
        return list(map(tuple, np.column_stack(marks).tolist()))

    of_rows = families(table.inputs)
    numbers = {family: number for number, family in enumerate(dict.fromkeys(of_rows))}
    row_numbers = [numbers[family] for family in of_rows]

    def is_supported(columns: Columns) -> np.ndarray:
        number = np.array([numbers.get(family, -1) for family in families(columns)])
        supported = number >= 0
        for name in ranges:
            low, high = np.full((2, len(numbers)), [[np.inf], [-np.inf]])
            np.minimum.at(low, row_numbers, table.inputs[name])
            np.maximum.at(high, row_numbers, table.inputs[name])
            outside = np.maximum(low[number] - columns[name], columns[name] - high[number])
            supported &= outside <= OVERHANG * np.ptp(distinct[name])
        return supported & is_naca_section(columns) if is_paper_problem else supported

    levels = max(3, int((MOST_DESIGNS / len(numbers)) ** (1 / max(len(ranges), 1))))
    variables = tuple(
        _range(name, values, levels, is_paper_problem)
        if name in ranges
        else Variable(name, tuple(values.tolist()), listed=True)
        for name, values in distinct.items()
    )
    space = Space(variables, is_supported)
    most_supported = len(numbers) * levels ** len(ranges)
    if space.combinations > MOST_COMBINATIONS or most_supported > MOST_DESIGNS:
        raise InputError(
            f"data.inputs: these {len(distinct)} columns span more designs than the "
            f"{MOST_DESIGNS:,} that the search can score. Use fewer inputs."
        )
    return space


def _range(name: str, values: np.ndarray, levels: int, is_paper_problem: bool) -> Variable:
    if is_paper_problem and name.startswith("camber") and 0 in values:
        cambered = _range(name, values[values != 0], levels - 1, is_paper_problem)
        return Variable(name, tuple(sorted({0.0, *cambered.levels})), listed=False)
    low, high = float(values[0]), float(values[-1])
    # The paper's step, unless it makes too few steps to resolve the range, or too many.
    if is_paper_problem and name == "pivot" and 50 <= (high - low) / PIVOT_STEP < levels:
        first = math.ceil(low / PIVOT_STEP - 1e-9) * PIVOT_STEP
        return Variable.stepped(name, first, high, PIVOT_STEP)
    return Variable.stepped(name, low, high, (high - low) / (min(levels, MOST_LEVELS) - 1))
