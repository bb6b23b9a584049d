"""Search a table of rewards with the agent, and score its policy against the exact optimum."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from operator import itemgetter
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Float, Int

from jaxfoil.design.space import Lattice
from jaxfoil.search.ddqn import Trained, train
from jaxfoil.search.network import Parameters
from jaxfoil.search.problem import (
    World,
    blank_numbers,
    build_world,
    checked_starts,
    held_out_starts,
    numbers_of,
)
from jaxfoil.search.settings import AgentSettings
from jaxfoil.search.sizes import Shapes, lanes_for, run_bytes, shapes_of

type Rewards = Float[np.ndarray, " designs"]


class Status(StrEnum):
    OK = "ok"
    DIVERGED = "diverged"


@dataclass(frozen=True)
class CurvePoint:
    """Training's own check after one round. It uses no exact optimum and no held-out start."""

    env_steps: int
    loss: float
    end_reward: float  # where the greedy policy ends, averaged over starts
    settled_share: float  # of starts that end near the best reward met so far


@dataclass(frozen=True, kw_only=True)
class SearchResult:
    """After a divergence, everything that the agent would have given is None or empty."""

    status: Status
    exact: int  # the lattice row with the best reward; the first, if several tie
    env_steps: int
    updates: int
    device: str  # cpu or gpu, which round differently
    pick: int | None = None  # the lattice row where the greedy policy most often ends
    success_rate: float | None = None
    settled: bool = False  # by training's own check; if not, a larger budget may help
    curve: tuple[CurvePoint, ...] = ()
    parameters: Parameters | None = None  # of the Q-network, as NumPy arrays
    policy: Int[np.ndarray, " designs"] | None = None  # the greedy action at each design


class Task(NamedTuple):
    """What may differ between the runs of a batch."""

    rewards: Rewards
    tolerance: float  # how near the best reward counts as success
    settings: AgentSettings
    seed: int


def batch_shape(world: World, shapes: Shapes) -> tuple[int, int]:
    """The runs in a batch, and its bytes."""
    size = run_bytes(shapes, *world.observations.shape, world.destinations.shape[1])
    lanes = lanes_for(jax.default_backend(), size)
    return lanes, lanes * size


class Trainer:
    """The program for all runs of one shape, compiled for one device."""

    def __init__(self, world: World, shapes: Shapes, device: jax.Device) -> None:
        self.world, self.shapes = jax.device_put(world, device), shapes
        self.lanes, _ = batch_shape(world, shapes)
        numbers = blank_numbers(len(world.checked), self.lanes)
        self.program = train.lower(self.world, shapes, numbers).compile()

    def search(self, tasks: Sequence[Task]) -> list[SearchResult]:
        """At most `lanes` tasks. A run's result does not depend on the others."""
        for task in tasks:
            if task.rewards.shape != self.world.checked.shape:
                designs = len(self.world.checked)
                raise ValueError(f"Expected a reward for each of {designs} designs.")
            if not np.isfinite(task.rewards).all():
                raise ValueError("Rewards must be finite; leave failed designs out of the lattice.")
        numbers = [numbers_of(*task) for task in tasks]
        padded = numbers + numbers[:1] * (self.lanes - len(tasks))
        trained = jax.device_get(self.program(self.world, jax.tree.map(_stack, *padded)))
        return [
            score(jax.tree.map(itemgetter(lane), trained), *task[:3])
            for lane, task in enumerate(tasks)
        ]


def _stack(*leaves: np.ndarray) -> np.ndarray:
    return np.stack(leaves)


def search(
    lattice: Lattice, rewards: Rewards, tolerance: float, settings: AgentSettings, seed: int
) -> SearchResult:
    """Train one agent on a reward for each design."""
    world = build_world(lattice, settings.encode_state)
    trainer = Trainer(world, shapes_of(settings), jax.local_devices()[0])
    return trainer.search([Task(rewards, tolerance, settings, seed)])[0]


def success_rate(ends: Int[np.ndarray, " designs"], rewards: Rewards, tolerance: float) -> float:
    """The share of held-out starts from which a policy ends within `tolerance` of the best."""
    regret = rewards.max() - rewards[ends[held_out_starts(len(rewards))]]
    return float(np.mean(regret <= tolerance))


def score(
    trained: Trained, rewards: Rewards, tolerance: float, settings: AgentSettings
) -> SearchResult:
    """Turn one run's arrays into its result."""
    rounds = int(trained.rounds)
    steps_per_round = settings.round_steps * settings.environments
    bare = SearchResult(
        status=Status.DIVERGED,
        device=jax.default_backend(),
        exact=int(rewards.argmax()),
        env_steps=rounds * steps_per_round,
        updates=rounds * settings.round_steps * settings.updates_per_step,
    )
    if trained.diverged:
        return bare
    ends = np.asarray(trained.ends)
    checks = np.column_stack(trained.curve)[:rounds].tolist()
    return replace(
        bare,
        status=Status.OK,
        pick=int(np.bincount(ends[checked_starts(len(ends))]).argmax()),
        success_rate=success_rate(ends, rewards, tolerance),
        settled=bool(trained.settled),
        curve=tuple(CurvePoint(done * steps_per_round, *row) for done, row in enumerate(checks, 1)),
        parameters=trained.parameters,
        policy=np.asarray(trained.policy),
    )
