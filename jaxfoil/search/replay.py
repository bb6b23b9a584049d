"""Experience replay: a ring of the latest steps of all environments."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Int

from jaxfoil.search.environment import Transition


class Replay(NamedTuple):
    transitions: Transition  # each field is [slots, environments]
    steps: Int[Array, ""]  # added so far, overwritten ones included


def empty_replay(size: int, environments: int) -> Replay:
    """Room for at least `size` transitions."""
    rows = jnp.zeros((-(-size // environments), environments), jnp.int32)
    return Replay(Transition(rows, rows, rows.astype(jnp.float32), rows), jnp.int32(0))


def add(replay: Replay, latest: Transition) -> Replay:
    """Store one step of every environment in place of the oldest."""
    slot = replay.steps % len(replay.transitions.row)
    stored = jax.tree.map(lambda old, new: old.at[slot].set(new), replay.transitions, latest)
    return Replay(stored, replay.steps + 1)


def sample(replay: Replay, draws: Int[Array, "..."]) -> Transition:
    """One stored transition for each random non-negative integer in `draws`."""
    slots, environments = replay.transitions.row.shape
    places = draws % (jnp.minimum(replay.steps, slots) * environments)
    return jax.tree.map(lambda field: field.ravel()[places], replay.transitions)
