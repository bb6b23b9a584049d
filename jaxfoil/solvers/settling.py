"""When a run has settled, judged from its cycle means alone, so that every solver can share it."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

SLOWEST_DECAY = 0.95  # a cycle: the most drift that is assumed to be left behind a step
IRREGULAR_CYCLES = 12  # fewest in an average over cycles that do not repeat
LONG_AVERAGE = 50  # cycles
# Such a mean's standard error, in tolerances. Rounding differs between machines and an irregular
# flow amplifies it, so a short average has to be tight to come out the same on another one.
SHORT_ALLOWANCE, LONG_ALLOWANCE = 0.4, 2.5

type Means = Float[np.ndarray, "cycles quantities"]


class Settled(NamedTuple):
    cycles: int  # how many of the last cycles to average
    uncertainty: Float[np.ndarray, " quantities"]  # of that average, in the quantities' units


def settle(means: Means, tolerance: Float[np.ndarray, " quantities"]) -> Settled | None:
    """The average to report, or None while any quantity is still on its way."""
    return _repeating(means, tolerance) or _stationary(means, tolerance)


def _repeating(means: Means, tolerance: np.ndarray) -> Settled | None:
    """Small steps are not enough, for a slow drift has them too: add up the steps to come.

    Cycles are taken in pairs, since some flows repeat only every second one.
    """
    if len(means) < 6:
        return None
    steps = np.diff(means[-6:].reshape(3, 2, -1), axis=0)
    earlier, later = steps.mean(axis=1)
    decay = np.divide(later, earlier, out=np.zeros_like(later), where=earlier != 0)
    to_come = abs(later) / (1 - np.clip(decay, 0, SLOWEST_DECAY**2))
    # Every single step counts too, or the top of an overshoot or a lucky scatter would pass.
    uncertainty = np.maximum(to_come, abs(steps).max(axis=(0, 1)))
    return Settled(2, uncertainty) if np.all(uncertainty <= tolerance) else None


def _stationary(means: Means, tolerance: np.ndarray) -> Settled | None:
    """The later half of the run scatters about one level, which is known well enough."""
    count = len(means) // 4 * 2
    if count < IRREGULAR_CYCLES:
        return None
    recent = means[-count:]
    drift = abs(recent[count // 2 :].mean(axis=0) - recent[: count // 2].mean(axis=0))
    # Scatter is measured from one cycle to the next, so that a trend cannot pass as scatter.
    scatter = np.diff(recent, axis=0).std(axis=0) / np.sqrt(2)
    level = drift <= np.maximum(4 * scatter / np.sqrt(count), tolerance / 2)
    uncertainty = np.maximum(recent.std(axis=0, ddof=1) / np.sqrt(count), drift / 2)
    known = uncertainty <= tolerance * (SHORT_ALLOWANCE if count < LONG_AVERAGE else LONG_ALLOWANCE)
    return Settled(count, uncertainty) if np.all(level & known) else None
