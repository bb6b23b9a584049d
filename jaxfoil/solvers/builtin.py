"""The built-in solver: a problem in SI units, run on `jaxfoil.flow` in chords and periods."""

import math
from collections.abc import Generator
from contextlib import nullcontext
from functools import lru_cache
from itertools import count, pairwise
from typing import Any

import jax
import numpy as np

from jaxfoil.design.case import Problem
from jaxfoil.design.foil import Foil
from jaxfoil.flow.conformal import fit_map
from jaxfoil.flow.frame import Drive
from jaxfoil.flow.grid import Grid, build_grid
from jaxfoil.flow.step import Constants, start
from jaxfoil.runtime import configure_jax
from jaxfoil.solvers import scales
from jaxfoil.solvers.camera import Camera
from jaxfoil.solvers.outcome import History, Outcome, RunFailed
from jaxfoil.solvers.schedule import (
    Progress,
    balanced_stream,
    next_stream,
    nudge,
    run_with_retries,
    stream_through,
    wanted_steps,
)
from jaxfoil.solvers.settings import BuiltinSettings
from jaxfoil.solvers.stepping import STEPS_A_CALL, Alone, Batch, Run, batch_lanes

RINGS, SPOKES = 80, 128  # at solver.refine=1
OPEN_WATER_REACH = 150.0  # chords: a nearer rim raises a stalled foil's loads by percents
BLOWN_UP = 20  # times the typical speed


def solve(
    problem: Problem,
    settings: BuiltinSettings,
    progress: Progress = lambda: None,
    *,
    frames: int = 0,
    batch: Batch | None = None,
) -> Outcome:
    """`progress` ticks each cycle. `frames` asks for the last cycle's fields."""
    configure_jax()
    camera = None

    def cycles_with(steps: int) -> Generator[History]:
        nonlocal camera
        camera = Camera(problem, frames, steps) if frames else None
        return run_cycles(problem, settings, steps, progress, camera, batch)

    outcome = run_with_retries(problem, settings, steps_per_cycle(problem, settings), cycles_with)
    return outcome._replace(fields=camera.develop()) if camera and outcome.history else outcome


def batch_for(settings: BuiltinSettings, designs: int) -> Batch | None:
    """On a GPU, designs share one batch."""
    configure_jax()
    lanes = min(batch_lanes(math.prod(grid_size(settings.refine))), designs)
    return Batch(lanes, _is_turbulent(settings)) if lanes > 1 else None


def steps_per_cycle(problem: Problem, settings: BuiltinSettings) -> int:
    return STEPS_A_CALL * math.ceil(wanted_steps(problem, settings) / STEPS_A_CALL)


def run_cycles(
    problem: Problem,
    settings: BuiltinSettings,
    steps: int,
    progress: Progress = lambda: None,
    camera: Camera | None = None,
    batch: Batch | None = None,
) -> Generator[History]:
    """Cycle after cycle from a standing start, without end. A batch's flows take no camera."""
    previous = stream = scales.first_stream(problem)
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
                if not peak_speed < BLOWN_UP * scales.typical_speed(problem):
                    raise RunFailed("diverged")
                parts.append(loads)
                if camera and last in shots:
                    camera.shoot(time[last - 1], drives[:, last - 1], alone.run)
            loads = np.concatenate(parts, axis=1)
            progress()
            yield scales.in_si_units(problem, time, drives[Drive._fields.index("stream")], loads)
            previous = stream
            if problem.case.flow_speed is None and cycle:
                balance = balanced_stream(problem, stream, loads[0].mean())
                stream = next_stream(problem, stream, balance)


def _drives(problem: Problem, time: np.ndarray, previous: float, stream: float) -> np.ndarray:
    """One cycle's `Drive`, a field a row."""
    heave, pitch = problem.motion.pose_from_start(time)
    heave_rate, pitch_rate = problem.motion.rate_from_start(time, time[1] - time[0])
    speed = stream_through(time - np.floor(time[0]), previous, stream)
    return np.array([heave, pitch, heave_rate, pitch_rate, speed, nudge(problem, time, speed)])


def _discretise(problem: Problem, refine: float, steps: int) -> tuple[Grid, Constants]:
    foil, channel = problem.foil, problem.case.channel
    viscosity = scales.viscosity(problem)
    width = channel.width / foil.chord if channel else 4 * OPEN_WATER_REACH
    reach = min(max(20, 6 * width), OPEN_WATER_REACH)
    # A fixed share of the laminar layer on the nose, whose thickness falls as 1 / sqrt(Re).
    wall_step = float(
        np.clip(0.6 * math.sqrt(viscosity / scales.typical_speed(problem)), 3e-4, 0.015)
    )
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


def _on_device(rows: Any) -> list[jax.Array]:
    """As arrays of one type, so that no value causes a new compilation."""
    return jax.device_put(list(np.asarray(rows, float)))
