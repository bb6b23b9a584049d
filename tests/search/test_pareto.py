import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from jaxfoil.search.pareto import knee, non_dominated


def brute_force(points, maximize):
    gains = points * np.where(maximize, 1, -1)
    usable = gains[np.isfinite(gains).all(axis=1)]
    beaten = [((usable >= row).all(axis=1) & (usable > row).any(axis=1)).any() for row in gains]
    return np.isfinite(gains).all(axis=1) & ~np.array(beaten, bool)


@settings(derandomize=True, deadline=None)
@given(st.data(), st.lists(st.booleans(), min_size=1, max_size=5), st.integers(0, 30))
def test_front_matches_brute_force_with_ties_and_failed_rows(data, maximize, rows):
    values = st.sampled_from([-1.0, 0.0, 1.0, 2.0, 3.0, np.nan, np.inf])
    points = data.draw(arrays(float, (rows, len(maximize)), elements=values, fill=st.nothing()))
    assert (non_dominated(points, maximize) == brute_force(points, maximize)).all()


@pytest.mark.parametrize("columns", [2, 3, 4])
def test_large_tables_keep_repeated_points(columns):
    points = np.tile(np.random.default_rng(0).integers(30, size=(1000, columns)), (2, 1))
    maximize = [True] + [False] * (columns - 1)
    front = non_dominated(points, maximize)
    assert (front == brute_force(points, maximize)).all()
    assert (front[:1000] == front[1000:]).all()


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_nan_row_is_never_on_the_front(place):
    points = np.insert([[1.0, 2.0], [2.0, 1.0]], place, np.nan, axis=0)
    assert non_dominated(points, [True, True]).tolist() == [row != place for row in range(3)]


def test_only_nan_rows_give_an_empty_front_and_no_knee():
    points = np.full((3, 2), np.nan)
    assert not non_dominated(points, [True, False]).any()
    with pytest.raises(ValueError, match="finite"):
        knee(points, [True, False])


def test_front_tells_apart_points_that_rounding_would_merge():
    points = np.array([[1.0, 1.0], [1 + 1e-15, 1 + 1e-15], [1 + 2e-15, 1.0]])
    assert non_dominated(points, [False, True]).tolist() == [True, True, False]


def test_each_column_needs_a_sense():
    with pytest.raises(ValueError, match="senses"):
        non_dominated(np.zeros((3, 2)), [True])


def test_knee_of_a_quarter_circle_is_its_middle_in_any_units():
    angle = np.linspace(0, np.pi / 2, 91)
    points = np.column_stack([500 - 300 * np.cos(angle), 0.01 * np.sin(angle)])
    with_dominated_outlier = np.vstack([points, [1e6, -5]])
    assert knee(with_dominated_outlier, [False, True]) == 45


def test_knee_of_a_straight_front_is_its_middle():
    line = np.linspace(0.1, 0.7, 11)
    assert knee(np.column_stack([line, 3 * line]), [False, True]) == 5


def test_knee_of_a_single_point_is_that_point():
    assert knee(np.array([[2.0, 1.0], [1.0, 2.0], [3.0, 0.0]]), [False, True]) == 1


def test_rewards_fronts_and_settings_import_without_jax():
    code = "import sys, jaxfoil.search.reward, jaxfoil.search.settings; print('jax' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
