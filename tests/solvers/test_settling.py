import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxfoil.solvers.settling import settle

TOLERANCE = np.array([0.002])
CYCLE = np.arange(150)


def first_answer(series):
    for count in range(1, len(series) + 1):
        if settled := settle(series[:count, None], TOLERANCE):
            return series[count - settled.cycles : count].mean(), settled
    return None


@given(st.floats(0, 0.95), st.floats(-0.2, 0.2))
def test_decaying_drift_stops_within_tolerance_of_its_limit(decay, size):
    mean, settled = first_answer(1 + size * decay**CYCLE)
    assert abs(mean - 1) <= TOLERANCE
    assert abs(mean - 1) <= 2 * settled.uncertainty + 1e-12


def test_false_plateau_is_waited_out():
    """The first cycles agree within 0.1 %, and then the mean climbs by 8 %."""
    mean, _ = first_answer(1 + 0.08 / (1 + np.exp(5 - 0.25 * CYCLE)))
    assert mean == pytest.approx(1.08, abs=0.002)


def test_steady_drift_never_settles():
    assert first_answer(1 + 0.0005 * CYCLE) is None


def test_flow_that_repeats_every_second_cycle_is_averaged():
    mean, _ = first_answer(1 + 0.05 * (-1.0) ** CYCLE)
    assert mean == pytest.approx(1)


def test_irregular_flow_gets_a_mean_with_an_honest_uncertainty():
    runs = 1 + 0.02 * np.random.default_rng(0).normal(size=(200, len(CYCLE)))
    means, settled = zip(*map(first_answer, runs), strict=True)
    uncertainty = np.array([each.uncertainty[0] for each in settled])
    assert np.mean(abs(np.array(means) - 1) < 2 * uncertainty) > 0.85
    assert np.std(means) < 0.004


def test_wild_scatter_never_settles():
    assert first_answer(1 + 0.3 * np.random.default_rng(0).normal(size=len(CYCLE))) is None
