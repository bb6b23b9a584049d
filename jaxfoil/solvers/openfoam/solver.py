"""A problem in SI units, run by pimpleFoam in chords and cycles."""

import math
from collections.abc import Callable, Generator
from contextlib import closing
from itertools import count
from typing import Any

import numpy as np

from jaxfoil.design.case import Problem
from jaxfoil.design.motion import smooth_step
from jaxfoil.limits import InputError
from jaxfoil.solvers.openfoam.case import Leg, read_leg, write_case, write_leg
from jaxfoil.solvers.openfoam.mesh import Mesh
from jaxfoil.solvers.openfoam.meshing import build_mesh
from jaxfoil.solvers.openfoam.numerics import LAGGING_MODEL, LAGGING_STEPS
from jaxfoil.solvers.openfoam.program import Crashed, find_program, scratch_folder
from jaxfoil.solvers.openfoam.settings import OpenFoamSettings
from jaxfoil.solvers.outcome import History, Outcome, RunFailed, run_until_settled

MOST_STEPS = 200_000  # a cycle
LEG_STEPS = 1000  # at most: OpenFOAM searches a motion's table from its top in every step
LEAD_IN = 5  # steps before time 0, which take the jolt of the start
NUDGE, NUDGE_CYCLES = 1.2, 4  # in stream speeds squared over the chord
BLOWN_UP = 1000  # a force over the typical speed squared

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
        except Crashed as crash:
            outcome = Outcome.failed("crashed")
            outcome.summary["advice"] += f" {crash}"
        if outcome.summary["status"] != "diverged":
            break
    outcome.summary["steps_per_cycle"] = factor * steps
    return outcome


def steps_per_cycle(problem: Problem, settings: OpenFoamSettings) -> int:
    # A small stroke in slow water still needs its cycle resolved: hence a least speed.
    speed = max(_typical_speed(problem), 2 * problem.motion.strokes)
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
    reynolds = _typical_speed(problem) / _viscosity(problem)
    return build_mesh(problem, settings.refine, reynolds, settings.channel_losses == "simulated")


def run_cycles(
    problem: Problem, settings: OpenFoamSettings, steps: int, progress: Progress = lambda: None
) -> Generator[History]:
    """Cycle after cycle from a standing start, without end. Closing it removes the case."""
    program, mesh = find_program(), mesh_for(problem, settings)
    previous = stream = _first_stream(problem)
    with scratch_folder() as folder:
        for cycle in count():
            time = cycle + np.arange(0 if cycle else -LEAD_IN, steps + 1) / steps
            plan = _plan(problem, settings, time, previous, stream)
            if not cycle:
                write_case(folder, mesh, settings.turbulence, _viscosity(problem), plan)
            parts = []
            for first in range(0, len(time) - 1, LEG_STEPS):
                leg = Leg(*(column[first : first + LEG_STEPS + 1] for column in plan))
                write_leg(folder, mesh, leg)
                program.run(folder)
                parts.append(read_leg(folder, leg))
            *loads, pressure = np.concatenate(parts, axis=1)[:, -steps:]
            if not np.median(np.abs(loads)) < BLOWN_UP * _typical_speed(problem) ** 2:
                raise RunFailed("diverged")
            progress()
            yield _history(problem, time[-steps:], plan.stream[-steps:], *loads)
            gain, previous = stream - previous, stream
            if problem.case.flow_speed is None and cycle:
                thrust = max(loads[0].mean(), 0)
                if settings.channel_losses == "simulated":
                    balance = _simulated_balance(problem, stream, thrust, gain, pressure.mean())
                else:
                    balance = _estimated_balance(problem, stream, thrust)
                # Half-way only: thrust falls as speed rises, and would overshoot.
                stream = (stream + balance) / 2
                if stream < _first_stream(problem) / 50:
                    raise RunFailed("no_thrust")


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


def _estimated_balance(problem: Problem, stream: float, thrust: float) -> float:
    speed_unit = problem.foil.chord * problem.motion.frequency
    thrust_n = thrust * problem.case.density * problem.foil.chord * speed_unit**2
    return problem.case.pumped_speed(thrust_n, stream * speed_unit) / speed_unit


def _simulated_balance(
    problem: Problem, stream: float, thrust: float, gain: float, inlet_pressure: float
) -> float:
    """The speed at which the inlet would have the total pressure of still water, which is 0.

    An inlet held at that pressure aims at the same speed, but the channel's water is so heavy
    that it takes many more cycles. `gain` is the speed that this water gained in the cycle.
    """
    channel, chord = problem.case.channel, problem.foil.chord
    assert channel is not None
    head = thrust * chord / channel.width
    excess = inlet_pressure + stream**2 / 2 - gain * channel.length / chord
    return stream * math.sqrt(head / max(head + excess, stream**2 / 4))


def _history(problem: Problem, time: np.ndarray, stream: np.ndarray, *loads: np.ndarray) -> History:
    motion, chord = problem.motion, problem.foil.chord
    speed_unit = chord * motion.frequency
    thrust, lift, moment = problem.case.density * chord * speed_unit**2 * np.array(loads)
    heave_rate, pitch_rate = motion.rate_from_start(time, time[1] - time[0])
    power = -speed_unit * (lift * heave_rate + moment * pitch_rate)
    time_s = motion.start_s + time / motion.frequency
    return History(time_s, thrust, lift, chord * moment, power, speed_unit * stream)


def _viscosity(problem: Problem) -> float:
    return problem.case.viscosity / (problem.foil.chord**2 * problem.motion.frequency)


def _first_stream(problem: Problem) -> float:
    """Where the foil pumps the stream, a first guess."""
    if problem.case.flow_speed is None:
        return 0.45 * problem.motion.typical_speed
    return problem.case.flow_speed / (problem.foil.chord * problem.motion.frequency)


def _typical_speed(problem: Problem) -> float:
    return math.hypot(_first_stream(problem), problem.motion.typical_speed)
