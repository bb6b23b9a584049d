"""The grid where the foil now stands, seen in the laboratory's axes."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxfoil.flow.grid import Grid
from jaxfoil.flow.stencils import Cells, Faces, cell_jumps

type Scalar = Float[Array, ""]
type Vectors = Float[Array, "2 ..."]


class Drive(NamedTuple):
    """All that is imposed on the flow at one instant."""

    heave: Scalar  # up
    pitch: Scalar  # radians, nose-up, which is clockwise
    heave_rate: Scalar
    pitch_rate: Scalar
    stream: Scalar  # towards +x
    nudge: Scalar  # peak upward acceleration of the near wake; zero after the start-up


class Frame(NamedTuple):
    grid: Grid
    drive: Drive
    arm: Vectors  # from the pivot to each cell's centre
    outward: Vectors
    around: Vectors
    wall_arm: Vectors
    wall_area: Vectors  # pointing into the water
    wall_length: Float[Array, " spokes"]

    @property
    def stream(self) -> Float[Array, "2 1 1"]:
        return jnp.array([1.0, 0.0])[:, None, None] * self.drive.stream

    def rigid_velocity(self, arm: Vectors) -> Vectors:
        turning = self.drive.pitch_rate
        return jnp.stack([turning * arm[1], self.drive.heave_rate - turning * arm[0]])

    def slip(self, velocity: Cells) -> Vectors:
        """The first ring's velocity relative to the foil."""
        return velocity[:, 0] - self.rigid_velocity(self.arm[:, 0])

    def gradient(self, values: Cells) -> Vectors:
        outward_jump, around_jump = cell_jumps(values)
        return (self.outward * outward_jump + self.around * around_jump) / self.grid.volume

    def curl(self, velocity: Cells) -> Cells:
        """Vorticity, anticlockwise."""
        outward_jump, around_jump = cell_jumps(velocity)
        circulation = cross(self.outward, outward_jump) + cross(self.around, around_jump)
        return circulation / self.grid.volume

    def stream_flux(self) -> Faces:
        """The undisturbed stream's exact flux through the moving faces."""
        drive, grid = self.drive, self.grid
        x, y = turned(jnp.stack([drive.stream, -drive.heave_rate]), -drive.pitch)

        def combine(unit: Array) -> Array:
            return x * unit[0] + y * unit[1] + drive.pitch_rate * unit[2]

        return Faces(combine(grid.rigid_outward), combine(grid.rigid_around))


def place(grid: Grid, drive: Drive) -> Frame:
    wall_area = grid.rigid_outward[:2, 0]
    vectors = grid.centre, grid.outward, grid.around, grid.wall_point, wall_area
    arm, outward, around, wall_arm, turned_area = (turned(v, drive.pitch) for v in vectors)
    length = jnp.sqrt(dot(wall_area, wall_area))
    return Frame(grid, drive, arm, outward, around, wall_arm, turned_area, length)


def turned(vectors: Vectors, clockwise: Scalar) -> Vectors:
    cos, sin = jnp.cos(clockwise), jnp.sin(clockwise)
    return jnp.stack([cos * vectors[0] + sin * vectors[1], cos * vectors[1] - sin * vectors[0]])


def dot(a: Vectors | tuple[Array, Array], b: Vectors) -> Array:
    return a[0] * b[0] + a[1] * b[1]


def cross(a: Vectors, b: Vectors) -> Array:
    return a[0] * b[1] - a[1] * b[0]
