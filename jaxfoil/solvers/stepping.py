"""Advance flows on the device: one alone, or many as the lanes of one vmapped batch."""

import threading
from collections.abc import Callable, Generator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from jaxfoil.flow.frame import Drive
from jaxfoil.flow.grid import Grid
from jaxfoil.flow.step import Constants, Flow, run_steps

STEPS_A_CALL = 50  # the compiled length
BYTES_A_CELL = 1000  # of a lane: its grid, its state and a step's temporary arrays
MOST_LANES = 1024

type Drives = Float[np.ndarray, "fields steps"]  # a row for each field of `Drive`
type Stepped = tuple[Float[np.ndarray, "3 steps"], float]  # loads, and the highest speed after them


class Run(NamedTuple):
    grid: Grid
    constants: Constants
    flow: Flow


class Alone:
    def __init__(self, run: Run, turbulent: bool) -> None:
        self.run, self.turbulent = run, turbulent

    def __call__(self, drives: Drives) -> Stepped:
        """At most STEPS_A_CALL steps."""
        count = drives.shape[1]
        padded = np.pad(drives, ((0, 0), (0, STEPS_A_CALL - count)))
        flow, loads, peak = _advance(self.run, padded, count, self.turbulent)
        self.run = self.run._replace(flow=flow)
        return np.asarray(loads, float)[:, :count], float(peak)


class Batch:
    """A thread for each design runs its own cycles, and their calls meet here.

    The flows stay on the device. A lane that nobody holds steps along, and is never read.
    """

    def __init__(self, lanes: int, turbulent: bool) -> None:
        self.lanes, self._turbulent = lanes, turbulent
        self._runs: Any = None
        self._drives = np.zeros((lanes, len(Drive._fields), STEPS_A_CALL))
        self._held: set[int] = set()
        self._asking: set[int] = set()
        self._answers: dict[int, Stepped | Exception] = {}
        self._changed = threading.Condition()

    @contextmanager
    def lane(self, run: Run) -> Generator[Callable[[Drives], Stepped]]:
        """Each call takes STEPS_A_CALL steps."""
        with self._changed:
            lane = min(set(range(self.lanes)) - self._held)
            first = self._runs is None
            self._runs = _repeated(run, self.lanes) if first else _with_lane(self._runs, lane, run)
            self._held.add(lane)
        try:
            yield partial(self._ask, lane)
        finally:
            with self._changed:
                self._held.remove(lane)
                self._step_if_all_ask()

    def _ask(self, lane: int, drives: Drives) -> Stepped:
        with self._changed:
            self._drives[lane] = drives
            self._asking.add(lane)
            self._step_if_all_ask()
            self._changed.wait_for(lambda: lane in self._answers)
            answer = self._answers.pop(lane)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _step_if_all_ask(self) -> None:
        if not self._asking or self._asking != self._held:
            return
        try:
            flows, loads, peaks = _advance_all(self._runs, self._drives, self._turbulent)
            self._runs = self._runs._replace(flow=flows)
            loads, peaks = np.asarray(loads, float), np.asarray(peaks)
            self._answers |= {lane: (loads[lane], float(peaks[lane])) for lane in self._asking}
        except Exception as error:  # or the other threads would wait for ever
            self._answers |= dict.fromkeys(self._asking, error)
        self._asking.clear()
        self._changed.notify_all()


def batch_lanes(cells: int) -> int:
    """How many designs the device takes at once. One design fills a core of a CPU."""
    device = jax.local_devices()[0]
    if device.platform == "cpu":
        return 1
    fitting = device.memory_stats()["bytes_limit"] // 2 // (BYTES_A_CELL * cells)
    return min(max(fitting, 1), MOST_LANES)


@partial(jax.jit, static_argnames="turbulent")
def _advance(run: Run, drives: Array, count: int, turbulent: bool) -> tuple[Flow, Array, Array]:
    flow, loads = run_steps(*run, Drive(*drives), count, turbulent=turbulent)
    velocity = flow.now.velocity
    # A fast maximum may pass over NaN, and a sum does not.
    peak = jnp.where(jnp.isnan(velocity.sum()), np.inf, abs(velocity).max())
    return flow, jnp.stack(loads), peak


@partial(jax.jit, static_argnames="turbulent")
def _advance_all(runs: Run, drives: Array, turbulent: bool) -> tuple[Flow, Array, Array]:
    return jax.vmap(partial(_advance, count=STEPS_A_CALL, turbulent=turbulent))(runs, drives)


@partial(jax.jit, static_argnames="lanes")
def _repeated(run: Run, lanes: int) -> Run:
    return jax.tree.map(lambda leaf: jnp.broadcast_to(leaf, (lanes, *leaf.shape)), run)


@partial(jax.jit, donate_argnames="runs")
def _with_lane(runs: Run, lane: int, run: Run) -> Run:
    return jax.tree.map(lambda every, one: every.at[lane].set(one), runs, run)
