"""Fused sweeps beside separate commands, and the agent beside rejax's.

    uv run python -m experiments.sweep_speed

Commands use every core and include start-up. The agents are compared on one core, each in a
fresh process with no compilation cache, and without imports. This needs Linux and uv.
"""

import argparse
import itertools
import json
import os
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import jax
import numpy as np

from experiments.commands import measured
from experiments.recording import record
from experiments.rewards import bundled_rewards, two_peak_rewards
from jaxfoil.search.problem import build_world, held_out_starts
from jaxfoil.search.reward import PAPER_TOLERANCE
from jaxfoil.search.run import Task, Trainer
from jaxfoil.search.settings import AgentSettings
from jaxfoil.search.sizes import shapes_of
from jaxfoil.sweeps.tables import SUCCESS
from tests.search.defaults import DEFAULTS
from tests.search.tables import LATTICE

type Figures = dict[str, Any]

SEEDS = 32
SWEEP = {"reward.beta": [1, 5, 10], "reward.power_max": [120, 140], "seed": list(range(8))}

# Our network and batch. The rest is the best of about 40 random settings for each kind of table,
# judged on other seeds and other two-peak tables than those that are timed.
FOR_BUNDLED = {
    "batch_size": DEFAULTS.batch_size,
    "hidden": [DEFAULTS.hidden_width],
    "environments": 128,
    "updates_per_step": 2,
    "replay_size": 256,
    "learning_rate": 0.01,
    "gamma": 0.5,
    "tau": 1.0,
    "episode_steps": 128,
    "exploration_steps": 1000,
    "check_steps": 16,
    "encode_state": True,
    "sharpen_reward": False,
}
FOR_PEAKS = FOR_BUNDLED | {"environments": 512, "replay_size": 512, "exploration_steps": 100}
FOR_PEAKS |= {"gamma": 0.9, "tau": 0.2, "episode_steps": 32}
SHARPENED = FOR_PEAKS | {"environments": 256, "updates_per_step": 4, "exploration_steps": 150}
SHARPENED |= {"learning_rate": 3e-3, "check_steps": 8, "sharpen_reward": True}
SHARED_SIZES = ("environments", "updates_per_step", "replay_size")
# rejax draws each batch from a shuffle of its whole buffer, so it is fastest with a tiny one.
SIZES = {"default": {}, "lean": {"environments": 32, "replay_size": 256, "max_rounds": 8}}
SUCCESS_PEERS = {
    "bundled": {"rejax tuned": FOR_BUNDLED},
    "two peaks": {"rejax tuned": FOR_PEAKS, "rejax with our sharpening": SHARPENED},
}


def command(folder: Path, *overrides: str) -> Figures:
    return measured(folder, "train", *overrides)


def commands(folder: Path, sizes: list[int]) -> Figures:
    fused = ["-m", *(f"{key}={','.join(map(str, values))}" for key, values in SWEEP.items())]
    texts = ([f"{key}={value}" for value in values] for key, values in SWEEP.items())
    (single := folder / "single").mkdir()
    figures = {
        "one run, empty cache": command(single),
        "one run, warm": {
            "seconds": median(command(single, f"seed={n}")["seconds"] for n in (1, 2, 3))
        },
        "48 runs, empty cache": command(folder, *fused, "out=cold"),
        "48 runs, warm": command(folder, *fused, "out=warm"),
        "48 runs, finished before": command(folder, *fused, "out=warm"),
    }
    start = time.perf_counter()
    with ThreadPoolExecutor(os.process_cpu_count()) as cores:
        list(cores.map(lambda run: command(folder, *run), itertools.product(*texts)))
    figures["48 warm commands, one a core"] = {"seconds": time.perf_counter() - start}
    for size in sizes:
        figures[f"{size} runs"] = command(folder, "-m", f"seed=range({size})")
        figures[f"{size} runs, finished before"] = command(folder, "-m", f"seed=range({size})")
    return figures


def ours(tables: np.ndarray, settings: AgentSettings) -> Figures:
    """A seed for each table. It runs until it stops by itself, and all of its checks are timed."""
    jax.config.update("jax_enable_compilation_cache", False)
    device = jax.devices()[0]  # starting the backend counts as an import
    start = time.perf_counter()
    trainer = Trainer(build_world(LATTICE, settings.encode_state), shapes_of(settings), device)
    compiled = time.perf_counter()
    tasks = [Task(rewards, PAPER_TOLERANCE, settings, seed) for seed, rewards in enumerate(tables)]
    batches = itertools.batched(tasks, trainer.lanes, strict=False)
    results = [result for batch in batches for result in trainer.search(batch)]
    seconds = time.perf_counter() - compiled
    return {
        "reached": sum((result.success_rate or 0) >= SUCCESS for result in results),
        "updates_per_s": sum(result.updates for result in results) / seconds,
        "training_s": seconds,
        "compile_s": compiled - start,
    }


def fresh(function: Callable[..., Figures], *arguments: Any) -> Figures:
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as pool:
        return pool.submit(function, *arguments).result()


def rejax(table: Path, measure: str, settings: Figures, **options: Any) -> Figures:
    script = Path(__file__).with_name("rejax_peer.py")
    call = ["uv", "run", "-q", script, table, measure, json.dumps(settings), json.dumps(options)]
    return json.loads(subprocess.run(call, stdout=subprocess.PIPE, check=True).stdout)


def saved_for_rejax(rewards: np.ndarray, path: Path) -> Path:
    world = build_world(LATTICE, encode_state=True)
    np.savez(
        path,
        rewards=rewards,
        resolution=DEFAULTS.resolution * PAPER_TOLERANCE,
        good=rewards.max(axis=1, keepdims=True) - rewards <= PAPER_TOLERANCE,
        starts=held_out_starts(rewards.shape[1]),
        state=LATTICE.state,
        encoded=world.observations,
        destinations=world.destinations,
    )
    return path


def our_rate(rewards: np.ndarray, settings: AgentSettings) -> Figures:
    """The best of three, as for rejax."""
    tries = [ours(rewards, settings) for _ in range(3)]
    best = max(each["updates_per_s"] for each in tries)
    return {"updates_per_s": best, "compile_s": tries[0]["compile_s"]}


def rates(rewards: np.ndarray, table: Path) -> Figures:
    figures = {}
    for (name, sizes), seeds in itertools.product(SIZES.items(), (1, SEEDS)):
        settings = replace(DEFAULTS, **sizes)
        figures[f"{name}, {seeds}: jaxfoil"] = fresh(our_rate, rewards[:seeds], settings)
        peer = FOR_BUNDLED | {key: getattr(settings, key) for key in SHARED_SIZES}
        for vmapped in (False, True) if seeds > 1 else (False,):
            title = f"{name}, {seeds}: rejax{' vmapped' * vmapped}"
            figures[title] = rejax(table, "rate", peer, seeds=seeds, vmapped=vmapped)
    return figures


def successes(rewards: np.ndarray, table: Path, peers: Figures, cap_s: float) -> Figures:
    figures = {"jaxfoil": fresh(ours, rewards, DEFAULTS)}
    for name, settings in peers.items():
        figures[name] = rejax(table, "success", settings, seeds=SEEDS, cap_s=cap_s)
    return figures


def shown(title: str, figures: Figures) -> Figures:
    print(title)
    for name, each in figures.items():
        numbers = (
            f"{key} {x:,.{2 if x < 100 else 0}f}"
            for key, x in each.items()
            if not isinstance(x, str)
        )
        print(f"  {name:<36}{',  '.join(numbers)}", flush=True)
    return {title: figures}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="*", default=[50, 500, 5000], help="of sweeps")
    parser.add_argument("--cap", type=float, default=5, help="seconds for one seed of rejax")
    arguments = parser.parse_args()
    results = {"cores": os.process_cpu_count(), "jax": version("jax"), "cap_s": arguments.cap}
    results["rejax settings"] = SUCCESS_PEERS
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        results |= shown("Commands", commands(folder, arguments.sizes))
        tables = {
            "bundled": np.tile(bundled_rewards(0), (SEEDS, 1)),
            "two peaks": np.stack([two_peak_rewards(seed) for seed in range(SEEDS)]),
        }
        paths = {name: saved_for_rejax(x, folder / f"{name}.npz") for name, x in tables.items()}
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        results |= shown("Updates a second", rates(tables["bundled"], paths["bundled"]))
        for name, rewards in tables.items():
            figures = successes(rewards, paths[name], SUCCESS_PEERS[name], arguments.cap)
            results |= shown(f"{SEEDS} seeds to success, {name}", figures)
    record("sweep_speed", results)


if __name__ == "__main__":
    main()
