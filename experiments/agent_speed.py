"""Time until the greedy policy succeeds from 95 % of starts: jaxfoil and Stable-Baselines3's DQN.

    uv run --group peers python -m experiments.agent_speed

Every run has a fresh process on one core, and imports are not timed. jaxfoil is timed over its
whole search: compiling without a cache, training until it stops by itself, and all evaluation.
The peer is stopped at its first success, and its clock pauses while its policy is evaluated.
"""

import argparse
import os
import platform
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from importlib.metadata import version
from statistics import median
from typing import Any

import jax
import numpy as np

from experiments.agent_peer import PeerSettings, TableEnvironments, time_to_success
from experiments.recording import record
from experiments.rewards import bundled_rewards, two_peak_rewards
from jaxfoil.search.environment import policy_ends
from jaxfoil.search.reward import PAPER_TOLERANCE
from jaxfoil.search.run import search, success_rate
from tests.search.defaults import DEFAULTS
from tests.search.tables import LATTICE

type Run = dict[str, Any]

GOAL = 0.95

PEERS = {
    "SB3, one environment": PeerSettings(
        environments=1,
        steps_between_updates=4,
        updates=1,
        batch_size=256,
        hidden=(64, 64),
        learning_rate=6e-3,
        gamma=0.7,
        tau=0.2,
        exploration_steps=4000,
        check_every=256,
    ),
    "SB3, vectorised": PeerSettings(
        environments=128,
        steps_between_updates=1,
        updates=4,
        batch_size=256,
        hidden=(64, 64),
        learning_rate=6e-3,
        gamma=0.9,
        tau=0.2,
        exploration_steps=300,
        check_every=8,
    ),
    "SB3 with our departures": PeerSettings(
        environments=256,
        steps_between_updates=1,
        updates=4,
        batch_size=256,
        hidden=(64,),
        learning_rate=1e-2,
        gamma=0.9,
        tau=0.2,
        exploration_steps=100,
        check_every=8,
        departures=True,
    ),
}
PEERS["SB3 at its defaults"] = replace(PEERS["SB3, one environment"], tuned=False)


def time_jaxfoil(rewards: np.ndarray, seed: int) -> Run:
    jax.config.update("jax_enable_compilation_cache", False)
    jax.devices()  # starting the backend counts as an import

    def timed_search() -> Run:
        start = time.perf_counter()
        result = search(LATTICE, rewards, PAPER_TOLERANCE, DEFAULTS, seed)
        return {
            "seconds": time.perf_counter() - start,
            "reached": result.success_rate is not None and result.success_rate >= GOAL,
            "env_steps": result.env_steps,
            "updates": result.updates,
        }

    cold, again = timed_search(), timed_search()
    return cold | {"compile_s": cold["seconds"] - again["seconds"]}


def time_peer(rewards: np.ndarray, seed: int, peer: PeerSettings, cap_s: float) -> Run:
    environments = TableEnvironments(LATTICE, rewards, PAPER_TOLERANCE, DEFAULTS, peer, seed)

    def succeeds(policy: np.ndarray) -> bool:
        ends = np.asarray(jax.jit(policy_ends)(environments.destinations, policy))
        return success_rate(ends, rewards, PAPER_TOLERANCE) >= GOAL

    return time_to_success(environments, succeeds, seed, cap_s)


def summarize(runs: dict[str, list[Run]]) -> str:
    """Median times. One that rests on a run without success is only a lower bound, marked >."""

    def typical(some: list[Run]) -> tuple[float, bool]:
        seconds = median(run["seconds"] for run in some)
        return seconds, seconds == median(r["seconds"] if r["reached"] else np.inf for r in some)

    ours, ours_known = typical(runs["jaxfoil"])
    lines = []
    for name, some in runs.items():
        seconds, known = typical(some)
        bound = "" if known else ">"
        if name == "jaxfoil":
            note = f"of which {median(run['compile_s'] for run in some):.2f} s compiling"
        else:
            note = f"{bound}{seconds / ours:.1f}x jaxfoil's time" if ours_known else ""
        reached = f"{sum(run['reached'] for run in some)} of {len(some)} succeed"
        lines.append(f"  {name:<26}{reached:>16}{f'{bound}{seconds:.2f} s':>12}   {note}")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--cap", type=float, default=40, help="seconds for one run of the peer")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    results = {}
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as fresh:
        for title, rewards_of in {
            "bundled": bundled_rewards,
            "two peaks": two_peak_rewards,
        }.items():
            runs: dict[str, list[Run]] = {name: [] for name in ("jaxfoil", *PEERS)}
            for seed in range(arguments.seeds):
                rewards = rewards_of(seed)
                runs["jaxfoil"].append(fresh.submit(time_jaxfoil, rewards, seed).result())
                for name, peer in PEERS.items():
                    job = fresh.submit(time_peer, rewards, seed, peer, arguments.cap)
                    runs[name].append(job.result())
            print(f"{title}\n{summarize(runs)}", flush=True)
            results[title] = runs

    measured = {
        "machine": f"{platform.machine()}, one core",
        "versions": {name: version(name) for name in ("jax", "stable-baselines3", "torch")},
        "cap_s": arguments.cap,
        "settings": {"jaxfoil": asdict(DEFAULTS)} | {k: asdict(v) for k, v in PEERS.items()},
        "runs": results,
    }
    record("agent_speed", measured)


if __name__ == "__main__":
    main()
