"""A problem in SI units, run by pimpleFoam in chords and cycles."""

import math
from collections.abc import Callable, Generator
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from jaxfoil.design.case import Problem
from jaxfoil.design.motion import smooth_step
from jaxfoil.limits import InputError
from jaxfoil.solvers.openfoam.case import Leg, discard_leg, read_leg, write_case, write_leg
from jaxfoil.solvers.openfoam.mesh import Mesh
from jaxfoil.solvers.openfoam.meshing import build_mesh
from jaxfoil.solvers.openfoam.numerics import LAGGING_MODEL, LAGGING_STEPS
from jaxfoil.solvers.openfoam.program import Crashed, Program, find_program, scratch_folder
from jaxfoil.solvers.openfoam.pumping import Pumped, next_stream
from jaxfoil.solvers.openfoam.scales import first_stream, in_si_units, typical_speed, viscosity
from jaxfoil.solvers.openfoam.settings import OpenFoamSettings
from jaxfoil.solvers.outcome import History, Outcome, RunFailed, run_until_settled

MOST_STEPS = 200_000  # a cycle
LEG_STEPS = 1000  # at most: OpenFOAM searches a motion's table from its top in every step
LEAD_IN = 5  # steps before time 0, which take the jolt of the start
NUDGE, NUDGE_CYCLES = 1.2, 4  # in stream speeds squared over the chord
BLOWN_UP = 200  # a force over the typical speed squared

type Progress = Callable[[], Any]


def solve(
    problem: Problem, settings: OpenFoamSettings, progress: Progress = lambda: None
) -> Outcome:
    """Run until the means settle, halving the step after a blow-up. `progress` ticks each cycle."""
    steps = steps_per_cycle(problem, settings)
    start_up = NUDGE_CYCLES if problem.case.channel else 1
    for factor in (1, 2, 4):
        try:
            with closing(run_cycles(problem, settings, factor * steps, progress)) as cycles:
                outcome = run_until_settled(
                    problem, cycles, start_up, settings.max_cycles, settings.tolerance
                )
        except (Crashed, OSError) as crash:
            outcome = Outcome.failed("error")
            advice = f"{outcome.summary['advice']} {crash}"
            outcome.summary.update(advice=advice, reason=advice)
        if outcome.summary["status"] != "diverged":
            break
    outcome.summary["steps_per_cycle"] = factor * steps
    return outcome


def steps_per_cycle(problem: Problem, settings: OpenFoamSettings) -> int:
    # A small stroke in slow water still needs its cycle resolved: hence a least speed.
    speed = max(typical_speed(problem), 2 * problem.motion.strokes)
    wanted = speed / settings.step_travel * settings.refine
    if settings.turbulence == LAGGING_MODEL:
        wanted *= LAGGING_STEPS
    if wanted > MOST_STEPS:
        raise InputError(
            f"A cycle would take {wanted:.3g} steps, and the limit is {MOST_STEPS:,}: raise "
            "motion.frequency or solver.step_travel, or lower case.flow_speed or solver.refine."
        )
    return 10 * math.ceil(wanted / 10)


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
                stream = next_stream(problem, settings.channel_losses, pumped)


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
    """One cycle. The stream changes in its first quarter."""
    motion = problem.motion
    opening_rate = motion.rate_from_start(np.zeros(1), time[1] - time[0])
    heave, pitch = motion.pose_from_start(np.maximum(time, 0)) + opening_rate * np.minimum(time, 0)
    speed = previous + (stream - previous) * smooth_step(4 * (time - time[0]))
    # A straight jet in a channel is unstable. A push bends it sooner, to where lift follows camber.
    side = 1 if problem.foil.camber < 0 else -1
    strength = side * NUDGE * settings.nudge if problem.case.channel and motion.repeats else 0
    return Leg(time, heave, pitch, speed, strength * speed**2 * np.clip(NUDGE_CYCLES - time, 0, 1))
