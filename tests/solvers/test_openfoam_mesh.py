"""The mesh and its motion. These need no OpenFOAM."""

import numpy as np
import pytest

from experiments.cases import set_up
from jaxfoil.solvers.openfoam.mesh import areas_and_centres, edges_of
from jaxfoil.solvers.openfoam.solver import mesh_for
from jaxfoil.solvers.outcome import RunFailed


def meshed(**overrides):
    problem, settings = set_up(solver="openfoam", **{"solver.refine": 0.5} | overrides)
    return problem, mesh_for(problem, settings)


@pytest.mark.parametrize(
    "overrides",
    [
        {"foil": {"pivot": 0, "thickness": 24, "camber": 4}},
        {"foil": {"pivot": 0, "thickness": 6}},
        {"foil": {"pivot": 50, "thickness": 6, "camber": 4}},
        {"motion": {"mean_pitch": 40, "pitch": 10, "heave": 0.2}},
        {"motion.heave": 2, "case.channel.width": 6, "case.channel.length": 20},
        {"case": "open_water", "motion": {"pitch": 90, "heave": 5}},
    ],
)
def test_wall_follows_the_foil_and_the_other_boundaries_close_the_mesh(overrides):
    problem, mesh = meshed(**overrides)
    heave, pitch = problem.motion.pose(np.array([0.37]))[:, 0]
    points, foil = mesh.points_at(heave, pitch), problem.foil
    exact = 1j * heave + (foil.outline() - foil.pivot / 100) * np.exp(-1j * pitch)
    assert abs(points[mesh.patches["foil"], None] - exact).min(axis=1).max() < 1e-3

    edges, (areas, _) = edges_of(mesh), areas_and_centres(points, mesh.cells)
    assert len(edges.owner) + len(edges.neighbour) == 4 * len(mesh.cells)
    assert areas.min() > 0
    if channel := problem.case.channel:
        section = 0.681 * foil.thickness / 100
        water = channel.width * channel.length / foil.chord**2 - section
        assert areas.sum() == pytest.approx(water, abs=0.002)


def test_symmetric_foil_gets_a_symmetric_mesh():
    points = meshed()[1].points
    assert abs(points[::7, None] - points.conj()).min(axis=1).max() < 1e-4


def test_refining_halves_every_cell():
    coarse, fine = (meshed(**{"solver.refine": refine})[1] for refine in (1, 2))
    assert len(fine.cells) == 4 * len(coarse.cells)


@pytest.mark.parametrize(
    "overrides",
    [
        {"motion": {"pitch": 90, "heave": 0.8}},
        {"case.channel.length": 1},
        {"case.channel.width": 0.06, "motion": {"pitch": 1, "heave": 0}},
    ],
)
def test_what_no_mesh_can_follow_is_refused(overrides):
    with pytest.raises(RunFailed, match="no_mesh"):
        meshed(**overrides)
