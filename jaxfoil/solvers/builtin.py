"""The built-in solver: a problem in SI units, run on `jaxfoil.flow` in chords and periods."""

import math
from collections.abc import Callable, Generator
from contextlib import closing, nullcontext
from functools import lru_cache
from itertools import count, pairwise
from typing import Any

import jax
import numpy as np

from jaxfoil.design.case import Problem
from jaxfoil.design.foil import Foil
from jaxfoil.design.motion import smooth_step
from jaxfoil.flow.conformal import fit_map
from jaxfoil.flow.frame import Drive
from jaxfoil.flow.grid import Grid, build_grid
from jaxfoil.flow.step import Constants, start
from jaxfoil.limits import InputError
from jaxfoil.runtime import configure_jax
from jaxfoil.solvers.camera import Camera
from jaxfoil.solvers.outcome import History, Outcome, RunFailed, run_until_settled
from jaxfoil.solvers.settings import BuiltinSettings
from jaxfoil.solvers.stepping import STEPS_A_CALL, Alone, Batch, Drives, Run, batch_lanes

RINGS, SPOKES = 80, 128  # at solver.refine=1
MOST_STEPS = 200_000  # a cycle
OPEN_WATER_REACH = 150.0  # chords: a nearer rim raises a stalled foil's loads by percents
NUDGE, NUDGE_CYCLES = 1.2, 4  # in stream speeds squared over the chord
BLOWN_UP = 20  # times the typical speed

type Progress = Callable[[], Any]


def solve(
    problem: Problem,
    settings: BuiltinSettings,
    progress: Progress = lambda: None,
    *,
    frames: int = 0,
    batch: Batch | None = None,
) -> Outcome:
    """Run until the means settle, halving the step after a blow-up. `progress` ticks each cycle."""
    configure_jax()
    steps = steps_per_cycle(problem, settings)
    start_up = NUDGE_CYCLES if problem.case.channel else 1
    for factor in (1, 2, 4):
        camera = Camera(problem, frames, factor * steps) if frames else None
        cycles = run_cycles(problem, settings, factor * steps, progress, camera, batch)
        with closing(cycles):
            outcome = run_until_settled(
                problem, cycles, start_up, settings.max_cycles, settings.tolerance
            )
        if outcome.summary["status"] != "diverged":
            break
    outcome.summary["steps_per_cycle"] = factor * steps
    return outcome._replace(fields=camera.develop()) if camera and outcome.history else outcome


def batch_for(settings: BuiltinSettings, designs: int) -> Batch | None:
    """On a GPU, designs share one batch."""
    configure_jax()
    lanes = min(batch_lanes(math.prod(grid_size(settings.refine))), designs)
    return Batch(lanes, _is_turbulent(settings)) if lanes > 1 else None


def steps_per_cycle(problem: Problem, settings: BuiltinSettings) -> int:
    # A small stroke in slow water still needs its cycle resolved: hence a least speed.
    wanted = (
        max(_typical_speed(problem), 2 * problem.motion.strokes)
        / settings.step_travel
        * settings.refine
    )
    if wanted > MOST_STEPS:
        raise InputError(
            f"A cycle would take {wanted:.3g} steps, and the limit is {MOST_STEPS:,}: raise "
            "motion.frequency or solver.step_travel, or lower case.flow_speed or solver.refine."
        )
    return STEPS_A_CALL * math.ceil(wanted / STEPS_A_CALL)


def run_cycles(
    problem: Problem,
    settings: BuiltinSettings,
    steps: int,
    progress: Progress = lambda: None,
    camera: Camera | None = None,
    batch: Batch | None = None,
) -> Generator[History]:
    """Cycle after cycle from a standing start, without end. A batch's flows take no camera."""
    previous = stream = _first_stream(problem)
    grid, constants = _discretise(problem, settings.refine, steps)
    at_start = _drives(problem, np.arange(2) / steps, stream, stream)[:, 0]
    run = Run(grid, constants, start(grid, constants, Drive(*_on_device(at_start))))
    alone = Alone(run, _is_turbulent(settings))
    shots = camera.stops if camera else set()
    stops = sorted({*range(0, steps + 1, STEPS_A_CALL), *shots})
    with batch.lane(run) if batch else nullcontext(alone) as advance:
        for cycle in count():
            time = cycle + np.arange(1, steps + 1) / steps
            drives, parts = _drives(problem, time, previous, stream), []
            for first, last in pairwise(stops):
                loads, peak_speed = advance(drives[:, first:last])
                if not peak_speed < BLOWN_UP * _typical_speed(problem):
                    raise RunFailed("diverged")
                parts.append(loads)
                if camera and last in shots:
                    camera.shoot(time[last - 1], drives[:, last - 1], alone.run)
            history = _in_si_units(problem, time, drives, np.concatenate(parts, axis=1))
            progress()
            yield history
            previous = stream
            if _is_pumped(problem) and cycle:
                stream = _next_stream(problem, stream, history.thrust_n.mean())


def _in_si_units(problem: Problem, time: np.ndarray, drives: Drives, loads: np.ndarray) -> History:
    chord, motion = problem.foil.chord, problem.motion
    speed_unit = chord * motion.frequency
    thrust, lift, moment = problem.case.density * chord * speed_unit**2 * loads
    _, _, heave_rate, pitch_rate, speed, _ = drives
    power = -speed_unit * (lift * heave_rate + moment * pitch_rate)
    seconds = motion.start_s + time / motion.frequency
    return History(seconds, thrust, lift, chord * moment, power, speed_unit * speed)


def _next_stream(problem: Problem, stream: float, thrust: float) -> float:
    """Half-way to the balance each cycle: thrust falls as speed rises, and would overshoot."""
    speed_unit = problem.foil.chord * problem.motion.frequency
    balance = problem.case.pumped_speed(max(thrust, 0), stream * speed_unit)
    stream = (stream + balance / speed_unit) / 2
    if stream < _first_stream(problem) / 50:
        raise RunFailed("no_thrust")
    return stream


def _drives(problem: Problem, time: np.ndarray, previous: float, stream: float) -> np.ndarray:
    """One cycle's `Drive`, a field a row. The stream changes in the cycle's first quarter."""
    heave, pitch = problem.motion.pose_from_start(time)
    heave_rate, pitch_rate = problem.motion.rate_from_start(time, time[1] - time[0])
    speed = previous + (stream - previous) * smooth_step(4 * (time - np.floor(time[0])))
    # In a channel a straight jet is unstable, but takes up to a hundred cycles to bend to one
    # bank. A push at the start bends it in four, to the side where lift follows the camber.
    push = (
        (NUDGE if problem.foil.camber < 0 else -NUDGE)
        if problem.case.channel and problem.motion.repeats
        else 0
    )
    nudge = push * speed**2 * np.clip(NUDGE_CYCLES - time, 0, 1)
    return np.array([heave, pitch, heave_rate, pitch_rate, speed, nudge])


def _discretise(problem: Problem, refine: float, steps: int) -> tuple[Grid, Constants]:
    foil, channel = problem.foil, problem.case.channel
    viscosity = problem.case.viscosity / (foil.chord**2 * problem.motion.frequency)
    width = channel.width / foil.chord if channel else 4 * OPEN_WATER_REACH
    reach = min(max(20, 6 * width), OPEN_WATER_REACH)
    # A fixed share of the laminar layer on the nose, whose thickness falls as 1 / sqrt(Re).
    wall_step = float(np.clip(0.6 * math.sqrt(viscosity / _typical_speed(problem)), 3e-4, 0.015))
    grid = _grid(foil, *grid_size(refine), wall_step / refine, reach)
    return grid, Constants(*_on_device([1 / steps, viscosity, width / 2, reach]))


def grid_size(refine: float) -> tuple[int, int]:
    return round(RINGS * refine), 4 * round(SPOKES / 4 * refine)


@lru_cache(maxsize=1)  # for a retry
def _grid(foil: Foil, rings: int, spokes: int, wall_step: float, reach: float) -> Grid:
    grid = build_grid(fit_map(foil.outline()), foil.pivot / 100, rings, spokes, wall_step, reach)
    if not np.all(np.asarray(grid.volume) > 0):
        raise RunFailed("no_grid")
    return grid


def _is_turbulent(settings: BuiltinSettings) -> bool:
    return settings.turbulence == "spalart_allmaras"


def _is_pumped(problem: Problem) -> bool:
    return problem.case.flow_speed is None


def _first_stream(problem: Problem) -> float:
    """The stream in chords a cycle; where the foil pumps it, a first guess."""
    if problem.case.flow_speed is None:
        return 0.45 * problem.motion.typical_speed
    return problem.case.flow_speed / (problem.foil.chord * problem.motion.frequency)


def _typical_speed(problem: Problem) -> float:
    """Of the water past the foil. The same for every design, so they share one time step."""
    return math.hypot(_first_stream(problem), problem.motion.typical_speed)


def _on_device(rows: Any) -> list[jax.Array]:
    """As arrays of one type, so that no value causes a new compilation."""
    return jax.device_put(list(np.asarray(rows, float)))
