"""One implicit step of a convected, diffusing field: BDF2 in delta form.

The residual is third-order upwind. The matrix is first-order upwind, factored into one
tridiagonal sweep in each direction. It acts only on the correction to an extrapolated guess,
which is small, so one pass is enough.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxfoil.flow.grid import Grid
from jaxfoil.flow.stencils import (
    Cells,
    Faces,
    divergence,
    face_means,
    next_spoke,
    pad_rings,
    stored,
    with_boundaries,
)
from jaxfoil.flow.tridiagonal import sweep_around, sweep_outward

HALF_EXTRAPOLATION_COURANT = 3.0


class Equation(NamedTuple):
    """inertia * (1.5 q - 2 q_now + 0.5 q_before) + convection - diffusion = source - sink * q."""

    inertia: Cells  # volume over the time step
    flux: Faces  # volume flux relative to the grid
    conductance: Faces
    wall_value: Float[Array, "fields spokes"]
    source: Cells
    sink: Cells


def conductance(grid: Grid, diffusivity: Cells, at_wall: Array) -> Faces:
    """Diffusive flux through each face for a unit jump across it."""
    outward, around = face_means(diffusivity, diffusivity)
    return Faces(
        grid.laplacian.outward * with_boundaries(outward, at_wall, 0),
        grid.laplacian.around * around,
    )


def advance_field(equation: Equation, now: Cells, before: Cells) -> tuple[Cells, Cells]:
    """The field one step on, and the matrix's diagonal."""
    equation = stored(equation)
    flux, diffusion = equation.flux, equation.conductance
    inner = jnp.maximum(flux.outward[:-1], 0) + diffusion.outward[:-1]
    outer = jnp.maximum(-flux.outward[1:], 0) + diffusion.outward[1:]
    behind = jnp.maximum(flux.around, 0) + diffusion.around
    ahead = next_spoke(jnp.maximum(-flux.around, 0) + diffusion.around)
    local = 1.5 * equation.inertia + equation.sink
    inner, outer, behind, ahead, local = stored((inner, outer, behind, ahead, local))

    # Where the flow crosses many cells in a step, extrapolation would feed the sweeps' error back.
    courant = (behind + ahead) / equation.inertia
    guess = stored(now + (now - before) / (1 + (courant / HALF_EXTRAPOLATION_COURANT) ** 2))
    residual = stored(
        equation.source
        - equation.sink * guess
        - equation.inertia * (1.5 * guess - 2 * now + 0.5 * before)
        - divergence(stored(_face_transport(equation, guess)))
    )
    swept = sweep_around(behind, local + behind + ahead, ahead, residual)
    correction = sweep_outward(inner, local + inner + outer, outer, local * swept)
    return stored((guess + correction, local + inner + outer + behind + ahead))


def _face_transport(equation: Equation, field: Cells) -> Faces:
    flux, diffusion = equation.flux, equation.conductance
    rings, spokes = field.shape[-2:]
    padded = pad_rings(field, 2)
    wrapped = stored(jnp.concatenate([field[..., -2:], field, field[..., :1]], axis=-1))
    outward = [padded[:, k : k + rings + 1] for k in range(4)]
    around = [wrapped[..., k : k + spokes] for k in range(4)]
    inside = with_boundaries(outward[1], equation.wall_value[:, None], outward[1])
    return Faces(
        _upwind(flux.outward, *outward) - diffusion.outward * (outward[2] - inside),
        _upwind(flux.around, *around) - diffusion.around * (around[2] - around[1]),
    )


def _upwind(flux: Array, a: Array, b: Array, c: Array, d: Array) -> Array:
    """Flux times the third-order upwind value on the face between b and c."""
    return (flux * (7 * (b + c) - (a + d)) + abs(flux) * (d - a + 3 * (b - c))) / 12
