"""Tridiagonal sweeps along the grid's two directions, vectorised across the other one.

Each solves diagonal[k] x[k] - lower[k] x[k-1] - upper[k] x[k+1] = right[k].
"""

import jax
import jax.numpy as jnp
from jaxtyping import Array

from jaxfoil.flow.stencils import Cells

type Pair = tuple[Array, Array]


def sweep_outward(lower: Cells, diagonal: Cells, upper: Cells, right: Cells) -> Cells:
    return _thomas(lower, diagonal, upper, right.swapaxes(0, 1)).swapaxes(0, 1)


def sweep_around(lower: Cells, diagonal: Cells, upper: Cells, right: Cells) -> Cells:
    """The ring is cut at mid-chord, above and below, where cells are long and weakly coupled."""
    rings, spokes = diagonal.shape

    def halves(values: Array) -> Array:
        return jnp.moveaxis(values.reshape(*values.shape[:-2], 2 * rings, spokes // 2), -1, 0)

    solution = _thomas(halves(lower), halves(diagonal), halves(upper), halves(right))
    return jnp.moveaxis(solution, 0, -1).reshape(right.shape)


def _thomas(lower: Array, diagonal: Array, upper: Array, right: Array) -> Array:
    def eliminate(above: Pair, row: tuple[Array, ...]) -> tuple[Pair, Pair]:
        (gain, offset), (low, middle, up, value) = above, row
        pivot = 1 / (middle - low * gain)
        reduced = up * pivot, (value + low * offset) * pivot
        return reduced, reduced

    def substitute(below: Array, reduced: Pair) -> Pair:
        gain, offset = reduced
        value = offset + gain * below
        return value, value

    start = jnp.zeros_like(diagonal[0]), jnp.zeros_like(right[0])
    _, rows = jax.lax.scan(eliminate, start, (lower, diagonal, upper, right))
    return jax.lax.scan(substitute, start[1], rows, reverse=True)[1]
