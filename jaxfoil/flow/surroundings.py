"""What acts on the water away from the foil: the banks, the sponge and the start-up nudge."""

import jax.numpy as jnp

from jaxfoil.flow.frame import Frame, Scalar, dot
from jaxfoil.flow.stencils import Cells

SPONGE_START = 0.55  # of the grid's reach


def held_share(frame: Frame, half_width: Scalar, reach: Scalar) -> Cells:
    """How far one step pulls each cell back to the undisturbed stream, from 0 to 1.

    Beyond the banks the water moves as one block, which fixes the channel's flow rate.
    """
    radius = jnp.sqrt(dot(frame.grid.centre, frame.grid.centre))
    cell_height = jnp.sqrt(frame.outward[0] ** 2 + frame.around[0] ** 2)
    depth = (abs(frame.arm[1] + frame.drive.heave) - half_width) / cell_height
    # The hold smears over neighbouring cells and narrows the channel, so beside the foil it
    # starts 1.1 cells deep: at that depth the loads stop changing with the number of rings.
    setback = 1.4 * jnp.minimum(1, 2 / radius) - 0.3
    bank = jnp.clip(depth - setback, 0, 1) ** 2
    sponge = jnp.clip(1.5 * (radius / (SPONGE_START * reach) - 1), 0, 1) ** 3
    return jnp.maximum(bank, sponge)


def nudge_acceleration(frame: Frame) -> Cells:
    """An upward push on the wake, two chords behind the pivot."""
    along = jnp.maximum(0, 1 - ((frame.arm[0] - 2) / 1.5) ** 2)
    across = jnp.maximum(0, 1 - (frame.arm[1] + frame.drive.heave) ** 2)
    return frame.drive.nudge * (along * across) ** 2
