import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxfoil.design.foil import Foil
from jaxfoil.flow.conformal import fit_map
from jaxfoil.flow.grid import build_grid
from jaxfoil.flow.poisson import solve_poisson
from jaxfoil.flow.stencils import Faces, divergence, face_jumps
from jaxfoil.flow.tridiagonal import sweep_outward
from jaxfoil.flow.turbulence import wall_law


def naca_grid():
    return build_grid(fit_map(Foil(1, 25, 12, 4, 4).outline()), 0.25, 24, 48, 0.01, 20)


@settings(max_examples=15)
@given(st.floats(3, 30), st.floats(2.5, 7), st.floats(-6, 6))
def test_unit_circle_maps_onto_the_section(thickness, position, camber):
    foil = Foil(1, 25, thickness, position, camber)
    image = fit_map(foil.outline())(np.exp(1j * np.linspace(0, 2 * np.pi, 90)))
    assert abs(image[:, None] - foil.outline(20_000)).min(axis=1).max() < 1e-4
    assert image[0] == pytest.approx(1, abs=1e-6)


def test_map_recovers_joukowski():
    def joukowski(zeta):
        shifted = 1.1 * zeta - 0.1
        return shifted + 1 / shifted

    fitted = fit_map(joukowski(np.exp(1j * np.linspace(0, 2 * np.pi, 2049))))
    outside = 1.5 * np.exp(1j * np.linspace(0, 6, 7))
    np.testing.assert_allclose(fitted(outside), joukowski(outside), atol=1e-4)


def test_grid_motion_is_free_of_divergence():
    grid = naca_grid()
    leak = divergence(Faces(grid.rigid_outward, grid.rigid_around))
    assert abs(leak).max() < 1e-6 * abs(grid.rigid_around).max()


def test_poisson_inverts_the_discrete_laplacian():
    laplacian = naca_grid().laplacian
    field = np.random.default_rng(0).normal(size=(24, 48))
    outward, around = face_jumps(field)
    right = divergence(Faces(laplacian.outward * outward, laplacian.around * around))
    assert np.ptp(solve_poisson(laplacian, right) - field) < 1e-3


def test_sweep_agrees_with_a_dense_solve():
    lower, upper, right = np.random.default_rng(0).uniform(size=(3, 9, 1))
    diagonal = 0.1 + lower + upper
    matrix = np.diag(diagonal[:, 0]) - np.diag(lower[1:, 0], -1) - np.diag(upper[:-1, 0], 1)
    swept = jax.jit(sweep_outward)(lower, diagonal, upper, right[None])
    np.testing.assert_allclose(swept[0], np.linalg.solve(matrix, right), rtol=1e-4)


@pytest.mark.parametrize("y_plus", [0.01, 1, 300, 3000])
def test_wall_law_meets_the_sublayer_and_the_log_law(y_plus):
    u_plus = y_plus if y_plus < 5 else np.log(y_plus) / 0.41 + 5
    shear_ratio, _ = wall_law(np.float32(u_plus * y_plus))
    assert shear_ratio == pytest.approx(y_plus / u_plus, rel=0.01)
