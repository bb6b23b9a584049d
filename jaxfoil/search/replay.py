"""Experience replay: a ring of the latest steps of all environments."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Int

from jaxfoil.search.environment import Transition

type Replay = Transition  # each field is [slots, environments]


def empty_replay(size: int, environments: int) -> Replay:
    """Room for at least `size` transitions."""
    rows = jnp.zeros((-(-size // environments), environments), jnp.int32)
    return Transition(rows, rows, rows.astype(jnp.float32), rows)


def add(replay: Replay, steps_done: Int[Array, ""], latest: Transition) -> Replay:
    """Store one step of every environment in place of the oldest."""
    slot = steps_done % len(replay.row)
    return jax.tree.map(lambda old, new: old.at[slot].set(new), replay, latest)


def sample(replay: Replay, steps_done: Int[Array, ""], draws: Int[Array, "..."]) -> Transition:
    """One stored transition for each random non-negative integer in `draws`."""
    slots, environments = replay.row.shape
    places = draws % (jnp.minimum(steps_done, slots) * environments)
    return jax.tree.map(lambda field: field.ravel()[places], replay)
