"""A NACA 4-digit section and its pivot."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from jaxtyping import Complex

from jaxfoil.limits import InputError, Limits

# The thickness polynomial's last coefficient is the one that closes the trailing edge.
THICKNESS_POWERS = np.array([0.5, 1, 2, 3, 4])
THICKNESS_COEFFICIENTS = np.array([0.2969, -0.1260, -0.3516, 0.2843, -0.1036])

Chord = Annotated[float, Limits(at_least=1e-4, at_most=1000)]  # m


@dataclass(frozen=True)
class Foil:
    chord: Chord
    pivot: Annotated[float, Limits(at_least=-100, at_most=200)]  # % of chord behind the nose
    thickness: Annotated[float, Limits(at_least=2, at_most=40)]  # % of chord
    camber_position: Annotated[float, Limits(at_least=0, at_most=9)]  # tenths of chord
    camber: Annotated[float, Limits(at_least=-9, at_most=9)]  # % of chord

    def __post_init__(self) -> None:
        if self.camber and not self.camber_position:
            raise InputError(
                f"foil.camber={self.camber:g} needs a foil.camber_position above 0 "
                "(tenths of chord; the paper uses 4)."
            )

    def outline(self, points_a_side: int = 1024) -> Complex[np.ndarray, " points"]:
        """x + iy in chords, nose at 0: from the trailing edge over the top and back to it."""
        x = (1 - np.cos(np.linspace(0, np.pi, points_a_side + 1))) / 2
        half = self.thickness / 20 * (x[:, None] ** THICKNESS_POWERS @ THICKNESS_COEFFICIENTS)
        height, slope = np.zeros_like(x), np.zeros_like(x)
        if self.camber:
            crest = self.camber_position / 10
            curvature = self.camber / 100 / np.where(x < crest, crest, 1 - crest) ** 2
            height = self.camber / 100 - curvature * (x - crest) ** 2
            slope = 2 * curvature * (crest - x)
        mean_line, offset = x + 1j * height, 1j * half * np.exp(1j * np.arctan(slope))
        return np.concatenate([(mean_line + offset)[::-1], (mean_line - offset)[1:]])
