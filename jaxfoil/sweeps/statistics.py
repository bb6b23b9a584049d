"""The interquartile mean over a study's runs, and its bootstrap interval."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

CONFIDENCE = 0.95
RESAMPLES = 2000
MOST_CELLS = 200_000  # resamples x runs that are held at once


class Estimate(NamedTuple):
    iqm: float | None
    low: float | None
    high: float | None


def estimates(
    measures: Mapping[str, Sequence[float]], seeds: Sequence[Sequence[int]]
) -> dict[str, Estimate]:
    """Each measure has a value for each run, and `seeds` has each run's seed of every kind.

    Runs that share a surrogate's seed are not independent. So the seeds of each kind are drawn
    again, not the runs: the pigeonhole bootstrap.
    """
    columns = {name: np.array(values, float) for name, values in measures.items()}
    if len(seeds) < 2:
        return {name: Estimate(*x.tolist() or [None], None, None) for name, x in columns.items()}
    factors, random = _factors(seeds), np.random.default_rng(0)
    resampled = {name: [] for name, values in columns.items() if np.ptp(values)}
    at_once = min(max(MOST_CELLS // len(seeds), 1), RESAMPLES)
    for _ in range(-(-RESAMPLES // at_once) if resampled else 0):
        counts = _resample(factors, at_once, random)
        for name, so_far in resampled.items():
            so_far.append(_interquartile_means(columns[name], counts))

    def estimate(name: str, values: np.ndarray) -> Estimate:
        if name not in resampled:
            return Estimate(*[float(values[0])] * 3)
        tails = (1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2
        middle = _interquartile_means(values, np.ones((1, len(values)), int))
        return Estimate(middle.item(), *np.quantile(np.hstack(resampled[name]), tails).tolist())

    return {name: estimate(name, values) for name, values in columns.items()}


def _factors(seeds: Sequence[Sequence[int]]) -> list[Int[np.ndarray, " runs"]]:
    """Each run's level in each kind of seed. Kinds that are tied together count as one."""

    def levels(column: Sequence[int]) -> tuple[int, ...]:
        numbers = {seed: number for number, seed in enumerate(dict.fromkeys(column))}
        return tuple(numbers[seed] for seed in column)

    return [np.array(each) for each in dict.fromkeys(map(levels, zip(*seeds, strict=True)))]


def _resample(
    factors: list[Int[np.ndarray, " runs"]], resamples: int, random: np.random.Generator
) -> Int[np.ndarray, "resamples runs"]:
    """How often each run is drawn."""
    counts = np.ones((resamples, len(factors[0])), int)
    for levels in factors:
        size = levels.max() + 1
        counts *= random.multinomial(size, np.full(size, 1 / size), resamples)[:, levels]
    return counts[counts.any(axis=1)]  # failed runs leave holes, and a draw may hit only those


def _interquartile_means(
    values: Float[np.ndarray, " runs"], counts: Int[np.ndarray, "resamples runs"]
) -> Float[np.ndarray, " resamples"]:
    """The mean without the lowest and the highest quarter, each rounded down to whole runs."""
    order = values.argsort()
    up_to = counts[:, order].cumsum(axis=1)
    total = up_to[:, -1:]
    kept = np.diff(up_to.clip(total // 4, total - total // 4), prepend=total // 4)
    means = (kept * values[order]).sum(axis=1) / kept.sum(axis=1)
    return means.clip(values.min(), values.max())  # rounding must not give a share above 1
