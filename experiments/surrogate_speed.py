"""Time to fit the bundled table's three surrogates: jaxfoil and the same network in PyTorch.

    uv run --group peers python -m experiments.surrogate_speed

Every run has a fresh process and may use all cores. Imports are not timed.
"""

import os
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

import jax
import numpy as np

from experiments import surrogate_peer
from experiments.recording import record
from jaxfoil.config import compose_settings
from jaxfoil.data.table import read_table
from jaxfoil.runtime import configure_jax
from jaxfoil.study.settings import TrainSettings
from jaxfoil.surrogate.fitting import fit
from jaxfoil.surrogate.scoring import errors, validation_rows
from jaxfoil.surrogate.settings import SurrogateSettings

SEEDS = 3
CORES = os.process_cpu_count() or 1
DEFAULTS = compose_settings(TrainSettings, "train", {})
TABLE = read_table(DEFAULTS.data)
HELD = validation_rows(TABLE.designs, DEFAULTS.surrogate.validation_share, 0)
DESIGNS, OUTPUTS = TABLE.designs[~HELD], {n: c[~HELD] for n, c in TABLE.outputs.items()}

type Run = dict[str, Any]


def timed(predictions: Callable[[], list[np.ndarray]]) -> Run:
    start = time.perf_counter()
    predicted = predictions()
    seconds = time.perf_counter() - start
    pairs = zip(TABLE.outputs.items(), predicted, strict=True)
    return {"seconds": seconds} | {n: errors(p, c[HELD])["r2"] for (n, c), p in pairs}


def ours(settings: SurrogateSettings, cache: str) -> dict[str, Run]:
    """The first fit with a given `cache` folder compiles, and the second in a process does not."""
    os.environ["XDG_CACHE_HOME"] = cache
    title = "jaxfoil, compilation cached" if any(Path(cache).iterdir()) else "jaxfoil, compiling"
    configure_jax()
    jax.devices()

    def predictions() -> list[np.ndarray]:
        return [m.predict(TABLE.designs[HELD]) for m in fit(DESIGNS, OUTPUTS, settings).values()]

    return {title: timed(predictions), "jaxfoil, again in the process": timed(predictions)}


def peer_fit(settings: SurrogateSettings, name: str) -> np.ndarray:
    return surrogate_peer.fit(DESIGNS, OUTPUTS[name], settings)(TABLE.designs[HELD])


def peer_in_turn(settings: SurrogateSettings) -> dict[str, Run]:
    surrogate_peer.warm_up(CORES)
    return {"PyTorch, in turn": timed(lambda: [peer_fit(settings, name) for name in OUTPUTS])}


def peer_on_threads(settings: SurrogateSettings) -> dict[str, Run]:
    surrogate_peer.warm_up(1)
    with ThreadPoolExecutor(len(OUTPUTS)) as pool:
        run = timed(lambda: list(pool.map(partial(peer_fit, settings), OUTPUTS)))
    return {"PyTorch, a thread for each": run}


def peer_on_processes(settings: SurrogateSettings) -> dict[str, Run]:
    with ProcessPoolExecutor(
        len(OUTPUTS), initializer=surrogate_peer.warm_up, initargs=(1,)
    ) as pool:
        list(pool.map(partial(peer_fit, settings), OUTPUTS))  # every process has started after this
        run = timed(lambda: list(pool.map(partial(peer_fit, settings), OUTPUTS)))
    return {"PyTorch, a started process for each": run}


def main() -> None:
    runs: dict[str, list[Run]] = {}
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as fresh:
        for seed in range(SEEDS):
            with tempfile.TemporaryDirectory() as cache:
                cached = partial(ours, cache=cache)
                for job in (cached, cached, peer_in_turn, peer_on_threads, peer_on_processes):
                    found = fresh.submit(job, replace(DEFAULTS.surrogate, seed=seed)).result()
                    for title, run in found.items():
                        runs.setdefault(title, []).append(run)
    medians = {
        title: {key: round(median(run[key] for run in some), 5) for key in some[0]}
        for title, some in runs.items()
    }
    versions = {name: version(name) for name in ("jax", "torch")}
    record("surrogate_speed", {"cores": CORES, "versions": versions, "medians": medians})


if __name__ == "__main__":
    main()
