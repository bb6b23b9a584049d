"""Made-up reward tables on the paper's lattice, a family for each way to be hard."""

import numpy as np

from jaxfoil.design.space import Space, Variable, paper_space
from jaxfoil.search.reward import Thresholds, paper_reward, resolve_thresholds

FIRST_FRESH_TABLE = 1000  # settings are tuned on seeds below this, and judged on the others
LATTICE = paper_space().lattice()
PIVOT, THICKNESS, _, CAMBER = LATTICE.state.astype(float).T


def objectives(rng):
    """Power of about 105-260 W that falls with pivot and thickness; efficiency of 0.25-0.38."""
    power = 105 + 120 * (1 - PIVOT) ** rng.uniform(1.2, 2) + 30 * (1 - THICKNESS) ** 2 + 5 * CAMBER
    efficiency = (
        0.38
        - 0.09 * (PIVOT - rng.uniform(0.5, 1.1)) ** 2
        - 0.06 * (THICKNESS - rng.uniform(0.4, 1)) ** 2
        - 0.02 * (CAMBER - rng.uniform(0, 1)) ** 2
    )
    return power, efficiency


def smooth(rng):
    """One peak, on or near the last pivot, under automatic thresholds."""
    power, efficiency = objectives(rng)
    thresholds = resolve_thresholds(power, efficiency, margin=0.05)
    return paper_reward(power, efficiency, thresholds, beta=5)


def cliff(rng):
    """An efficiency threshold cuts across the slope, so the optimum is on the edge of the bonus."""
    while True:
        power, efficiency = objectives(rng)
        thresholds = Thresholds(rng.uniform(115, 200), np.quantile(efficiency, rng.uniform(0.9, 1)))
        rewards = paper_reward(power, efficiency, thresholds, beta=rng.uniform(1, 10))
        if rewards.argmax() != paper_reward(power, efficiency, thresholds, beta=0).argmax():
            return rewards


def small_set(rng):
    """Thresholds that from none to ten designs meet."""
    power, efficiency = objectives(rng)
    thresholds = Thresholds(300, np.sort(efficiency)[-1 - rng.integers(11)])
    return paper_reward(power, efficiency, thresholds, beta=rng.uniform(1, 10))


def two_peaks(rng):
    """An optimum inside the range, and another peak 0.15 to 2 lower, each narrow or wide."""
    while True:
        heights = 15, 15 - np.exp(rng.uniform(np.log(0.15), np.log(2)))
        rows = rng.choice(np.flatnonzero(abs(PIVOT - 0.5) < 0.42), 2)
        first, second = (
            height * _bump(rng, row) for height, row in zip(heights, rows, strict=True)
        )
        # The peaks count as two only if each stands well above the other's flank.
        if max(first[rows[1]], second[rows[0]]) < heights[1] - 1:
            return 5 + np.maximum(first, second)


def rugged(rng):
    """A dozen narrow and wide peaks of similar height, added to a slope."""
    rows = rng.choice(len(PIVOT), 12)
    return 10 + 3 * PIVOT + sum(rng.uniform(2, 4) * _bump(rng, row) for row in rows)


def needle(rng):
    """One design anywhere stands above the smooth table's peak, and no slope leads to it."""
    rewards = smooth(rng)
    rewards[rng.integers(len(rewards))] = rewards.max() + rng.uniform(0.15, 2)
    return rewards


def _bump(rng, row):
    widths = np.exp(rng.uniform(np.log([0.03, 0.2, 1, 0.3]), np.log([0.6, 1.5, 5, 2])))
    return np.exp(-(((LATTICE.state - LATTICE.state[row]) / widths) ** 2).sum(axis=1))


FAMILIES = {
    family.__name__: family for family in (smooth, two_peaks, cliff, small_set, rugged, needle)
}


def table(family, seed):
    return FAMILIES[family](np.random.default_rng(seed))


def grid(*counts, rule=None):
    """Another lattice, whose variables x0, x1, ... count from 0."""
    variables = (Variable.stepped(f"x{axis}", 0, n - 1, 1) for axis, n in enumerate(counts))
    return Space(tuple(variables), rule).lattice()
