import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from jaxfoil.sweeps.statistics import estimates
from jaxfoil.sweeps.tables import Outcome, by_setting, setting_row


def estimate(values, seeds=None):
    return estimates({"x": values}, seeds or [[seed] for seed in range(len(values))])["x"]


@given(st.lists(st.floats(-1e6, 1e6), min_size=2, max_size=40))
def test_interquartile_mean_is_scipys_trimmed_mean(values):
    iqm, low, high = estimate(values)
    assert iqm == pytest.approx(stats.trim_mean(values, 0.25), abs=1e-6)
    assert min(values) <= low <= high <= max(values)


@pytest.mark.parametrize("runs", [32, 501])
def test_interval_is_scipys_percentile_bootstrap(runs):
    values = np.random.default_rng(1).lognormal(size=runs)
    low, high = stats.bootstrap(
        [values], lambda x, axis: stats.trim_mean(x, 0.25, axis), method="percentile", rng=2
    ).confidence_interval
    assert estimate(values)[1:] == pytest.approx((low, high), abs=0.06 * (high - low))


def test_one_run_has_no_interval_and_none_has_no_mean():
    assert estimate([3.0]) == (3, None, None)
    assert estimate([]) == (None, None, None)


def test_interval_covers_the_truth_when_runs_share_surrogates():
    # Treating these 120 runs as independent would cover about 45 % of the time.
    random = np.random.default_rng(0)
    seeds = [[agent, fit] for fit in range(12) for agent in range(10)]
    studies = (
        np.repeat(random.normal(size=12), 10) + random.normal(0, 0.1, 120) for _ in range(100)
    )
    assert (
        np.mean([low < 0 < high for _, low, high in (estimate(x, seeds) for x in studies)]) > 0.88
    )


def test_seeds_that_are_tied_count_once():
    values = np.random.default_rng(0).normal(size=20)
    assert estimate(values, [[seed, 100 - seed] for seed in range(20)]) == estimate(values)


def test_a_setting_counts_failures_against_it_and_keeps_them_out_of_its_means():
    def run(seed, reward, rate, pivot):
        scores = {"reward": reward, "regret": 10 - reward, "success_rate": rate}
        return Outcome("", {"beta": 1, "seed": seed}, "ok", None, scores, {"pivot": pivot}, {})

    done = [run(0, 10, 1, 5), run(1, 10, 0.95, 5), run(2, 9, 0.94, 6), run(3, 2, 0, 7)]
    failed = [Outcome("", {"beta": b, "seed": 4}, "diverged", "", {}, {}, {}) for b in (1, 2)]
    mixed, empty = map(setting_row, by_setting(done + failed))
    expected = {"beta": 1, "runs": 5, "failed": 1, "success_share": 0.4, "agreement": 0.4}
    expected |= {"reward_iqm": 9.5, "regret_iqm": 0.5, "regret_max": 8, "design.pivot": 5}
    assert expected.items() <= mixed.items()
    assert (empty["reward_iqm"], empty["success_share"]) == (None, 0)
