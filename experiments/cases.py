"""Flows with published values, set up as a user would. Tests run some of them too.

Chord and stream speed are 1. With a density of 2, loads are then their own coefficients.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from jaxfoil.config import compose_settings
from jaxfoil.data.path import motion_of
from jaxfoil.design.case import Problem
from jaxfoil.design.path import MotionPath
from jaxfoil.simulate import SimulateSettings
from jaxfoil.solvers.builtin import solve
from jaxfoil.solvers.settings import BuiltinSettings

type Values = dict[str, float]


class Published(NamedTuple):
    values: Values
    simulate: Callable[..., Values]  # takes the solver's settings as keywords


def set_up(**overrides: Any) -> tuple[Problem, BuiltinSettings]:
    settings = compose_settings(SimulateSettings, "simulate", overrides)
    motion = motion_of(settings.motion, settings.foil.chord)
    return Problem(settings.foil, motion, settings.case), settings.solver


def in_unit_stream(
    reynolds: float, thickness: float, motion: Values, solver: dict[str, Any]
) -> tuple[Problem, BuiltinSettings]:
    return set_up(
        case="open_water",
        foil={"chord": 1, "pivot": 100 / 3, "thickness": thickness},
        motion=motion,
        solver={"turbulence": "none"} | solver,
        **{"case.flow_speed": 1, "case.density": 2, "case.viscosity": 1 / reynolds},
    )


def workshop(**solver: Any) -> Values:
    """One heave of a chord, after 20 chords of rest. The published values are for density 1."""
    problem, settings = in_unit_stream(1000, 12, {}, solver)
    time = np.concatenate([[-20], np.linspace(0, 2, 101)])
    heave = np.where(time > 0, time**3 * (8 - 3 * time) / 16, 0)
    result, history, _ = solve(replace(problem, motion=MotionPath(time, heave, 0 * time)), settings)
    lifts = {
        f"lift_at_{t}": np.interp(t, history.time_s, history.lift_n) / 2 for t in (0.5, 1, 1.5)
    }
    # Twice the means over two seconds, at twice the density.
    return {"impulse": result["lift_n"], "work": -result["power_w"], **lifts}


def kinsey_dumas(frequency: float, pitch: float, **solver: Any) -> Values:
    motion = {"frequency": frequency, "heave": 1, "pitch": pitch}
    result, history, _ = solve(*in_unit_stream(1100, 15, motion, solver))
    return {
        "efficiency": result["efficiency"],
        "mean_drag": -result["thrust_n"],
        "peak_lift": result["peak_lift_n"],
        "peak_moment": float(abs(history.moment_nm).max()),
    }


def kouser(angle: float, **solver: Any) -> Values:
    """The foil stands still, so a cycle only says how long each average is: ten chords."""
    motion = {"frequency": 0.1, "heave": 0, "pitch": 0, "mean_pitch": angle}
    result = solve(*in_unit_stream(1000, 12, motion, solver)).summary
    return {"lift": result["lift_n"], "drag": -result["thrust_n"]}


def anderson(strouhal: float, pitch: float, **solver: Any) -> Values:
    motion = {"frequency": strouhal / 1.5, "heave": 0.75, "pitch": pitch}
    turbulent = {"turbulence": "spalart_allmaras"} | solver
    result = solve(*in_unit_stream(4e4, 12, motion, turbulent)).summary
    return {
        "thrust": result["thrust_n"],
        "power": result["power_w"],
        "efficiency": result["efficiency"],
    }


def _case(simulate: Callable[..., Values], *given: float, **values: float) -> Published:
    return Published(values, partial(simulate, *given))


# The sources are in docs/validation.md.
WORKSHOP_LIFTS = {"lift_at_0.5": -1.023, "lift_at_1": -2.154, "lift_at_1.5": -1.731}
LAMINAR = {
    "Workshop heave": _case(workshop, impulse=-2.2676, work=-1.5899, **WORKSHOP_LIFTS),
    "Kinsey-Dumas 0.14": _case(
        kinsey_dumas,
        0.14,
        76.33,
        efficiency=0.337,
        mean_drag=2.014,
        peak_lift=1.910,
        peak_moment=0.646,
    ),
    "Kinsey-Dumas 0.18": _case(
        kinsey_dumas,
        0.18,
        60,
        efficiency=0.114,
        mean_drag=0.690,
        peak_lift=1.256,
        peak_moment=0.299,
    ),
    "Kouser 0": _case(kouser, 0, drag=0.121),
    "Kouser 5.05": _case(kouser, 5.05, lift=0.247, drag=0.130),
    "Kouser 10.04": _case(kouser, 10.04, lift=0.414, drag=0.165),
}
ANDERSON = {
    0.213: _case(anderson, 0.213, 18.8, thrust=0.345, power=0.436, efficiency=0.79),
    0.288: _case(anderson, 0.288, 27.1, thrust=0.520, power=0.688, efficiency=0.75),
    0.360: _case(anderson, 0.360, 33.5, thrust=0.769, power=1.083, efficiency=0.71),
}
