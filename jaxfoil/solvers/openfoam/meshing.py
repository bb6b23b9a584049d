"""The mesh for a problem: conformal rings around the foil, set into a grid if there are banks."""

import math
from collections.abc import Callable

import numpy as np
from jaxtyping import Complex, Float

from jaxfoil.design.case import Channel, Problem
from jaxfoil.flow.conformal import fit_map
from jaxfoil.solvers.openfoam.mesh import Indices, Mesh, Rings, edges_of, non_orthogonality
from jaxfoil.solvers.outcome import RunFailed

SPOKES = 160  # at solver.refine=1, like every size below
NOSE_CLUSTERING = 0.3
WALL_STEP = 4.0  # the first ring's step in log radius, times sqrt(Re)
WALL_GROWTH, RING_STEP = 0.2, 0.12  # steps in log radius grow by this share, towards this size
RIGID_LAYER = 0.2  # the log radius within which no cell deforms
OPEN_WATER_REACH = 150.0  # chords
UPSTREAM_SHARE = 0.25  # of the channel's length, as in the paper
BANK_CELL = 0.01  # of the channel's width
WORST_ANGLE = 82.0  # degrees of non-orthogonality

type Nodes = Complex[np.ndarray, "rings spokes"]


def build_mesh(problem: Problem, refine: float, reynolds: float, whole_wake: bool) -> Mesh:
    """A mesh that stays sound through the whole motion.

    With `whole_wake` it carries the vortices as far as the outlet, and not just past the foil.
    """
    poses = problem.motion.pose_from_start(np.linspace(0, 1, 64))
    poses = np.append(poses, problem.motion.pose(problem.motion.samples()), axis=1)
    wall_step = float(np.clip(WALL_STEP / math.sqrt(reynolds), 1e-3, 0.02))
    if channel := problem.case.channel:
        mesh = _in_channel(problem, channel, poses, refine, wall_step, whole_wake)
    else:
        mesh = _in_open_water(problem, refine, wall_step)
    edges = edges_of(mesh)
    distinct = np.unique(poses.round(2), axis=1, return_index=True)[1] if channel else [0]
    for pose in poses.T[distinct]:
        if not non_orthogonality(mesh.points_at(*pose), mesh.cells, edges) < WORST_ANGLE:
            raise RunFailed("no_mesh")
    return mesh


def _in_open_water(problem: Problem, refine: float, wall_step: float) -> Mesh:
    """The whole mesh rides with the foil, so any motion suits it."""
    log_radius = _ring_positions(math.log(4 * OPEN_WATER_REACH), wall_step, refine)
    nodes = _conformal_rings(problem, log_radius, _spoke_angles(refine))
    index, whole = np.arange(nodes.size).reshape(nodes.shape), np.ones(len(nodes))
    rings = Rings(nodes.shape[1], 0j, 0.0, 0j, whole, whole)
    return Mesh(nodes.ravel(), _ring_cells(index), {"foil": index[0], "rim": index[-1]}, rings)


def _in_channel(
    problem: Problem,
    channel: Channel,
    poses: np.ndarray,
    refine: float,
    wall_step: float,
    whole_wake: bool,
) -> Mesh:
    """The rings fill a fixed box in a grid, and take up the motion between the foil and the box."""
    width, length = channel.width / problem.foil.chord, channel.length / problem.foil.chord
    heave, pitch = (poses.min(axis=1) + poses.max(axis=1)) / 2
    arm = 0.5 - problem.foil.pivot / 100
    hub = 1j * heave + arm * np.exp(-1j * pitch)
    travel = abs(1j * poses[0] + arm * np.exp(-1j * poses[1]) - hub).max()
    reach = max(0.9 + 1.2 * travel, 0.3 + 2.2 * travel)  # room to turn, and to be squeezed
    inner_bank = (0.5 - 3 * BANK_CELL) * width
    left, right = hub.real - reach, hub.real + reach
    low, high = max(hub.imag - reach, -inner_bank), min(hub.imag + reach, inner_bank)
    # A circle of radius r around the foil has a log radius of about log(4 r).
    extent = math.log(3.7 * math.sqrt(reach * abs(high - low) / 2))
    fits = -UPSTREAM_SHARE * length < left and right < (1 - UPSTREAM_SHARE) * length
    if not (fits and extent > 2 * RIGID_LAYER):
        raise RunFailed("no_mesh")

    angles = _spoke_angles(refine)
    side = len(angles) // 4
    size = 8 * reach / SPOKES

    def to_bank(gap: float) -> np.ndarray:
        bank_cell = min(BANK_CELL * width, size)
        return _spaced(gap, lambda d: np.minimum(size + d / 4, bank_cell + (gap - d) / 4), refine)

    def in_wake(distance: np.ndarray) -> np.ndarray:
        return size * np.minimum(1 + (distance / 2.5) ** 2, 2.5 if whole_wake else np.inf)

    ahead = left - _spaced(UPSTREAM_SHARE * length + left, lambda d: size + d / 4, refine)
    behind = right + _spaced((1 - UPSTREAM_SHARE) * length - right, in_wake, refine)
    below, above = low - to_bank(width / 2 + low), high + to_bank(width / 2 - high)
    x = np.concatenate([ahead[:0:-1], np.linspace(left, right, side + 1), behind[1:]])
    y = np.concatenate([below[:0:-1], np.linspace(low, high, side + 1), above[1:]])
    grid = x[:, None] + 1j * y
    box = np.s_[len(ahead) - 1 : len(ahead) + side, len(below) - 1 : len(below) + side]

    log_radius = _ring_positions(extent, wall_step, refine)
    # The box's outline starts at its lower right corner, and so must the spokes.
    first = np.argmax(np.cos(angles - pitch)) - side // 2
    nodes = _conformal_rings(problem, log_radius, np.roll(angles, -first))
    nodes = 1j * heave + nodes * np.exp(-1j * pitch)
    outwards = np.clip((log_radius - RIGID_LAYER) / (extent - RIGID_LAYER), 0, 1)
    distance = np.expm1(outwards * (extent - RIGID_LAYER))
    distance /= distance[-1]
    nodes += distance[:, None] ** 2 * (_outline(grid[box]) - nodes[-1])
    rings = Rings(len(angles), 1j * heave, pitch, hub, 1 - _eased(outwards), 1 - _eased(distance))
    return _joined(nodes, grid, box, rings)


def _joined(nodes: Nodes, grid: np.ndarray, box: tuple[slice, slice], rings: Rings) -> Mesh:
    """The grid with its box cut out, and the rings in its place."""
    ring_index = np.arange(nodes.size).reshape(nodes.shape)
    outside = np.ones(grid.shape, bool)
    outside[box] = False
    index = np.full(grid.shape, -1)
    index[outside] = nodes.size + np.arange(outside.sum())
    index.flat[_outline(np.arange(grid.size).reshape(grid.shape)[box])] = ring_index[-1]
    cells = _quads(index)
    cells = np.concatenate([_ring_cells(ring_index), cells[(cells >= 0).all(axis=1)]])
    patches = {
        "foil": ring_index[0],
        "banks": index[:, [0, -1]],
        "inlet": index[0],
        "outlet": index[-1],
    }
    return Mesh(np.append(nodes, grid[outside]), cells, patches, rings)


def _conformal_rings(problem: Problem, log_radius: np.ndarray, angles: np.ndarray) -> Nodes:
    mapping = fit_map(problem.foil.outline())
    return mapping(np.exp(log_radius[:, None] + 1j * angles)) - problem.foil.pivot / 100


def _spoke_angles(refine: float) -> Float[np.ndarray, " spokes"]:
    """From the trailing edge, anticlockwise."""
    angles = np.linspace(0, 2 * np.pi, 8 * round(SPOKES / 8 * refine), endpoint=False)
    return angles + NOSE_CLUSTERING * np.sin(angles)


def _ring_positions(extent: float, wall_step: float, refine: float) -> Float[np.ndarray, " rings"]:
    """Log radii: steps grow in the boundary layer, level off in the wake, and grow far away."""

    def step(x: np.ndarray) -> np.ndarray:
        return 1 / (1 / (wall_step + WALL_GROWTH * x) + 1 / RING_STEP) * (1 + (x / 3.5) ** 4)

    return _spaced(extent, step, refine)


def _spaced(length: float, size: Callable[[np.ndarray], np.ndarray], refine: float) -> np.ndarray:
    """Positions from 0 to `length`, about `size(position) / refine` apart."""
    x = length * np.linspace(0, 1, 4000) ** 2
    count = np.cumulative_sum(np.diff(x) / size((x[1:] + x[:-1]) / 2), include_initial=True)
    cells = math.ceil(math.ceil(count[-1]) * refine)
    return np.interp(np.linspace(0, count[-1], cells + 1), count, x)


def _eased(x: np.ndarray) -> np.ndarray:
    """From 0 to 1 at a nearly even slope, which shears the cells least."""
    return x - np.sin(2 * np.pi * x) / (4 * np.pi)


def _outline(block: np.ndarray) -> np.ndarray:
    """The border of an [x, y] array, anticlockwise from its lower right corner."""
    return np.concatenate([block[-1, :-1], block[:0:-1, -1], block[0, :0:-1], block[:-1, 0]])


def _ring_cells(index: Indices) -> Indices:
    return _quads(np.append(index, index[:, :1], axis=1))


def _quads(index: Indices) -> Indices:
    corners = [index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]]
    return np.stack(corners, axis=-1).reshape(-1, 4)
