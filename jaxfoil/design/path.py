"""Any motion: heave and pitch given at points in time. Its one cycle is the whole table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

import numpy as np
from jaxtyping import Bool, Float

type Column = Float[np.ndarray, " rows"]

LONG_GAP = 3  # times a neighbouring interval
SAMPLES_A_ROW = 8


@dataclass(frozen=True, eq=False)
class MotionPath:
    """Serves wherever a `Motion` does."""

    time: Column  # s, rising
    heave: Column  # chords
    pitch: Column  # radians

    repeats: ClassVar[bool] = False

    @property
    def start_s(self) -> float:
        return float(self.time[0])

    @property
    def frequency(self) -> float:
        return 1 / float(self.time[-1] - self.time[0])

    @property
    def onset(self) -> float:
        """The share of the run before the foil first moves; 0 if it never does."""
        return float(self._knots[self._rests.argmin()])

    def pose(self, cycles: Float[np.ndarray, " times"]) -> Float[np.ndarray, "2 times"]:
        return self._spline(cycles)

    pose_from_start = pose

    def rate_from_start(self, cycles: np.ndarray, step: float) -> Float[np.ndarray, "2 times"]:
        """Over a time step, so that the rounding of a dense table does not pass for speed."""
        return (self.pose(cycles + step / 2) - self.pose(cycles - step / 2)) / step

    def samples(self) -> Float[np.ndarray, " times"]:
        """Times that show the whole sweep, also between the rows."""
        last = len(self.time) - 1
        count = max(min(SAMPLES_A_ROW * last, 100_000), 256)
        between = np.interp(np.linspace(0, last, count), np.arange(last + 1), self._knots)
        return np.union1d(between, self._knots)

    @cached_property
    def typical_speed(self) -> float:
        """Peak speed of the foil's ends about a mid-chord pivot, in chords a cycle."""
        heave_rate, pitch_rate = np.diff(self._poses) / np.diff(self._knots)
        return float(np.hypot(abs(heave_rate).max(), abs(pitch_rate).max() / 2))

    @property
    def strokes(self) -> float:
        """How many sinusoids of this sweep and peak speed would fill the run."""
        sweep = np.hypot(np.ptp(self.heave), np.ptp(self.pitch) / 2)
        return max(self.typical_speed / (np.pi * sweep), 1) if sweep else 1

    def describe(self) -> str:
        return "and this motion.path"

    @cached_property
    def _knots(self) -> Column:
        return (self.time - self.time[0]) * self.frequency

    @property
    def _poses(self) -> Float[np.ndarray, "2 rows"]:
        return np.stack([self.heave, self.pitch])

    @cached_property
    def _rests(self) -> Bool[np.ndarray, " intervals"]:
        """Two equal rows may also straddle a stroke's peak, so a lone short interval is no rest."""
        still = np.pad((np.diff(self._poses) == 0).all(axis=0), 1, constant_values=True)
        gap = np.pad(np.diff(self.time), 1, constant_values=np.inf)
        long = gap[1:-1] > LONG_GAP * np.minimum(gap[:-2], gap[2:])
        return still[1:-1] & (still[:-2] | still[2:] | long)

    @cached_property
    def _spline(self) -> Callable[[np.ndarray], np.ndarray]:
        """Cubic, so that added mass meets no jump. One spline for all would swing in a rest."""
        from scipy.interpolate import CubicHermiteSpline, CubicSpline

        knots, poses, rests = self._knots, self._poses, self._rests
        rates = np.zeros_like(poses)
        changes = [0, *(np.flatnonzero(np.diff(rests)) + 1), len(rests)]
        for first, last in pairwise(changes):
            if not rests[first]:
                ends = [
                    "not-a-knot" if row in (0, len(rests)) else "clamped" for row in (first, last)
                ]
                rows = slice(first, last + 1)
                rates[:, rows] = CubicSpline(knots[rows], poses[:, rows], 1, ends)(knots[rows], 1)
        return CubicHermiteSpline(knots, poses, rates, axis=1)
