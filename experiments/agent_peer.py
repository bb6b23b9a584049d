"""Stable-Baselines3's DQN on jaxfoil's environment, for `agent_speed`."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecEnv

from jaxfoil.design.space import Lattice
from jaxfoil.search.actions import build_actions
from jaxfoil.search.learner import sharpened
from jaxfoil.search.network import encoded_states
from jaxfoil.search.settings import AgentSettings


@dataclass(frozen=True, kw_only=True)
class PeerSettings:
    environments: int
    steps_between_updates: int  # a step moves every environment
    updates: int  # each time
    batch_size: int
    hidden: tuple[int, ...]
    learning_rate: float
    gamma: float
    tau: float  # for each update
    exploration_steps: int
    check_every: int  # steps
    tuned: bool = True  # if not, the learning settings are the library's own
    departures: bool = False  # lend it our encoded state, sharpened reward and restarts


class TableEnvironments(VecEnv):
    """All environments in a few array operations, which is far quicker than a `DummyVecEnv`."""

    def __init__(
        self,
        lattice: Lattice,
        rewards: np.ndarray,
        tolerance: float,
        ours: AgentSettings,
        peer: PeerSettings,
        seed: int,
    ) -> None:
        self.observations = encoded_states(lattice) if peer.departures else lattice.state
        self.destinations = build_actions(lattice).destinations
        self.rewards, self.ours, self.peer = rewards, ours, peer
        self.standardized = (rewards - rewards.mean()) / rewards.std()
        self.resolution = ours.resolution * tolerance
        self.random = np.random.default_rng(seed)
        states = gymnasium.spaces.Box(0, 1, self.observations.shape[1:], np.float32)
        actions = gymnasium.spaces.Discrete(self.destinations.shape[1])
        super().__init__(peer.environments, states, actions)

    def reset(self) -> np.ndarray:
        self.rows = self.random.integers(len(self.rewards), size=self.num_envs)
        self.ages = np.arange(self.num_envs) % self.ours.episode_steps
        self.best_row = self.rows[0]
        return self.observations[self.rows]

    def step_async(self, actions: np.ndarray) -> None:
        self.rows = self.destinations[self.rows, actions]

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        self.ages = (self.ages + 1) % self.ours.episode_steps
        truncated = self.ages == 0
        restarts = self.random.integers(len(self.rewards), size=truncated.sum())
        if self.peer.departures:
            met = np.append(self.best_row, self.rows)
            self.best_row = met[self.rewards[met].argmax()]
            earned = sharpened(
                self.rewards[self.rows], self.rewards[self.best_row], self.resolution
            )
            earned *= 1 - self.peer.gamma
            restarts[self.random.random(len(restarts)) < self.ours.restart_share] = self.best_row
        else:
            earned = self.standardized[self.rows]
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for index in np.flatnonzero(truncated):
            last = self.observations[self.rows[index]]
            infos[index] = {"TimeLimit.truncated": True, "terminal_observation": last}
        self.rows[truncated] = restarts
        return self.observations[self.rows], earned, truncated, infos

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name, None)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: Any, **keywords: Any) -> list[Any]:
        raise AttributeError(f"There are no separate environments to call {method_name} on.")

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        """Nothing is open."""


class Stopwatch(BaseCallback):
    """Stops training at the first success or at the cap. The clock pauses while it judges."""

    def __init__(self, succeeds: Callable[[DQN], bool], check_every: int, cap_s: float) -> None:
        super().__init__()
        self.succeeds, self.check_every, self.cap_s = succeeds, check_every, cap_s
        self.seconds, self.reached, self.resumed = 0.0, False, time.perf_counter()

    def _on_step(self) -> bool:
        if self.n_calls % self.check_every == 0:
            self.seconds += time.perf_counter() - self.resumed
            self.reached = self.succeeds(self.model)
            self.resumed = time.perf_counter()
        return not self.reached and self.seconds < self.cap_s


def time_to_success(
    environments: TableEnvironments,
    policy_succeeds: Callable[[np.ndarray], bool],
    seed: int,
    cap_s: float,
) -> dict[str, Any]:
    """Train until the greedy policy, an action for each design, first succeeds."""
    settings, ours = environments.peer, environments.ours
    torch.set_num_threads(1)  # the benchmark runs on one core
    # The first optimiser of a process imports much of PyTorch, and imports are not timed.
    torch.optim.Adam([torch.zeros(1, requires_grad=True)])

    def succeeds(model: DQN) -> bool:
        return policy_succeeds(
            model.policy.predict(environments.observations, deterministic=True)[0]
        )

    stopwatch = Stopwatch(succeeds, settings.check_every, cap_s)
    endless = 10**9
    tuned = {
        "learning_rate": settings.learning_rate,
        "buffer_size": ours.replay_size,
        "learning_starts": settings.batch_size,
        "batch_size": settings.batch_size,
        "tau": 1 - (1 - settings.tau) ** settings.updates,  # it blends once for all of them
        "gamma": settings.gamma,
        "train_freq": settings.steps_between_updates,
        "gradient_steps": settings.updates,
        "target_update_interval": settings.environments * settings.steps_between_updates,
        "exploration_initial_eps": ours.epsilon_start,
        "exploration_final_eps": ours.epsilon_end,
        "policy_kwargs": {"net_arch": list(settings.hidden), "optimizer_kwargs": {"fused": True}},
    }
    model = DQN(
        "MlpPolicy",
        environments,
        exploration_fraction=settings.exploration_steps * settings.environments / endless,
        seed=seed,
        device="cpu",
        **(tuned if settings.tuned else {}),
    )
    model.learn(endless, callback=stopwatch, log_interval=None)
    return {
        "seconds": stopwatch.seconds,
        "reached": stopwatch.reached,
        "env_steps": model.num_timesteps,
        "updates": model._n_updates,
    }
