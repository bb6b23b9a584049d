from dataclasses import replace
from typing import get_type_hints

import jax
import numpy as np
import pytest

from jaxfoil.search.actions import build_actions
from jaxfoil.search.network import encoded_states
from jaxfoil.search.problem import (
    build_world,
    checked_starts,
    held_out_starts,
    numbers_of,
)
from jaxfoil.search.reward import range_tolerance
from jaxfoil.search.run import Status, search
from jaxfoil.search.settings import AgentSettings
from jaxfoil.search.sizes import shapes_of
from tests.search.defaults import DEFAULTS, train_one
from tests.search.tables import FAMILIES, LATTICE, grid, table


def walk(parameters, starts):
    """Follow the saved network one step at a time, in NumPy."""
    first, last = parameters["params"].values()
    hidden = np.maximum(encoded_states(LATTICE) @ first["kernel"] + first["bias"], 0)
    policy = (hidden @ last["kernel"] + last["bias"]).argmax(axis=1)
    destinations, rows = build_actions(LATTICE).destinations, starts
    for _ in range(2**14):
        rows = destinations[rows, policy[rows]]
    return rows


@pytest.mark.parametrize("seed", [5000, 5001])
@pytest.mark.parametrize("family", FAMILIES)
def test_default_agent_finds_the_optimum(family, seed):
    rewards = table(family, seed)
    result = search(LATTICE, rewards, 0.1, DEFAULTS, seed)
    assert (result.status, result.settled) == (Status.OK, True)
    assert rewards[result.exact] == rewards.max()
    assert rewards[result.pick] >= rewards.max() - 0.01
    assert result.success_rate >= 0.99
    assert result.env_steps == result.curve[-1].env_steps == 512 * result.updates


def test_success_rate_is_that_of_the_saved_network_when_some_starts_fail():
    rewards = table("two_peaks", 2)
    nearest_peak = replace(DEFAULTS, sharpen_reward=False, gamma=0.5, max_rounds=20)
    result = search(LATTICE, rewards, 0.1, nearest_peak, seed=0)
    ends = walk(result.parameters, held_out_starts(len(rewards)))
    assert 0.05 < result.success_rate < 0.95
    assert result.success_rate == pytest.approx(
        np.mean(rewards[ends] >= rewards.max() - 0.1), abs=0.01
    )


def test_an_agent_that_cannot_learn_gets_no_credit_for_what_it_explored():
    rewards = table("two_peaks", 0)
    result = search(LATTICE, rewards, 0.1, replace(DEFAULTS, learning_rate=1e-12), seed=0)
    assert (result.status, result.settled, len(result.curve)) == (Status.OK, False, 100)
    assert result.success_rate < 0.05
    assert rewards[result.pick] < rewards.max() - 1


def test_a_design_that_is_never_met_cannot_affect_training():
    rewards = table("smooth", 0)
    world = build_world(LATTICE, encode_state=True)
    world = world._replace(destinations=np.where(world.destinations == 1, 0, world.destinations))
    raised = np.where(np.arange(len(rewards)) == 1, 1e3, rewards)
    usual, tempted = (
        train_one(world, shapes_of(DEFAULTS), numbers_of(each, 0.1, DEFAULTS, seed=0))
        for each in (rewards, raised)
    )
    assert jax.tree.all(jax.tree.map(np.array_equal, usual.parameters, tempted.parameters))


@pytest.mark.parametrize(("designs", "count"), [(2, 1), (101, 51), (12_024, 256)])
def test_held_out_starts_are_distinct_and_never_checked(designs, count):
    starts = held_out_starts(designs)
    assert len(set(starts)) == count == designs - checked_starts(designs).sum()
    assert not checked_starts(designs)[starts].any()


def test_two_ranges_a_constant_and_a_rule_in_tiny_units():
    lattice = grid(60, 1, 50, rule=lambda columns: columns["x0"] + columns["x2"] < 90)
    x, _, y = lattice.values.T
    peaks = [-np.hypot(x - 45, y - 11), -1 - 0.3 * np.hypot(x - 10, y - 35)]
    rewards = 1e-6 * np.max(peaks, axis=0)
    result = search(lattice, rewards, range_tolerance(rewards), DEFAULTS, seed=0)
    assert lattice.design(result.pick) == {"x0": 45, "x1": 0, "x2": 11}
    assert result.success_rate >= 0.99


def test_a_single_design_with_no_tolerance():
    result = search(grid(1), np.array([3.0]), 0.0, DEFAULTS, seed=0)
    assert (result.pick, result.success_rate, result.settled) == (0, 1, True)


@pytest.mark.parametrize(("rewards", "cause"), [([1, np.nan], "finite"), ([1], "2 designs")])
def test_unusable_rewards_are_refused(rewards, cause):
    with pytest.raises(ValueError, match=cause):
        search(grid(2), np.array(rewards), 0.1, DEFAULTS, seed=0)


def test_defaults_have_their_declared_types_and_limits():
    for name, hint in get_type_hints(AgentSettings, include_extras=True).items():
        value = getattr(DEFAULTS, name)
        assert type(value) is getattr(hint, "__origin__", hint)
        assert all(limits.admits(value) for limits in getattr(hint, "__metadata__", ()))
