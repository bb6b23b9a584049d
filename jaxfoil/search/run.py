"""Search a table of rewards with the agent, and score its policy against the exact optimum."""

from dataclasses import dataclass, replace
from enum import StrEnum

import jax
import numpy as np
from jaxtyping import Float, Int

from jaxfoil.design.space import Lattice
from jaxfoil.search.ddqn import Trained, train
from jaxfoil.search.network import Parameters
from jaxfoil.search.problem import (
    build_world,
    checked_starts,
    held_out_starts,
    numbers_of,
    shapes_of,
)
from jaxfoil.search.settings import AgentSettings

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
    pick: int | None = None  # the lattice row where the greedy policy most often ends
    success_rate: float | None = None
    settled: bool = False  # by training's own check; if not, a larger budget may help
    curve: tuple[CurvePoint, ...] = ()
    parameters: Parameters | None = None  # of the Q-network, as NumPy arrays


def search(
    lattice: Lattice, rewards: Rewards, tolerance: float, settings: AgentSettings, seed: int
) -> SearchResult:
    """Train an agent on a reward for each design, and judge it with the given `tolerance`."""
    if rewards.shape != (len(lattice.levels),) or not rewards.size:
        raise ValueError(
            f"Expected a reward for each of {len(lattice.levels)} designs: {rewards.shape}."
        )
    if not np.isfinite(rewards).all():
        raise ValueError("Rewards must be finite; leave failed designs out of the lattice.")
    numbers = numbers_of(rewards, tolerance, settings, seed)
    trained = train(build_world(lattice, settings), shapes_of(settings), numbers)
    return score(trained, rewards, tolerance, settings)


def success_rate(ends: Int[np.ndarray, " designs"], rewards: Rewards, tolerance: float) -> float:
    """The share of held-out starts from which a policy ends within `tolerance` of the best."""
    regret = rewards.max() - rewards[ends[held_out_starts(len(rewards))]]
    return float(np.mean(regret <= tolerance))


def score(
    trained: Trained, rewards: Rewards, tolerance: float, settings: AgentSettings
) -> SearchResult:
    """Turn one run's arrays, alone or sliced from a batch, into its result."""
    trained = jax.device_get(trained)
    rounds = int(trained.rounds)
    steps_per_round = settings.round_steps * settings.environments
    bare = SearchResult(
        status=Status.DIVERGED,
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
    )
