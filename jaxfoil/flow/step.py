"""One time step of the flow around a moving foil, and a compiled run of steps.

Velocities are absolute and in the laboratory's axes; only the grid moves. So a uniform stream
is an exact solution however the foil turns, and no frame forces appear.
"""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxfoil.flow.frame import Drive, Frame, Scalar, cross, dot, place
from jaxfoil.flow.grid import Grid
from jaxfoil.flow.projection import project
from jaxfoil.flow.stencils import Cells, Faces, stored
from jaxfoil.flow.surroundings import held_share, nudge_acceleration
from jaxfoil.flow.transport import Equation, advance_field, conductance
from jaxfoil.flow.turbulence import FREE_STREAM_RATIO, advance_turbulence, eddy_viscosity

# The convecting flux is extrapolated along a running mean of its last changes. That is still
# second order, and it survives the strain at a thin nose, where the last change alone blows up.
TREND_WEIGHT = 0.35


class Constants(NamedTuple):
    time_step: Scalar
    viscosity: Scalar
    half_width: Scalar  # of the channel; beyond the reach in open water
    reach: Scalar  # the grid's outer radius


class Fields(NamedTuple):
    velocity: Float[Array, "2 rings spokes"]
    working_viscosity: Float[Array, "1 rings spokes"]  # Spalart and Allmaras's variable


class Flow(NamedTuple):
    now: Fields
    before: Fields
    pressure: Float[Array, "rings spokes"]
    flux: Faces  # relative to the grid
    flux_trend: Faces  # change in a step


class Loads(NamedTuple):
    """What the water does to the foil: upstream, up, and nose-up about the pivot."""

    thrust: Array
    lift: Array
    moment: Array


@jax.jit
def start(grid: Grid, constants: Constants, drive: Drive) -> Flow:
    """Potential flow, without circulation."""
    frame, zero = place(grid, drive), jnp.zeros_like(grid.volume)
    velocity, flux, _ = project(frame, frame.stream + zero, zero, zero)
    fields = Fields(velocity, zero[None] + FREE_STREAM_RATIO * constants.viscosity)
    pressure = -dot(velocity, velocity) / 2
    return Flow(fields, fields, pressure, flux, jax.tree.map(jnp.zeros_like, flux))


@partial(jax.jit, static_argnames="turbulent")
def run_steps(
    grid: Grid, constants: Constants, flow: Flow, drives: Drive, count: int, *, turbulent: bool
) -> tuple[Flow, Loads]:
    """A step for each of the first `count` entries of `drives`: the values at the steps' ends."""

    def advance(index: Array, state: tuple[Flow, Loads]) -> tuple[Flow, Loads]:
        drive = Drive(*(values[index] for values in drives))
        flow, latest = _step(grid, constants, turbulent, state[0], drive)
        return flow, jax.tree.map(lambda past, now: past.at[index].set(now), state[1], latest)

    blank = jnp.zeros_like(drives.heave)
    return jax.lax.fori_loop(0, count, advance, (flow, Loads(blank, blank, blank)))


def _step(
    grid: Grid, constants: Constants, turbulent: bool, flow: Flow, drive: Drive
) -> tuple[Flow, Loads]:
    frame, now, before = place(grid, drive), flow.now, flow.before
    inertia = grid.volume / constants.time_step
    held = held_share(frame, constants.half_width, constants.reach)
    penalty = stored(1.5 * inertia * held / (1.001 - held))
    convecting = jax.tree.map(jnp.add, flow.flux, flow.flux_trend)

    molecular = wall_viscosity = constants.viscosity
    working, viscosity = now.working_viscosity, jnp.full_like(inertia, molecular)
    if turbulent:
        working, wall_viscosity = advance_turbulence(
            frame,
            molecular,
            inertia,
            penalty,
            convecting,
            stored(2 * now.velocity - before.velocity),
            working,
            before.working_viscosity,
        )
        viscosity = stored(molecular + eddy_viscosity(working[0], molecular))

    slope_x, slope_y = frame.gradient(flow.pressure)
    force_x = penalty * drive.stream - grid.volume * slope_x
    force_y = grid.volume * (nudge_acceleration(frame) - slope_y)
    momentum = Equation(
        inertia=inertia,
        flux=convecting,
        conductance=conductance(grid, viscosity, wall_viscosity),
        wall_value=frame.rigid_velocity(frame.wall_arm),
        source=jnp.stack(stored([force_x, force_y])),
        sink=penalty,
    )
    velocity, diagonal = advance_field(momentum, now.velocity, before.velocity)
    velocity, flux, potential = project(frame, velocity, flow.pressure, grid.volume / diagonal)
    pressure = flow.pressure + 1.5 / constants.time_step * potential
    trend = jax.tree.map(
        lambda trend, new, old: trend + TREND_WEIGHT * (new - old - trend),
        flow.flux_trend,
        flux,
        flow.flux,
    )
    loads = _wall_loads(frame, velocity, pressure, wall_viscosity)
    return Flow(Fields(velocity, working), now, pressure, flux, trend), loads


def _wall_loads(frame: Frame, velocity: Cells, pressure: Cells, wall_viscosity: Array) -> Loads:
    """Pressure and shear, both in the moment too."""
    shear = wall_viscosity * frame.grid.laplacian.outward[0] * frame.slip(velocity)
    force = shear - (1.5 * pressure[0] - 0.5 * pressure[1]) * frame.wall_area
    return Loads(-force[0].sum(), force[1].sum(), cross(force, frame.wall_arm).sum())
