import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxfoil.search.reward import (
    Thresholds,
    inside,
    normalized_reward,
    paper_reward,
    range_tolerance,
    resolve_thresholds,
)

POWER = np.array([100.0, 110.0, 200.0, 300.0])
EFFICIENCY = np.array([0.20, 0.38, 0.40, 0.30])

designs = st.lists(st.tuples(st.floats(-10, 1e3), st.floats(-1, 1)), min_size=1, max_size=12)
margins = st.sampled_from([0, 0.05])


def test_paper_reward_by_hand_with_strict_thresholds():
    power, efficiency = np.array([120, 140, 120.0]), np.array([0.40, 0.40, 0.38])
    rewards = paper_reward(power, efficiency, Thresholds(140, 0.38), beta=5)
    assert rewards == pytest.approx([40 - 12 + 5, 40 - 14, 38 - 12])


def test_automatic_thresholds_loosen_the_knee_by_a_share_of_the_range():
    assert resolve_thresholds(POWER, EFFICIENCY, margin=0.05) == pytest.approx((120, 0.37))


@settings(derandomize=True, deadline=None)
@given(designs, margins, st.sampled_from([np.float32, np.float64]))
def test_automatic_thresholds_always_admit_a_design(rows, margin, precision):
    power, efficiency = np.array([*rows, (np.nan, 2)], precision).T
    admitted = inside(power, efficiency, resolve_thresholds(power, efficiency, margin=margin))
    assert admitted.any()
    assert not admitted[-1]


@settings(derandomize=True, deadline=None)
@given(designs, margins, st.floats(-20, 1e3), st.floats(-1, 1))
def test_one_given_threshold_is_kept_and_admits_a_design_if_attainable(rows, margin, cap, floor):
    power, efficiency = np.array(rows).T
    capped = resolve_thresholds(power, efficiency, power_max=cap, margin=margin)
    floored = resolve_thresholds(power, efficiency, efficiency_min=floor, margin=margin)
    assert (capped.power_max, floored.efficiency_min) == (cap, floor)
    assert inside(power, efficiency, capped).any() == (power.min() < cap)
    assert inside(power, efficiency, floored).any() == (efficiency.max() > floor)


def test_unattainable_thresholds_only_lose_the_bonus():
    thresholds = resolve_thresholds(POWER, EFFICIENCY, power_max=50, efficiency_min=0.9, margin=0)
    assert thresholds == (50, 0.9)
    assert paper_reward(POWER, EFFICIENCY, thresholds, beta=5) == pytest.approx([10, 27, 20, 0])


def test_normalized_reward_by_hand_and_in_other_units():
    objectives = np.column_stack([POWER, EFFICIENCY])
    by_hand = [0.5, 0.925, 0.75, 0.25]
    assert normalized_reward(objectives, [False, True]) == pytest.approx(by_hand)
    assert normalized_reward(objectives * [1e-9, 1e6] + [0, 7], [False, True]) == pytest.approx(
        by_hand
    )


def test_constant_objectives_and_failed_rows_do_not_spoil_the_reward():
    rewards = normalized_reward(np.array([[1, 5], [3, 5], [np.nan, 99]]), [True, True])
    assert rewards == pytest.approx([0.5, 1, np.nan], nan_ok=True)
    assert range_tolerance(rewards) == pytest.approx(0.0025)
