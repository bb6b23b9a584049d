"""A smooth curve through one column of a motion's table.

Loads follow acceleration, so the curve must neither trace the table's rounding nor swing through
a rest.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoil.limits import InputError

type Column = Float[np.ndarray, " rows"]

STILL = 1e-9  # of the sweep: a smaller change is none
LEAST_REST = 0.15  # of a stroke; rounding flattens a peak for less than this
ROUGH, TOO_ROUGH = 1.1, 1.3  # see `_roughness`
FEWEST_ROWS = 12  # a stroke, after thinning
MOST_STRAY = 0.1  # of the sweep, beyond the rows on either side
ABRUPT = 0.25  # of the peak speed, next to a rest


class Curve(NamedTuple):
    at: Callable[..., np.ndarray]  # at(time), and at(time, 1) for the rate
    onset: float  # when it first moves; infinite if it never does
    jumps: list[float]  # when it starts or stops abruptly


def fit_curve(time: Column, values: Column, name: str) -> Curve:
    """A cubic spline over each stretch between rests."""
    from scipy.interpolate import CubicHermiteSpline, CubicSpline  # a third of a second

    rests, values = _rests(time, values), values.astype(float)
    rates, kept, jumps = np.zeros_like(values), np.ones(len(time), bool), []
    for first, last in _stretches(rests):
        if rests[first]:
            continue
        rows, smooth = _smoothed(time[first : last + 1], values[first : last + 1], name)
        rows += first
        kept[first:last], kept[rows], values[rows[1:-1]] = False, True, smooth[1:-1]
        ends = ["not-a-knot" if row in (0, len(rests)) else "clamped" for row in (first, last)]
        rates[rows] = CubicSpline(time[rows], values[rows], bc_type=ends)(time[rows], 1)
        free = abs(CubicSpline(time[rows], values[rows])(time[rows], 1))
        edges = zip(ends, (first, last), free[[0, -1]], strict=True)
        jumps += [
            time[row] for end, row, x in edges if end == "clamped" and x > ABRUPT * free.max()
        ]
    spline = CubicHermiteSpline(time[kept], values[kept], rates[kept])
    _refuse_a_swing(spline, time[kept], values[kept], name)
    return Curve(spline, np.inf if rests.all() else time[rests.argmin()], jumps)


def _stretches(marks: Bool[np.ndarray, " intervals"]) -> list[tuple[int, int]]:
    """The first and the last row of each run of equal marks."""
    return list(pairwise([0, *(np.flatnonzero(np.diff(marks)) + 1).tolist(), len(marks)]))


def _strokes(values: Column) -> float:
    """There and back is one."""
    return abs(np.diff(values)).sum() / (2 * np.ptp(values))


def _rests(time: Column, values: Column) -> Bool[np.ndarray, " intervals"]:
    still = abs(np.diff(values)) <= STILL * np.ptp(values)
    if still.all():
        return still
    moving = np.flatnonzero(~still)
    stroke = (time[moving[-1] + 1] - time[moving[0]]) / max(_strokes(values), 1)
    for first, last in _stretches(still.copy()):
        least = LEAST_REST if first and last < len(still) else LEAST_REST / 3
        if time[last] - time[first] < least * stroke:
            still[first:last] = False
    return still


def _roughness(time: Column, values: Column) -> float:
    """How much the slope varies, over the same for every other row: 1 if smooth, 4 for noise."""

    def variation(rows: slice) -> float:
        slopes = np.diff(values[rows]) / np.diff(time[rows])
        return abs(np.diff(slopes, prepend=0, append=0)).sum()

    return variation(slice(None)) / (variation(slice(None, None, 2)) or STILL)


def _smoothed(time: Column, values: Column, name: str) -> tuple[Int[np.ndarray, " kept"], Column]:
    """The rows as they are or, where rounding shows in them, a least-squares spline on fewer."""
    from scipy.interpolate import make_lsq_spline

    rows = np.arange(len(time))
    if len(rows) <= 2 * FEWEST_ROWS or _roughness(time, values) <= ROUGH:
        return rows, values
    roughness = np.inf
    while roughness > ROUGH and len(rows) >= 2 * FEWEST_ROWS * max(_strokes(values[rows]), 1):
        roughness = _roughness(time[rows], values[rows])  # so one more halving follows the last
        rows = np.append(rows[:-2:2], rows[-1])
    if len(rows) < len(time):
        knots = np.pad(time[rows], 3, "edge")
        values = make_lsq_spline(time, values, knots)(time)
    if _roughness(time[rows], values[rows]) > TOO_ROUGH:
        raise InputError(
            f"{name} is too rough or too coarse for its acceleration to be known. Give it and "
            "time_s more digits, or smooth it, with 24 rows a stroke or more."
        )
    return rows, values[rows]


def _refuse_a_swing(
    spline: Callable[..., np.ndarray], time: Column, values: Column, name: str
) -> None:
    between = spline(np.linspace(time[:-1], time[1:], 9))
    ends = np.stack([values[:-1], values[1:]])
    stray = abs(between - between.clip(ends.min(axis=0), ends.max(axis=0))).max(axis=0)
    if stray.max() > MOST_STRAY * np.ptp(values) + STILL * abs(values).max():
        first, last = time[stray.argmax() :][:2]
        raise InputError(
            f"a smooth {name} would swing far beyond the rows at {first:.10g} s and {last:.10g} s. "
            "Add rows between them."
        )
