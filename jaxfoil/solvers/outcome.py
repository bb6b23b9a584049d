"""What every solver returns, and how cycles of loads become that."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from jaxfoil.design.case import Problem
from jaxfoil.design.path import MotionPath
from jaxfoil.solvers.settling import settle

ADVICE = {
    "diverged": "The flow blew up, at a quarter of the time step too. Lower solver.step_travel.",
    "not_settled": "The cycle means were still changing. Raise solver.max_cycles.",
    "no_grid": "No grid fits this section. Move its camber nearer to mid-chord, or lessen it.",
    "no_mesh": "No OpenFOAM mesh stays sound through this motion. Lessen the stroke or the camber, "
    "enlarge the channel, or use case=open_water.",
    "error": "OpenFOAM stopped. Check the free memory and the room in TMPDIR, and run it again.",
    "no_thrust": "The foil makes no thrust, so it pumps no water. Give case.flow_speed.",
}
MEANS = ("power_w", "thrust_n", "efficiency", "flow_speed_m_s")
WATCHED = ("power_w", "thrust_n", "lift_n", "flow_speed_m_s")


class RunFailed(Exception):
    """Raised with a key of ADVICE."""


class History(NamedTuple):
    """Evenly spaced samples over whole cycles, per metre of span."""

    time_s: Float[np.ndarray, " steps"]
    thrust_n: Float[np.ndarray, " steps"]
    lift_n: Float[np.ndarray, " steps"]
    moment_nm: Float[np.ndarray, " steps"]
    power_w: Float[np.ndarray, " steps"]
    flow_speed_m_s: Float[np.ndarray, " steps"]


class Fields(NamedTuple):
    """The flow at some instants, in the laboratory's axes. The pivot heaves along x = 0."""

    time_s: Float[np.ndarray, " frames"]
    nodes_m: Float[np.ndarray, "frames 2 rings+1 spokes+1"]  # the first ring is the foil
    velocity_m_s: Float[np.ndarray, "frames 2 rings spokes"]
    pressure_pa: Float[np.ndarray, "frames rings spokes"]
    vorticity: Float[np.ndarray, "frames rings spokes"]  # 1/s, anticlockwise


class Outcome(NamedTuple):
    summary: dict[str, Any]  # `status` and MEANS, which are None unless the status is "ok"
    history: History | None  # of the cycles that were averaged
    fields: Fields | None = None  # through the last cycle, where they were asked for

    @classmethod
    def failed(cls, status: str) -> Outcome:
        return cls({"status": status, **dict.fromkeys(MEANS), "advice": ADVICE[status]}, None)


def run_until_settled(
    problem: Problem, cycles: Iterator[History], start_up: int, max_cycles: int, tolerance: float
) -> Outcome:
    """Draw cycles from a solver until their means settle. The first `start_up` never count.

    A path has one cycle, and nothing to settle.
    """
    kept: list[History] = []
    means: list[list[float]] = []
    try:
        if isinstance(problem.motion, MotionPath):
            return _of_path(problem, problem.motion, next(cycles))
        for cycle in islice(cycles, start_up, max_cycles):
            kept.append(cycle)
            means.append([getattr(cycle, name).mean() for name in WATCHED])
            if settled := settle(np.array(means), tolerance * _scales(cycle)):
                history = History(*np.concatenate(kept[-settled.cycles :], axis=1))
                counts = {"cycles": start_up + len(kept), "cycles_averaged": settled.cycles}
                left = dict(zip(WATCHED, settled.uncertainty.tolist(), strict=True))
                return Outcome(_summary(problem, history) | counts | {"uncertainty": left}, history)
    except RunFailed as failure:
        return Outcome.failed(str(failure))
    return Outcome.failed("not_settled")


def _of_path(problem: Problem, path: MotionPath, history: History) -> Outcome:
    """The means leave out a first spell at rest, which only lets the flow develop."""
    first = path.first_step(len(history.time_s))
    moving = History(*(column[first:] for column in history))
    jumps = sorted({float(time) for curve in path.curves for time in curve.jumps})
    about = {"averaged_s": [path.onset_s, float(path.time[-1])], "speed_jumps_s": jumps}
    return Outcome(_summary(problem, moving) | about, history)


def _scales(cycle: History) -> Float[np.ndarray, " 4"]:
    """What the tolerance is a share of. A mean near zero is judged by the loads behind it.

    Mean lift is watched because it shows a wake that is bending aside long before thrust does.
    """
    force = np.hypot(cycle.thrust_n, cycle.lift_n).mean()
    power = max(abs(cycle.power_w.mean()), abs(cycle.power_w).mean() / 4)
    thrust = max(abs(cycle.thrust_n.mean()), force / 10)
    return np.array([power, thrust, 2 * force, cycle.flow_speed_m_s.mean()])


def _summary(problem: Problem, history: History) -> dict[str, Any]:
    power, thrust = float(history.power_w.mean()), float(history.thrust_n.mean())
    speed = float(history.flow_speed_m_s.mean())
    if power > 0:
        regime, efficiency = "propulsion", thrust * speed / power
    elif power < 0:  # Kinsey and Dumas's measure: the share taken of the swept stream's power
        swept = float(np.ptp(problem.swept_heights()))
        regime, efficiency = "extraction", -power / (problem.case.density * speed**3 * swept / 2)
    else:
        regime, efficiency = "at_rest", 0.0
    return {
        "status": "ok",
        **dict(zip(MEANS, (power, thrust, efficiency, speed), strict=True)),
        "regime": regime,
        "lift_n": float(history.lift_n.mean()),
        "peak_lift_n": float(abs(history.lift_n).max()),
    }
