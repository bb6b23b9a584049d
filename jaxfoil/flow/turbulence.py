"""The Spalart-Allmaras model (without the trip and ft2 terms) and Spalding's wall law."""

import jax.numpy as jnp
from jaxtyping import Array

from jaxfoil.flow.frame import Frame, Scalar, cross, dot
from jaxfoil.flow.stencils import Cells, Faces
from jaxfoil.flow.transport import Equation, advance_field, conductance

KAPPA, SIGMA = 0.41, 2 / 3
CB1, CB2, CV1, CW2, CW3 = 0.1355, 0.622, 7.1, 0.3, 2.0
CW1 = CB1 / KAPPA**2 + (1 + CB2) / SIGMA
FREE_STREAM_RATIO = 3.0  # working viscosity over molecular: boundary layers start turbulent
LOG_LAW_INTERCEPT = 5.0


def advance_turbulence(
    frame: Frame,
    viscosity: Scalar,
    inertia: Cells,
    penalty: Cells,
    flux: Faces,
    velocity: Cells,
    now: Cells,
    before: Cells,
) -> tuple[Cells, Array]:
    """The working viscosity one step on, and the viscosity that gives the wall's shear."""
    grid, working = frame.grid, now[0]
    slip = abs(cross(frame.slip(velocity), frame.wall_area)) / frame.wall_length
    first_distance = frame.wall_length / grid.laplacian.outward[0]
    shear_ratio, gradient_ratio = wall_law(slip * first_distance / viscosity)

    # A difference across the first cell would miss the profile's bend; the wall law knows it.
    at_wall = jnp.arange(len(working))[:, None] == 0
    vorticity = jnp.where(
        at_wall, gradient_ratio * slip / first_distance, abs(frame.curl(velocity))
    )
    growth, decay = _growth_and_decay(working, viscosity, vorticity, grid.wall_distance)
    gradient = frame.gradient(working)
    equation = Equation(
        inertia=inertia,
        flux=flux,
        conductance=conductance(
            grid, (viscosity + working) / SIGMA, (viscosity + working[0] / 2) / SIGMA
        ),
        wall_value=jnp.zeros_like(now[:, 0]),
        # Destruction is quadratic, so it is linearised about the present value.
        source=grid.volume * ((growth + decay) * working + CB2 / SIGMA * dot(gradient, gradient))
        + penalty * FREE_STREAM_RATIO * viscosity,
        sink=penalty + 2 * decay * grid.volume,
    )
    return jnp.maximum(advance_field(equation, now, before)[0], 0), viscosity * shear_ratio


def eddy_viscosity(working: Array, viscosity: Array) -> Array:
    return working * _near_wall_damping(working / viscosity)


def _near_wall_damping(ratio: Array) -> Array:
    return ratio**3 / (ratio**3 + CV1**3)


def _growth_and_decay(
    working: Array, viscosity: Array, vorticity: Array, distance: Array
) -> tuple[Array, Array]:
    """Rates of production and destruction, each to be multiplied by the working viscosity."""
    ratio = working / viscosity
    mixing_rate = working / (KAPPA * distance) ** 2
    correction = 1 - ratio / (1 + ratio * _near_wall_damping(ratio))
    strain = jnp.maximum(vorticity + correction * mixing_rate, 0.3 * vorticity + 1e-10)
    r = jnp.minimum(mixing_rate / strain, 2)  # the wall function is flat beyond 2
    g = r + CW2 * (r**6 - r)
    wall_function = g * jnp.exp(jnp.log((1 + CW3**6) / (g**6 + CW3**6)) / 6)
    return CB1 * strain, CW1 * KAPPA**2 * wall_function * mixing_rate


def wall_law(cell_reynolds: Array) -> tuple[Array, Array]:
    """Wall shear and the first cell's velocity gradient, each over its value in a linear profile.

    `cell_reynolds` is slip speed times wall distance over viscosity, which equals u+ times y+.
    """
    reynolds = jnp.maximum(cell_reynolds, 1e-2)
    u_plus = jnp.minimum(jnp.sqrt(reynolds), jnp.log1p(reynolds) / KAPPA + 1)
    for _ in range(3):  # Newton's method on log(u+ y+)
        y_plus, slope = _spalding(u_plus)
        u_plus -= jnp.log(u_plus * y_plus / reynolds) / (1 / u_plus + slope / y_plus)
    y_plus, slope = _spalding(u_plus)
    return y_plus / u_plus, y_plus / u_plus / slope


def _spalding(u_plus: Array) -> tuple[Array, Array]:
    """y+ and its derivative by u+."""
    k, weight = KAPPA * u_plus, jnp.exp(-KAPPA * LOG_LAW_INTERCEPT)
    tail = jnp.expm1(k) - k - k**2 / 2
    return u_plus + weight * (tail - k**3 / 6), 1 + weight * KAPPA * tail
