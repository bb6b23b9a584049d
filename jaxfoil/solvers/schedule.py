"""How every solver is taken through its cycles: the step, the stream, the push and the retries."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

import numpy as np

from jaxfoil.design.case import Problem
from jaxfoil.design.motion import smooth_step
from jaxfoil.limits import InputError
from jaxfoil.solvers.outcome import History, Outcome, RunFailed, run_until_settled
from jaxfoil.solvers.scales import first_stream, force_unit, speed_unit, typical_speed
from jaxfoil.solvers.settings import SolverSettings

MOST_STEPS = 200_000  # a cycle
NUDGE, NUDGE_CYCLES = 1.2, 4  # in stream speeds squared over the chord

type Progress = Callable[[], Any]


def wanted_steps(problem: Problem, settings: SolverSettings) -> float:
    """In a cycle. The same for every design, so that they share one time step."""
    # A small stroke in slow water still needs its cycle resolved: hence a least speed.
    speed = max(typical_speed(problem), 2 * problem.motion.strokes)
    if (wanted := speed / settings.step_travel * settings.refine) > MOST_STEPS:
        raise InputError(
            f"A cycle would take {wanted:.3g} steps, and the limit is {MOST_STEPS:,}: raise "
            "motion.frequency (or shorten motion.path) or solver.step_travel, or lower "
            "case.flow_speed or solver.refine."
        )
    return wanted


def run_with_retries(
    problem: Problem,
    settings: SolverSettings,
    steps: int,
    cycles_with: Callable[[int], Generator[History]],
) -> Outcome:
    """Run until the means settle, halving the step after a blow-up."""
    start_up = NUDGE_CYCLES if problem.case.channel else 1
    for factor in (1, 2, 4):
        with closing(cycles_with(factor * steps)) as cycles:
            outcome = run_until_settled(
                problem, cycles, start_up, settings.max_cycles, settings.tolerance
            )
        if outcome.summary["status"] != "diverged":
            break
    outcome.summary["steps_per_cycle"] = factor * steps
    return outcome


def stream_through(since_start: np.ndarray, previous: float, stream: float) -> np.ndarray:
    """The stream changes in a cycle's first quarter."""
    return previous + (stream - previous) * smooth_step(4 * since_start)


def nudge(problem: Problem, time: np.ndarray, stream: np.ndarray) -> np.ndarray:
    """The peak upward acceleration of the near wake.

    In a channel a straight jet is unstable, but takes up to a hundred cycles to bend to one bank.
    A push at the start bends it in four, to the side where lift follows the camber.
    """
    side = (1 if problem.foil.camber < 0 else -1) * bool(
        problem.case.channel and problem.motion.repeats
    )
    return side * NUDGE * stream**2 * np.clip(NUDGE_CYCLES - time, 0, 1)


def balanced_stream(problem: Problem, stream: float, thrust: float) -> float:
    """At which the channel's estimated losses take up this thrust."""
    unit = speed_unit(problem)
    return problem.case.pumped_speed(max(thrust, 0) * force_unit(problem), stream * unit) / unit


def next_stream(problem: Problem, stream: float, balance: float) -> float:
    """Half-way to the balance each cycle: thrust falls as speed rises, and would overshoot."""
    if (stream := (stream + balance) / 2) < first_stream(problem) / 50:
        raise RunFailed("no_thrust")
    return stream
