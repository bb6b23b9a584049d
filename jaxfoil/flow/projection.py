"""Making the velocity free of divergence."""

import jax
import jax.numpy as jnp

from jaxfoil.flow.frame import Frame, dot
from jaxfoil.flow.poisson import solve_poisson
from jaxfoil.flow.stencils import (
    Cells,
    Faces,
    cell_jumps,
    divergence,
    face_jumps,
    face_means,
    stored,
    with_boundaries,
)


def project(
    frame: Frame, velocity: Cells, pressure: Cells, response: Cells
) -> tuple[Cells, Faces, Cells]:
    """The corrected velocity, its flux through the moving faces, and the potential removed.

    `response` is the velocity that a unit pressure gradient causes in each cell.
    """
    laplacian = frame.grid.laplacian
    geometry = Faces(laplacian.outward, laplacian.around)
    # Fluxes are averaged, not velocities: they stay smooth around a thin nose. The stream is
    # taken out first and its exact flux put back, so that it causes no error far away.
    disturbance = velocity[0] - frame.drive.stream, velocity[1]  # apart, they vectorise
    mean = face_means(*stored((dot(disturbance, frame.outward), dot(disturbance, frame.around))))
    # Rhie and Chow's term, which keeps neighbouring cells' pressures coupled.
    coupled = jax.tree.map(
        lambda flux, unit, gain, wide, narrow: flux + unit * gain * (wide - narrow),
        mean,
        geometry,
        face_means(response, response),
        face_means(*stored(cell_jumps(pressure))),
        face_jumps(pressure),
    )
    stream = frame.stream_flux()
    flux = stored(Faces(with_boundaries(coupled.outward, -stream.outward, 0), coupled.around))
    potential = solve_poisson(laplacian, divergence(flux))
    removed = jax.tree.map(jnp.multiply, geometry, face_jumps(potential))
    flux = jax.tree.map(lambda a, b, c: a - b + c, flux, removed, stream)
    return velocity - frame.gradient(potential), flux, potential
