"""Differences and averages between the cells and faces of the O-grid."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float

type Cells = Float[Array, "... rings spokes"]


class Faces(NamedTuple):
    """A value on every face. `outward` has one more ring: the wall first, the rim last."""

    outward: Float[Array, "... rings+1 spokes"]
    around: Float[Array, "... rings spokes"]


def stored[T](arrays: T) -> T:
    """Compute the arrays once, here.

    XLA otherwise fuses their formulas into each shifted or transposed use, and on a CPU such a
    loop is not vectorised: a step takes twice as long.
    """
    return jax.lax.optimization_barrier(arrays)


def previous_spoke(values: Cells) -> Cells:
    return jnp.roll(values, 1, axis=-1)


def next_spoke(values: Cells) -> Cells:
    return jnp.roll(values, -1, axis=-1)


def pad_rings(values: Cells, count: int = 1) -> Cells:
    """Repeat the first and the last ring."""
    first, last = values[..., :1, :], values[..., -1:, :]
    return stored(jnp.concatenate([first] * count + [values] + [last] * count, axis=-2))


def face_means(outward: Cells, around: Cells) -> Faces:
    padded = pad_rings(outward)
    return Faces(
        (padded[..., 1:, :] + padded[..., :-1, :]) / 2, (around + previous_spoke(around)) / 2
    )


def face_jumps(values: Cells) -> Faces:
    """Differences across faces; zero on the wall and the rim."""
    return Faces(jnp.diff(pad_rings(values), axis=-2), values - previous_spoke(values))


def cell_jumps(values: Cells) -> tuple[Cells, Cells]:
    """Central differences across a cell, outwards and around; one-sided at the wall and rim."""
    jumps = pad_rings(jnp.diff(values, axis=-2))
    outward = (jumps[..., 1:, :] + jumps[..., :-1, :]) / 2
    return outward, (next_spoke(values) - previous_spoke(values)) / 2


def with_boundaries(outward: Array, wall: ArrayLike, rim: ArrayLike) -> Array:
    """Replace the values on the wall's faces and on the rim's."""
    ring = jnp.arange(outward.shape[-2])[:, None]
    return jnp.where(ring == 0, wall, jnp.where(ring == ring.size - 1, rim, outward))


def divergence(flux: Faces) -> Cells:
    """What leaves each cell."""
    return jnp.diff(flux.outward, axis=-2) + next_spoke(flux.around) - flux.around
