"""A problem in SI units, run by pimpleFoam in chords and cycles."""

import math
from collections.abc import Generator
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from jaxfoil.design.case import Problem
from jaxfoil.solvers.openfoam.case import Leg, discard_leg, read_leg, write_case, write_leg
from jaxfoil.solvers.openfoam.mesh import Mesh
from jaxfoil.solvers.openfoam.meshing import build_mesh
from jaxfoil.solvers.openfoam.numerics import LAGGING_MODEL, LAGGING_STEPS
from jaxfoil.solvers.openfoam.program import Crashed, Program, find_program, scratch_folder
from jaxfoil.solvers.openfoam.pumping import Pumped, balance
from jaxfoil.solvers.openfoam.settings import OpenFoamSettings
from jaxfoil.solvers.outcome import History, Outcome, RunFailed
from jaxfoil.solvers.scales import first_stream, in_si_units, typical_speed, viscosity
from jaxfoil.solvers.schedule import (
    Progress,
    next_stream,
    nudge,
    run_with_retries,
    stream_through,
    wanted_steps,
)

LEG_STEPS = 1000  # at most: OpenFOAM searches a motion's table from its top in every step
LEAD_IN = 5  # steps before time 0, which take the jolt of the start
BLOWN_UP = 200  # a force over the typical speed squared


def solve(
    problem: Problem, settings: OpenFoamSettings, progress: Progress = lambda: None
) -> Outcome:
    """`progress` ticks each cycle."""
    cycles_with = partial(run_cycles, problem, settings, progress=progress)
    try:
        return run_with_retries(problem, settings, steps_per_cycle(problem, settings), cycles_with)
    except (Crashed, OSError) as crash:
        outcome = Outcome.failed("error")
        advice = f"{outcome.summary['advice']} {crash}"
        outcome.summary.update(advice=advice, reason=advice)
        return outcome


def steps_per_cycle(problem: Problem, settings: OpenFoamSettings) -> int:
    factor = LAGGING_STEPS if settings.turbulence == LAGGING_MODEL else 1
    return 10 * math.ceil(wanted_steps(problem, settings) * factor / 10)


def mesh_for(problem: Problem, settings: OpenFoamSettings) -> Mesh:
    reynolds = typical_speed(problem) / viscosity(problem)
    return build_mesh(problem, settings.refine, reynolds, settings.channel_losses == "simulated")


def run_cycles(
    problem: Problem, settings: OpenFoamSettings, steps: int, progress: Progress = lambda: None
) -> Generator[History]:
    """Cycle after cycle from a standing start, without end. Closing it removes the case."""
    program, mesh = find_program(), mesh_for(problem, settings)
    previous = stream = first_stream(problem)
    with scratch_folder() as folder:
        for cycle in count():
            time = cycle + np.arange(0 if cycle else -LEAD_IN, steps + 1) / steps
            plan = _plan(problem, settings, time, previous, stream)
            if not cycle:
                write_case(folder, mesh, settings.turbulence, viscosity(problem), plan)
            measured = _run(program, folder, mesh, plan)[:, -steps:]
            loads, pressure = measured[:3], measured[3]
            if not abs(loads).max() < BLOWN_UP * typical_speed(problem) ** 2:
                raise RunFailed("diverged")
            progress()
            yield in_si_units(problem, time[-steps:], plan.stream[-steps:], loads)
            pumped = Pumped(stream, stream - previous, loads[0].mean(), pressure.mean())
            previous = stream
            if problem.case.flow_speed is None and cycle:
                stream = next_stream(
                    problem, stream, balance(problem, settings.channel_losses, pumped)
                )


def _run(program: Program, folder: Path, mesh: Mesh, plan: Leg) -> np.ndarray:
    parts = []
    for first in range(0, len(plan.time) - 1, LEG_STEPS):
        leg = Leg(*(column[first : first + LEG_STEPS + 1] for column in plan))
        write_leg(folder, mesh, leg)
        program.run(folder)
        try:
            parts.append(read_leg(folder, leg))
        except (OSError, ValueError) as error:
            raise Crashed(f"Its results could not be read: {error}") from None
        discard_leg(folder)
    return np.concatenate(parts, axis=1)


def _plan(
    problem: Problem, settings: OpenFoamSettings, time: np.ndarray, previous: float, stream: float
) -> Leg:
    """One cycle."""
    motion = problem.motion
    opening_rate = motion.rate_from_start(np.zeros(1), time[1] - time[0])
    heave, pitch = motion.pose_from_start(np.maximum(time, 0)) + opening_rate * np.minimum(time, 0)
    speed = stream_through(time - time[0], previous, stream)
    return Leg(time, heave, pitch, speed, settings.nudge * nudge(problem, time, speed))
