"""The stroke: sinusoidal heave and pitch."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from jaxtyping import Float

from jaxfoil.limits import Limits


@dataclass(frozen=True)
class Motion:
    frequency: Annotated[float, Limits(at_least=1e-6, at_most=1e6)]  # Hz
    heave: Annotated[float, Limits(at_least=0, at_most=5)]  # amplitude, chords
    pitch: Annotated[float, Limits(at_least=0, at_most=90)]  # amplitude, degrees
    phase: Annotated[float, Limits(at_least=-360, at_most=360)]  # pitch ahead of heave, degrees

    def pose(self, cycles: Float[np.ndarray, " times"]) -> Float[np.ndarray, "2 times"]:
        """Heave in chords (up) and pitch in radians (nose-up), at times counted in cycles."""
        angle = 2 * np.pi * cycles
        pitch = np.radians(self.pitch) * np.sin(angle + np.radians(self.phase))
        return np.stack([self.heave * np.sin(angle), pitch])

    @property
    def typical_speed(self) -> float:
        """Peak speed of the foil's ends about a mid-chord pivot, in chords a cycle."""
        return float(2 * np.pi * np.hypot(self.heave, np.radians(self.pitch) / 2))
