"""A plane mesh of quadrilaterals, whose rings around the foil each move as a rigid body.

Points are x + iy in chords, with the pivot's mean position on x = 0 and mid-channel on y = 0.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Complex, Float, Int

type Points = Complex[np.ndarray, " points"]
type Indices = Int[np.ndarray, "*shape"]


class Rings(NamedTuple):
    """The mesh's first points and cells, ring by ring from the wall outwards."""

    spokes: int
    pivot: complex  # where the mesh was built, and at which pitch
    pitch: float
    hub: complex  # the rings turn about the foil's middle
    # For each ring of points, its share of the foil's motion.
    turn_share: Float[np.ndarray, " rings"]
    shift_share: Float[np.ndarray, " rings"]

    def motion(self, heave: np.ndarray, pitch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each ring's shift, and its anticlockwise turn about the hub, as [ring, pose]."""
        turn = self.pitch - pitch
        shift = 1j * heave + (self.hub - self.pivot) * np.exp(1j * turn) - self.hub
        return np.outer(self.shift_share, shift), np.outer(self.turn_share, turn)


class Mesh(NamedTuple):
    points: Points
    cells: Int[np.ndarray, "cells 4"]  # anticlockwise
    patches: dict[str, Indices]  # the points on each boundary
    rings: Rings

    def points_at(self, heave: float, pitch: float) -> Points:
        shift, turn = self.rings.motion(np.array([heave]), np.array([pitch]))
        hub, count = self.rings.hub, len(shift) * self.rings.spokes
        arms = self.points[:count].reshape(len(shift), -1) - hub
        return np.append(hub + shift + arms * np.exp(1j * turn), self.points[count:])


class Edges(NamedTuple):
    """In OpenFOAM's order: the inner ones first, by owner and then by neighbour."""

    ends: Int[np.ndarray, "edges 2"]  # with the owner on the left
    owner: Int[np.ndarray, " edges"]
    neighbour: Int[np.ndarray, " inner"]
    patch_sizes: dict[str, int]


def edges_of(mesh: Mesh) -> Edges:
    ends = np.stack([mesh.cells, np.roll(mesh.cells, -1, axis=1)], axis=-1).reshape(-1, 2)
    key = ends.min(axis=1) * len(mesh.points) + ends.max(axis=1)
    _, first, uses = np.unique(key, return_index=True, return_counts=True)
    last = len(key) - 1 - np.unique(key[::-1], return_index=True)[1]
    inner, neighbour, outer = first[uses == 2], last[uses == 2] // 4, np.sort(first[uses == 1])
    order = np.lexsort((neighbour, inner // 4))
    patches = {
        name: outer[np.isin(ends[outer], points).all(axis=1)]
        for name, points in mesh.patches.items()
    }
    chosen = np.concatenate([inner[order], *patches.values()])
    sizes = {name: len(patch) for name, patch in patches.items()}
    return Edges(ends[chosen], chosen // 4, neighbour[order], sizes)


def areas_and_centres(points: Points, cells: Indices) -> tuple[np.ndarray, Points]:
    origin = points[cells].mean(axis=1)
    corner = points[cells] - origin[:, None]
    following = np.roll(corner, -1, axis=1)
    triangles = (corner.conj() * following).imag / 2
    area = triangles.sum(axis=1)
    return area, origin + (triangles * (corner + following)).sum(axis=1) / (3 * area)


def non_orthogonality(points: Points, cells: Indices, edges: Edges) -> float:
    """The worst angle between a face's normal and the line across it, in degrees."""
    area, centre = areas_and_centres(points, cells)
    inner = len(edges.neighbour)
    normal = -1j * np.diff(points[edges.ends[:inner]], axis=1)[:, 0]
    across = centre[edges.neighbour] - centre[edges.owner[:inner]]
    return float(abs(np.angle(across / normal, deg=True)).max()) if area.min() > 0 else 180.0
