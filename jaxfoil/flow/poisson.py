"""The pressure equation, solved directly.

A conformal map leaves the Laplacian separable, so one eigenbasis along each grid direction
diagonalises it, and a solve is four small matrix products.
"""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import device_put
from jaxtyping import Array, Float


class Laplacian(NamedTuple):
    # Face length over the distance between the centres beside it (or to the boundary).
    outward: Float[Array, "rings+1 spokes"]
    around: Float[Array, "rings spokes"]
    ring_modes: Float[Array, "rings rings"]
    spoke_modes: Float[Array, "spokes spokes"]
    inverse_eigenvalues: Float[Array, "rings spokes"]


def diagonalise(
    ring_step: Float[np.ndarray, " rings"], spoke_step: Float[np.ndarray, " spokes"]
) -> Laplacian:
    """From the cells' widths in log radius and in angle; no flux through the wall or the rim."""
    ring_gap = np.convolve(ring_step, [0.5, 0.5])
    spoke_gap = (spoke_step + np.roll(spoke_step, 1)) / 2
    rings, spokes = np.eye(len(ring_step)), np.eye(len(spoke_step))
    ring_values, ring_modes = _modes(np.diff(rings, axis=0), ring_gap[1:-1], ring_step)
    spoke_values, spoke_modes = _modes(spokes - np.roll(spokes, 1, axis=0), spoke_gap, spoke_step)
    eigenvalues = -(ring_values[:, None] + spoke_values)
    eigenvalues[0, 0] = np.inf  # the pressure's level is arbitrary
    return Laplacian(
        outward=device_put(spoke_step / ring_gap[:, None]),
        around=device_put(ring_step[:, None] / spoke_gap),
        ring_modes=device_put(ring_modes),
        spoke_modes=device_put(spoke_modes),
        inverse_eigenvalues=device_put(1 / eigenvalues),
    )


def _modes(
    difference: np.ndarray, gap: np.ndarray, width: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Eigenpairs of the one-dimensional operator, orthonormal under the cell widths."""
    scaled = difference / np.sqrt(gap[:, None] * width)
    values, vectors = np.linalg.eigh(scaled.T @ scaled)
    return values, vectors / np.sqrt(width)[:, None]


def solve_poisson(
    laplacian: Laplacian, divergence: Float[Array, "rings spokes"]
) -> Float[Array, "rings spokes"]:
    # A GPU would otherwise round the products' inputs to 10 bits.
    def product(*matrices: Array) -> Array:
        return jnp.linalg.multi_dot(matrices, precision="highest")

    rings, spokes = laplacian.ring_modes, laplacian.spoke_modes
    spectrum = product(rings.T, divergence, spokes) * laplacian.inverse_eigenvalues
    return product(rings, spectrum, spokes.T)
