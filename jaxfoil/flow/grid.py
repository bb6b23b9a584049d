"""A conformal O-grid that rides with the foil, built once per design in double precision.

Arrays are indexed [ring, spoke]: rings count outwards from the wall, spokes anticlockwise from
the middle of the lower surface. A cell owns the faces on its inner and its clockwise side.
Vectors are in the foil's axes, with the origin on the pivot.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from jax import device_put
from jaxtyping import Array, Complex, Float

from jaxfoil.flow.poisson import Laplacian, diagonalise

type Mapping = Callable[[np.ndarray], np.ndarray]

NOSE_CLUSTERING = 0.2  # spokes lie this share closer at the nose, where the suction peaks


class Grid(NamedTuple):
    node: Float[Array, "2 rings+1 spokes+1"]
    centre: Float[Array, "2 rings spokes"]
    volume: Float[Array, "rings spokes"]
    # A cell's area vectors through its middle, pointing outwards and anticlockwise.
    outward: Float[Array, "2 rings spokes"]
    around: Float[Array, "2 rings spokes"]
    # Face fluxes of unit rigid motions: along x, along y, and turning anticlockwise.
    rigid_outward: Float[Array, "3 rings+1 spokes"]
    rigid_around: Float[Array, "3 rings spokes"]
    wall_point: Float[Array, "2 spokes"]
    wall_distance: Float[Array, "rings spokes"]
    laplacian: Laplacian


def build_grid(
    mapping: Mapping, pivot: float, rings: int, spokes: int, wall_step: float, reach: float
) -> Grid:
    """`wall_step` is the first ring's step in log radius; `reach` is the outer radius, chords."""
    log_radius = _ring_positions(rings, wall_step, np.log(4 * reach))
    angle = np.linspace(-np.pi / 2, 3 * np.pi / 2, spokes + 1)
    angle += NOSE_CLUSTERING * np.sin(angle)
    node = mapping(np.exp(log_radius[:, None] + 1j * angle)) - pivot
    node[:, -1] = node[:, 0]

    face_outward, face_around = -1j * np.diff(node, axis=1), 1j * np.diff(node, axis=0)
    outward = (face_outward[1:] + face_outward[:-1]) / 2
    around = (face_around[:, 1:] + face_around[:, :-1]) / 2
    ring_middle = (node[:, 1:] + node[:, :-1]) / 2
    centre = (ring_middle[1:] + ring_middle[:-1]) / 2
    # Differences of a stream function, so the grid's own motion is exactly free of divergence.
    stream_function = np.stack([node.imag, -node.real, -(abs(node) ** 2) / 2])
    return Grid(
        node=_components(node),
        centre=_components(centre),
        volume=device_put((outward.conj() * around).imag),
        outward=_components(outward),
        around=_components(around),
        rigid_outward=device_put(np.diff(stream_function, axis=2)),
        rigid_around=device_put(-np.diff(stream_function, axis=1)[..., :-1]),
        wall_point=_components(ring_middle[0]),
        wall_distance=device_put(_distance_to_polygon(centre, node[0])),
        laplacian=diagonalise(np.diff(log_radius), np.diff(angle)),
    )


def _ring_positions(rings: int, wall_step: float, extent: float) -> Float[np.ndarray, " rings+1"]:
    """Log radii: steps grow fast in the boundary layer, slowly in the wake, and fast far away."""
    x = np.concatenate([[0], np.geomspace(wall_step / 100, extent, 2000)])
    wall = wall_step
    for _ in range(30):  # until the first step is the one asked for
        density = 1 / (wall + x / (1 + x / 0.4) * (1 + (x / 3.2) ** 4))
        count = np.concatenate([[0], np.cumsum(np.diff(x) * (density[1:] + density[:-1]) / 2)])
        positions = np.interp(np.linspace(0, count[-1], rings + 1), count, x)
        wall *= wall_step / positions[1]
    return positions


def _distance_to_polygon(
    points: Complex[np.ndarray, "rings spokes"], corners: Complex[np.ndarray, " corners"]
) -> Float[np.ndarray, "rings spokes"]:
    distance = np.full(points.shape, np.inf)
    for start, edge in zip(corners[:-1], np.diff(corners), strict=True):
        along = np.clip(((points - start) / edge).real, 0, 1)
        distance = np.minimum(distance, abs(points - start - along * edge))
    return distance


def _components(z: Complex[np.ndarray, "*shape"]) -> Float[Array, "2 *shape"]:  # noqa: F821
    return device_put(np.stack([z.real, z.imag]))
