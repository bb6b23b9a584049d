"""The stroke: sinusoidal heave and pitch."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from jaxtyping import Float

from jaxfoil.limits import Limits

RAMP_CYCLES = 0.5


@dataclass(frozen=True)
class Motion:
    """Times are in cycles. A pose is heave in chords (up) and pitch in radians (nose-up)."""

    frequency: Annotated[float, Limits(at_least=1e-6, at_most=1e6)]  # Hz
    heave: Annotated[float, Limits(at_least=0, at_most=5)]  # amplitude, chords
    pitch: Annotated[float, Limits(at_least=0, at_most=90)]  # amplitude, degrees
    phase: Annotated[float, Limits(at_least=-360, at_most=360)]  # pitch ahead of heave, degrees
    mean_pitch: Annotated[float, Limits(at_least=-90, at_most=90)] = 0.0  # degrees

    repeats: ClassVar[bool] = True
    start_s: ClassVar[float] = 0.0
    onset: ClassVar[float] = 0.0
    strokes: ClassVar[float] = 1  # in a cycle

    def pose(self, cycles: Float[np.ndarray, " times"]) -> Float[np.ndarray, "2 times"]:
        angle = 2 * np.pi * cycles
        pitch = self.mean_pitch + self.pitch * np.sin(angle + np.radians(self.phase))
        return np.stack([self.heave * np.sin(angle), np.radians(pitch)])

    def pose_from_start(self, cycles: Float[np.ndarray, " times"]) -> Float[np.ndarray, "2 times"]:
        """As a solver runs it: growing smoothly out of rest."""
        rest = np.array([[0], [np.radians(self.mean_pitch)]])
        return rest + smooth_step(cycles / RAMP_CYCLES) * (self.pose(cycles) - rest)

    def rate_from_start(self, cycles: np.ndarray, step: float) -> Float[np.ndarray, "2 times"]:
        instant = step / 100
        ahead, behind = (self.pose_from_start(cycles + way * instant) for way in (1, -1))
        return (ahead - behind) / (2 * instant)

    def samples(self) -> Float[np.ndarray, " times"]:
        """Times that show the whole sweep."""
        return np.linspace(0, 1, 256, endpoint=False)

    @property
    def typical_speed(self) -> float:
        """Peak speed of the foil's ends about a mid-chord pivot, in chords a cycle."""
        return float(2 * np.pi * np.hypot(self.heave, np.radians(self.pitch) / 2))

    def describe(self) -> str:
        return f"motion.heave={self.heave:g} and motion.pitch={self.pitch:g}"


@dataclass(frozen=True)
class MotionSettings(Motion):
    path: str | None = None  # a table that replaces the stroke


def smooth_step(x: np.ndarray) -> np.ndarray:
    """From 0 to 1 as x goes from 0 to 1, with no jump in slope or curvature."""
    x = np.clip(x, 0, 1)
    return x**3 * (10 - 15 * x + 6 * x**2)
