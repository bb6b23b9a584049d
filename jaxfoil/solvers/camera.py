"""Snapshots of the built-in solver's latest cycle, and their fields in SI units."""

import math
from collections import deque

import jax
import numpy as np
from jaxtyping import Array

from jaxfoil.design.case import Problem
from jaxfoil.flow.frame import Drive, place, turned
from jaxfoil.solvers.outcome import Fields
from jaxfoil.solvers.stepping import Run


class Camera:
    def __init__(self, problem: Problem, frames: int, steps: int) -> None:
        self.problem = problem
        first = min(round(problem.motion.onset * steps), steps - 1)
        # After how many of a cycle's steps a frame is due.
        self.stops = {math.ceil(stop) for stop in np.linspace(first, steps, frames + 1)[1:]}
        self._shots: deque[tuple[float, np.ndarray, Run]] = deque(maxlen=len(self.stops))

    def shoot(self, cycles: float, drive: np.ndarray, run: Run) -> None:
        """JAX's arrays never change, so this copies nothing."""
        self._shots.append((cycles, drive, run))

    def develop(self) -> Fields:
        chord, motion = self.problem.foil.chord, self.problem.motion
        times = motion.start_s + np.array([shot[0] for shot in self._shots]) / motion.frequency
        frames = jax.device_get([_in_laboratory(drive, run) for _, drive, run in self._shots])
        speed = chord * motion.frequency
        units = chord, speed, self.problem.case.density * speed**2, motion.frequency
        columns = zip(units, zip(*frames, strict=True), strict=True)
        return Fields(times, *(unit * np.stack(column) for unit, column in columns))


@jax.jit
def _in_laboratory(drive: Array, run: Run) -> tuple[Array, Array, Array, Array]:
    frame, flow = place(run.grid, Drive(*drive)), run.flow
    nodes = turned(run.grid.node, frame.drive.pitch).at[1].add(frame.drive.heave)
    pressure = flow.pressure - flow.pressure[-1].mean()  # its level is arbitrary
    return nodes, flow.now.velocity, pressure, frame.curl(flow.now.velocity)
