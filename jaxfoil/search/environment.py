"""The environment: a walk over the lattice in which moves and rewards are table look-ups."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int


class Walker(NamedTuple):
    row: Int[Array, "..."]  # the current design
    age: Int[Array, "..."]  # steps taken in this episode


class Transition(NamedTuple):
    """No design is terminal and a time limit only truncates, so there is no `done` flag."""

    row: Int[Array, "..."]
    action: Int[Array, "..."]
    reward: Float[Array, "..."]
    next_row: Int[Array, "..."]  # where the action led, never the next episode's start


def step(
    destinations: Int[Array, "designs actions"],
    rewards: Float[Array, " designs"],
    episode_steps: int,
    walker: Walker,
    action: Int[Array, ""],
    restart_row: Int[Array, ""],
) -> tuple[Walker, Transition]:
    """Take one action and earn the reward of the design that it leads to."""
    next_row = destinations[walker.row, action]
    age = (walker.age + 1) % episode_steps
    moved = Walker(jnp.where(age == 0, restart_row, next_row), age)
    return moved, Transition(walker.row, action, rewards[next_row], next_row)


def policy_ends(
    destinations: Int[Array, "designs actions"], policy: Int[Array, " designs"]
) -> Int[Array, " designs"]:
    """Where a policy ends from each design, after at least as many steps as there are designs."""
    count = len(destinations)
    one_step = destinations[jnp.arange(count), policy]
    # Composing the map with itself doubles the number of steps.
    return jax.lax.fori_loop(0, count.bit_length(), lambda _, ends: ends[ends], one_step)
