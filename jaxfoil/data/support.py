"""The design space that a table supports."""

import math
from itertools import starmap

import numpy as np

from jaxfoil.data.table import Table
from jaxfoil.design.space import Columns, Space, Variable
from jaxfoil.limits import InputError

PIVOT_STEP = 0.1  # the resolution of the paper's results
MOST_LISTED = 12  # a column with more distinct values is a range
MOST_LEVELS = 501
MOST_DESIGNS = 100_000
MOST_COMBINATIONS = 2_000_000


def supported_space(table: Table, is_paper_problem: bool) -> Space:
    """Ranges span the table's values; listed values occur only as the table combines them."""
    distinct = {name: np.unique(column) for name, column in table.inputs.items()}
    ranges = [name for name, values in distinct.items() if len(values) > MOST_LISTED]
    pivot = distinct["pivot"] if is_paper_problem else []
    if len(pivot) > 2 and "pivot" not in ranges:
        ranges.append("pivot")
    listed = [name for name in distinct if name not in ranges]
    seen = set(zip(*(table.inputs[name].tolist() for name in listed), strict=True)) or {()}
    levels = max(3, int((MOST_DESIGNS / len(seen)) ** (1 / max(len(ranges), 1))))

    def variable(name: str, values: np.ndarray) -> Variable:
        if name in listed:
            return Variable(name, tuple(values.tolist()), listed=True)
        low, high = float(values[0]), float(values[-1])
        if is_paper_problem and name == "pivot" and 1 < (high - low) / PIVOT_STEP < levels:
            first = math.ceil(low / PIVOT_STEP - 1e-9) * PIVOT_STEP
            return Variable.stepped(name, first, high, PIVOT_STEP)
        return Variable.stepped(name, low, high, (high - low) / (min(levels, MOST_LEVELS) - 1))

    def is_seen(columns: Columns) -> np.ndarray:
        rows = zip(*(columns[name].tolist() for name in listed), strict=True)
        return np.array([row in seen for row in rows])

    space = Space(tuple(starmap(variable, distinct.items())), is_seen if listed else None)
    if space.combinations > MOST_COMBINATIONS or len(seen) * levels ** len(ranges) > MOST_DESIGNS:
        raise InputError(
            f"data.inputs: these {len(distinct)} columns span more designs than the "
            f"{MOST_DESIGNS:,} that the search can score. Use fewer inputs."
        )
    return space
