"""Where a default run's time goes on one core, beside that core's matrix-product rate.

uv run python -m experiments.update_profile
"""

import re
import timeit
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import jax
import numpy as np

from experiments.commands import restart_on_one_core
from experiments.recording import record
from experiments.rewards import two_peak_rewards
from jaxfoil.search.problem import build_world
from jaxfoil.search.reward import PAPER_TOLERANCE
from jaxfoil.search.run import Task, Trainer
from jaxfoil.search.sizes import shapes_of
from tests.search.defaults import DEFAULTS
from tests.search.tables import LATTICE

FIXED = replace(DEFAULTS, max_rounds=DEFAULTS.exploration_rounds, stop_when_settled=False)
UPDATES = FIXED.max_rounds * FIXED.round_steps * FIXED.updates_per_step
SIDE = 1024


def best_time(call: Callable[[], object]) -> float:
    return min(timeit.repeat(lambda: jax.block_until_ready(call()), number=1, repeat=15))


def product_rate() -> float:
    """Floating-point operations a second, by the faster of XLA and NumPy's BLAS."""
    square = np.random.default_rng(0).random((SIDE, SIDE), np.float32)
    on_device, product = jax.device_put(square), jax.jit(jax.numpy.matmul)
    calls = (lambda: square @ square), (lambda: product(on_device, on_device))
    return 2 * SIDE**3 / min(map(best_time, calls))


def update_flops(inputs: int, actions: int) -> int:
    """Three forward passes, both layers' gradients, and the hidden layer's."""
    first, second = (2 * FIXED.batch_size * FIXED.hidden_width * n for n in (inputs, actions))
    return 3 * (first + second) + first + 2 * second


def kernels_of_an_update(run: Callable[[], object], program: str) -> dict[str, float]:
    """Shares by kind, from XLA's trace. Tracing adds to each kernel, so small ones look larger."""
    with TemporaryDirectory() as folder:
        with jax.profiler.trace(folder):
            run()
        trace = jax.profiler.ProfileData.from_file(str(next(Path(folder).rglob("*.xplane.pb"))))
    times, kinds = defaultdict(list), Counter()
    for event in (e for plane in trace.planes for line in plane.lines for e in line.events):
        times[event.name].append(event.duration_ns)
    for name, each in times.items():
        called = re.search(rf"%{re.escape(name)} = .* calls=(%[\w.-]+)", program)
        if called and len(each) == UPDATES:
            body = program.split(f"\n{called[1]} (")[1].split("\n}")[0]
            marks = {" dot(": "matrix products", " gather(": "look-ups of states"}
            kind = next((kind for mark, kind in marks.items() if mark in body), "all else")
            kinds[kind] += median(each)
    return {kind: time / kinds.total() for kind, time in kinds.most_common()}


def main() -> None:
    world = build_world(LATTICE, encode_state=True)

    def compiled(updates_per_step: int) -> tuple[Callable[[], object], str]:
        settings = replace(FIXED, updates_per_step=updates_per_step)
        trainer = Trainer(world, shapes_of(settings), jax.devices()[0])
        task = Task(two_peak_rewards(0), PAPER_TOLERANCE, settings, seed=0)
        return lambda: trainer.search([task]), trainer.program.as_text()

    run, program = compiled(FIXED.updates_per_step)
    run_s = best_time(run)
    # What twice the updates add is their cost, without the tracer's.
    update_s = (best_time(compiled(2 * FIXED.updates_per_step)[0]) - run_s) / UPDATES
    flops = update_flops(world.observations.shape[1], world.destinations.shape[1])
    peak = product_rate()
    measured = {
        "run_s": run_s,
        "updates_share_of_run": UPDATES * update_s / run_s,
        "update_us": 1e6 * update_s,
        "update_gflops": flops / update_s / 1e9,
        "machine_gflops": peak / 1e9,
        "share_of_machine": flops / update_s / peak,
        "kernels": kernels_of_an_update(run, program),
    }
    print(*(f"{name:<22}{value}" for name, value in measured.items()), sep="\n")
    record("update_profile", measured)


if __name__ == "__main__":
    restart_on_one_core()
    main()
