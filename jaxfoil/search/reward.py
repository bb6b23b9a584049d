"""What a design is worth: the paper's reward with its thresholds, or a unit-free one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from jaxfoil.search.pareto import Objectives, knee, normalized

type Column = Float[np.ndarray, " designs"]

PAPER_TOLERANCE = 0.1  # of the paper's reward: 1 W, or 0.1 points of efficiency
RANGE_TOLERANCE = 0.005  # of the range of any other reward


class Thresholds(NamedTuple):
    power_max: float  # W
    efficiency_min: float  # a fraction


def inside(
    power: Column, efficiency: Column, thresholds: Thresholds
) -> Bool[np.ndarray, " designs"]:
    """Mark the designs that earn the bonus. Both inequalities are strict, as in the paper."""
    meets_both = (power < thresholds.power_max) & (efficiency > thresholds.efficiency_min)
    return meets_both & np.isfinite(power) & np.isfinite(efficiency)


def paper_reward(power: Column, efficiency: Column, thresholds: Thresholds, beta: float) -> Column:
    """100 η - P/10, plus β inside the thresholds; P in watts and η a fraction."""
    return 100 * efficiency - power / 10 + beta * inside(power, efficiency, thresholds)


def resolve_thresholds(
    power: Column,
    efficiency: Column,
    *,
    power_max: float | None = None,
    efficiency_min: float | None = None,
    margin: float,
) -> Thresholds:
    """Keep the thresholds that are given, and read those that are None from the front's knee.

    The knee is that of the designs that meet the given threshold, so the set inside is empty only
    if the given thresholds are out of reach. `margin` loosens the knee's values by that share of
    each objective's range over all designs.
    """
    given = Thresholds(
        np.inf if power_max is None else power_max,
        -np.inf if efficiency_min is None else efficiency_min,
    )
    objectives = np.column_stack([power, efficiency])
    usable = objectives[np.isfinite(objectives).all(axis=1)]
    allowed = objectives[inside(power, efficiency, given)]
    candidates = allowed if len(allowed) else usable
    at_knee = candidates[knee(candidates, maximize=(False, True))]
    outward = np.array([1, -1], at_knee.dtype)
    loosened = at_knee + outward * margin * np.ptp(usable, axis=0)
    # One more representable number keeps the knee strictly inside when the range or margin is 0.
    automatic = Thresholds(*np.nextafter(loosened, outward * np.inf).tolist())
    return Thresholds(
        automatic.power_max if power_max is None else float(power_max),
        automatic.efficiency_min if efficiency_min is None else float(efficiency_min),
    )


def normalized_reward(objectives: Objectives, maximize: Sequence[bool]) -> Column:
    """The mean of the objectives, each scaled from 0 at its worst to 1 at its best."""
    return normalized(objectives, maximize).mean(axis=1)


def range_tolerance(rewards: Column) -> float:
    """How near the best counts as success, for any reward but the paper's."""
    return RANGE_TOLERANCE * float(np.ptp(rewards[np.isfinite(rewards)]))
