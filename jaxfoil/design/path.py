"""Any motion: heave and pitch given at points in time. Its one cycle is the whole table."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from jaxtyping import Float

from jaxfoil.design.curve import Column, Curve, fit_curve

SAMPLES_A_ROW = 8


@dataclass(frozen=True, eq=False)
class MotionPath:
    """Serves wherever a `Motion` does."""

    time: Column  # s, rising
    heave: Column  # chords
    pitch: Column  # radians

    repeats: ClassVar[bool] = False

    @cached_property
    def curves(self) -> tuple[Curve, Curve]:
        """Raises InputError if the rows do not define a motion."""
        return fit_curve(self.time, self.heave, "heave_m"), fit_curve(
            self.time, self.pitch, "pitch_deg"
        )

    @property
    def start_s(self) -> float:
        return float(self.time[0])

    @property
    def frequency(self) -> float:
        return 1 / float(self.time[-1] - self.time[0])

    @property
    def onset_s(self) -> float:
        """When the foil first moves; the start, if it never does."""
        onset = min(curve.onset for curve in self.curves)
        return float(onset) if onset < np.inf else self.start_s

    def first_step(self, steps: int) -> int:
        """How many of the run's steps come before the onset."""
        return min(round((self.onset_s - self.start_s) * self.frequency * steps), steps - 1)

    def pose(self, cycles: Float[np.ndarray, " times"]) -> Float[np.ndarray, "2 times"]:
        return np.stack([curve.at(self.start_s + cycles / self.frequency) for curve in self.curves])

    pose_from_start = pose

    def rate_from_start(self, cycles: np.ndarray, step: float) -> Float[np.ndarray, "2 times"]:
        """The mean over a time step, which may hold many rows."""
        return (self.pose(cycles + step / 2) - self.pose(cycles - step / 2)) / step

    def samples(self) -> Float[np.ndarray, " times"]:
        """Times that show the whole sweep, also between the rows."""
        last = len(self.time) - 1
        places = np.linspace(0, last, last * max(min(SAMPLES_A_ROW, 100_000 // last), 1) + 1)
        return (np.interp(places, np.arange(last + 1), self.time) - self.start_s) * self.frequency

    @cached_property
    def typical_speed(self) -> float:
        """Peak speed of the foil's ends about a mid-chord pivot, in chords a cycle."""
        samples = self.samples()
        heave_rate, pitch_rate = abs(np.diff(self.pose(samples)) / np.diff(samples)).max(axis=1)
        return float(np.hypot(heave_rate, pitch_rate / 2))

    @property
    def strokes(self) -> float:
        """How many sinusoids of this sweep and peak speed would fill the run."""
        sweep = np.hypot(np.ptp(self.heave), np.ptp(self.pitch) / 2)
        return max(self.typical_speed / (np.pi * sweep), 1) if sweep else 1

    def describe(self) -> str:
        return "and this motion.path"
