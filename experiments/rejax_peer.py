# /// script
# requires-python = "==3.14.*"
# dependencies = ["rejax==0.1.3"]
# ///
"""rejax's Double DQN on a table of rewards. `sweep_speed` runs this, and reads its JSON.

It has its own environment, because gymnax needs an older JAX than jaxfoil does, and dm-tree has
no wheel for Python 3.15.
"""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from operator import itemgetter
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from gymnax.environments import spaces
from rejax import DQN
from rejax.networks import DiscreteQNetwork, EpsilonGreedyPolicy

type Arrays = dict[str, np.ndarray]

GOAL = 0.95


@dataclass(frozen=True, kw_only=True)
class Settings:
    environments: int
    updates_per_step: int
    replay_size: int
    batch_size: int
    hidden: list[int]
    learning_rate: float
    gamma: float
    tau: float
    episode_steps: int
    exploration_steps: int
    check_steps: int
    encode_state: bool  # lent by jaxfoil, as is the next
    sharpen_reward: bool


class TableEnvironment:
    """jaxfoil's moves, behind gymnax's interface. The state says which table gives the rewards."""

    default_params = None

    def __init__(self, table: Arrays, settings: Settings) -> None:
        regret = table["rewards"].max(axis=1, keepdims=True) - table["rewards"]
        if settings.sharpen_reward:  # around the true best, which jaxfoil has to find
            rewards = table["resolution"] / (table["resolution"] + regret)
        else:
            rewards = -regret / regret.std(axis=1, keepdims=True)
        self.rewards = jnp.asarray((1 - settings.gamma) * rewards, jnp.float32)
        self.states = jnp.asarray(table["encoded" if settings.encode_state else "state"])
        self.destinations = jnp.asarray(table["destinations"])
        self.episode_steps = settings.episode_steps

    def __deepcopy__(self, _: Any) -> TableEnvironment:
        return self

    def observation_space(self, _: None) -> spaces.Box:
        return spaces.Box(0, 1, self.states.shape[1:])

    def action_space(self, _: None) -> spaces.Discrete:
        return spaces.Discrete(self.destinations.shape[1])

    def reset(self, key: jax.Array, _: None) -> tuple:
        draw = jax.random.bits(key) >> 1
        row, age = (jnp.int32(draw) % limit for limit in (len(self.states), self.episode_steps))
        return self.states[row], (row, age, jnp.int32(0))

    def step(self, key: jax.Array, state: tuple, action: jax.Array, _: None) -> tuple:
        reached, age = self.destinations[state[0], action], (state[1] + 1) % self.episode_steps
        row = jnp.where(age == 0, self.reset(key, None)[1][0], reached)
        return self.states[row], (row, age, state[2]), self.rewards[state[2], reached], age == 0, {}


def build(table: Arrays, settings: Settings) -> DQN:
    environment = TableEnvironment(table, settings)
    steps = settings.check_steps * settings.environments
    algorithm = DQN.create(
        env=environment,
        num_envs=settings.environments,
        num_epochs=settings.updates_per_step,
        buffer_size=settings.replay_size,
        fill_buffer=settings.batch_size - 1,
        batch_size=settings.batch_size,
        learning_rate=settings.learning_rate,
        gamma=settings.gamma,
        polyak=1 - settings.tau,
        eps_start=0.9,
        eps_end=0.1,
        exploration_fraction=settings.exploration_steps / settings.check_steps,
        total_timesteps=steps,
        eval_freq=steps,
        skip_initial_evaluation=True,
    )
    network = EpsilonGreedyPolicy(DiscreteQNetwork)(
        hidden_layer_sizes=tuple(settings.hidden),
        activation=nn.relu,
        action_dim=table["destinations"].shape[1],
    )
    return algorithm.replace(agent=network, eval_callback=lambda *_: None)


def timed(function: Callable, *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return jax.block_until_ready(function(*arguments)), time.perf_counter() - start


def compiled(algorithm: DQN, seeds: int, vmapped: bool) -> tuple[Callable, list, float]:
    """A stretch of training, the states to call it on, and the time that both took to make."""

    def make() -> tuple[Callable, list]:
        keys = jax.random.split(jax.random.PRNGKey(1), seeds)
        states = jax.device_get(jax.jit(jax.vmap(algorithm.init_state))(keys))
        states = (
            [states] if vmapped else [jax.tree.map(itemgetter(n), states) for n in range(seeds)]
        )

        def go_on(state: Any) -> Any:
            return algorithm.train(train_state=state)[0]

        return jax.jit(jax.vmap(go_on) if vmapped else go_on).lower(states[0]).compile(), states

    (train, states), seconds = timed(make)
    return train, states, seconds


def rate(table: Arrays, settings: Settings, seeds: int, vmapped: bool) -> dict[str, float]:
    train, states, compile_s = compiled(build(table, settings), seeds, vmapped)
    states = [train(state) for state in states]  # the first stretch also fills the buffer
    seconds = min(timed(lambda: [train(state) for state in states])[1] for _ in range(3))
    updates = seeds * settings.check_steps * settings.updates_per_step
    return {"updates_per_s": updates / seconds, "compile_s": compile_s}


def success(table: Arrays, settings: Settings, seeds: int, cap_s: float) -> dict[str, Any]:
    """Each seed has its own table, and stops at its first success. Judging is not timed."""
    algorithm = build(table, settings)
    train, states, compile_s = compiled(algorithm, seeds, vmapped=False)

    @jax.jit
    def succeeds(parameters: Any, good: np.ndarray) -> jax.Array:
        policy = algorithm.agent.apply(parameters, algorithm.env.states).argmax(axis=1)
        ends = algorithm.env.destinations[jnp.arange(len(policy)), policy]
        ends = jax.lax.fori_loop(0, len(policy).bit_length(), lambda _, to: to[to], ends)
        return good[ends[table["starts"]]].mean() >= GOAL

    total, reached = 0.0, 0
    for seed, state in enumerate(states):
        row, age, which = state.env_state
        state = state.replace(env_state=(row, age, which + seed))
        spent, done = 0.0, False
        while not done and spent < cap_s:
            state, seconds = timed(train, state)
            spent, done = spent + seconds, bool(succeeds(state.q_ts.params, table["good"][seed]))
        total, reached = total + spent, reached + done
    return {"reached": reached, "training_s": total, "compile_s": compile_s}


if __name__ == "__main__":
    jax.devices()  # starting the backend counts as an import
    path, measure, given, options = sys.argv[1:]
    job = partial({"rate": rate, "success": success}[measure], dict(np.load(path)))
    measured = job(Settings(**json.loads(given)), **json.loads(options))
    print(json.dumps(measured | {"jax": version("jax"), "rejax": version("rejax")}))
