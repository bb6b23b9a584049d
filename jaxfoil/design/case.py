"""The water around the foil, and a whole problem for a solver."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from jaxfoil.design.foil import Foil
from jaxfoil.design.motion import Motion
from jaxfoil.design.path import MotionPath
from jaxfoil.limits import InputError, Limits


@dataclass(frozen=True)
class Channel:
    width: Annotated[float, Limits(above=0)]  # m
    length: Annotated[float, Limits(above=0)]  # m


@dataclass(frozen=True)
class Case:
    flow_speed: Annotated[float, Limits(above=0)] | None  # m/s; None: the foil pumps the water
    density: Annotated[float, Limits(at_least=1e-6, at_most=1e6)]  # kg/m3
    viscosity: Annotated[float, Limits(at_least=1e-12, at_most=1e3)]  # kinematic, m2/s
    channel: Channel | None  # None in open water

    def __post_init__(self) -> None:
        if self.channel is None and self.flow_speed is None:
            raise InputError("case.flow_speed is needed in open water (m/s, above 0).")

    def pumped_speed(self, thrust: float, speed: float) -> float:
        """The speed at which the channel's losses balance a thrust, with friction at `speed`.

        Still water loses one dynamic pressure on entering, and each bank drags like a flat plate
        (the larger of Blasius's laminar and Prandtl and Schlichting's turbulent value).
        """
        assert self.channel is not None
        width, length = self.channel.width, self.channel.length
        reynolds = max(speed * length / self.viscosity, 10)
        friction = max(1.328 / math.sqrt(reynolds), 0.455 / math.log10(reynolds) ** 2.58)
        return math.sqrt(2 * thrust / (self.density * (width + 2 * friction * length)))


@dataclass(frozen=True)
class Problem:
    foil: Foil
    motion: Motion | MotionPath
    case: Case

    def __post_init__(self) -> None:
        channel = self.case.channel
        if channel is None:
            return
        if self.case.flow_speed is None and not self.motion.repeats:
            raise InputError(
                "motion.path runs once, so it pumps no steady stream: give case.flow_speed."
            )
        if self.case.flow_speed is None and not self.motion.typical_speed:
            raise InputError(
                "With motion.heave=0 and motion.pitch=0 nothing pumps the channel: "
                "give case.flow_speed."
            )
        if (excursion := abs(self.swept_heights()).max()) >= channel.width / 2:
            raise InputError(
                f"The foil would hit a bank: with foil.chord={self.foil.chord:g}, "
                f"{self.motion.describe()} it reaches "
                f"{excursion:.3g} m from the middle, and case.channel.width is {channel.width:g} m."
            )

    def swept_heights(self) -> np.ndarray:
        """The lowest and the highest point that the foil reaches, in metres."""
        heave, pitch = self.motion.pose(self.motion.samples())
        sin, cos = np.sin(pitch), np.cos(pitch)
        arms = self.foil.outline(32) - self.foil.pivot / 100
        traces = (heave + arm.imag * cos - arm.real * sin for arm in arms)
        spans = self.foil.chord * np.array([[trace.min(), trace.max()] for trace in traces])
        return np.array([spans.min(), spans.max()])
