import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxfoil.search.actions import build_actions
from jaxfoil.search.network import encoded_states
from tests.search.tables import LATTICE, grid

ACTIONS = build_actions(LATTICE)


def reachable(neighbours, start):
    found, frontier = {start}, {start}
    while frontier := {there for here in frontier for there in neighbours[here]} - found:
        found |= frontier
    return found


@pytest.mark.parametrize(
    ("start", "action", "end"),
    [
        ((20, 12, 4, 2), "rest", (20, 12, 4, 2)),
        ((20, 12, 4, 2), "pivot -1", (19.9, 12, 4, 2)),
        ((20, 12, 4, 2), "pivot +8", (20.8, 12, 4, 2)),
        ((20, 12, 4, 2), "pivot -64", (13.6, 12, 4, 2)),
        ((48, 12, 4, 2), "pivot +64", (50, 12, 4, 2)),
        ((20, 18, 4, 2), "thickness +1", (20, 24, 4, 2)),
        ((20, 12, 4, 2), "camber +1", (20, 12, 4, 4)),
        ((20, 12, 4, 1), "camber -1", (20, 12, 0, 0)),
        ((20, 12, 0, 0), "camber +1", (20, 12, 4, 1)),
        ((20, 12, 4, 4), "camber_position switch", (20, 12, 0, 0)),
        ((20, 12, 0, 0), "camber_position switch", (20, 12, 4, 1)),
    ],
)
def test_moves_in_the_papers_space(start, action, end):
    (row,) = np.flatnonzero((start == LATTICE.values).all(axis=1))
    assert tuple(LATTICE.values[ACTIONS.destinations[row, ACTIONS.names.index(action)]]) == end


def test_the_papers_space_has_twelve_actions_that_reach_every_design():
    assert ACTIONS.destinations.shape == (12_024, 12)
    assert len(reachable(ACTIONS.destinations.tolist(), 7000)) == 12_024


def test_two_ranges_get_coarse_steps_and_a_constant_gets_none():
    assert build_actions(grid(17, 1, 20)).names == (
        *("rest", "x0 +1", "x0 -1", "x0 +8", "x0 -8"),
        *("x2 +1", "x2 -1", "x2 +8", "x2 -8"),
    )


def test_designs_that_no_step_reaches_are_joined_by_a_tour():
    valid = [(1, 1, 2), (1, 2, 0), (1, 2, 1), (2, 0, 2), (2, 1, 1), (2, 2, 2)]
    lattice = grid(3, 3, 3, rule=lambda _: np.array([row in valid for row in np.ndindex(3, 3, 3)]))
    destinations = build_actions(lattice).destinations

    def connected(table):
        return all(len(reachable(table.tolist(), start)) == len(valid) for start in range(6))

    assert connected(destinations)
    assert not connected(destinations[:, :-1])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.sampled_from([1, 2, 3, 5, 18]), min_size=1, max_size=4).filter(
        lambda counts: math.prod(counts) < 300
    ),
    st.sampled_from([0.05, 0.3, 0.8, 1]),
    st.integers(0, 1000),
)
def test_any_lattice_is_connected_by_valid_moves(counts, valid_share, seed):
    draws = np.random.default_rng(seed).random(math.prod(counts))
    lattice = grid(*counts, rule=lambda _: draws <= max(valid_share, draws.min()))
    rows, levels = set(range(len(lattice.levels))), lattice.levels
    actions = build_actions(lattice)
    neighbours = actions.destinations.tolist()
    assert all(reachable(neighbours, start) == rows for start in rows)
    for axis in range(len(counts)):
        if (name := f"x{axis} +1") in actions.names:
            after = levels[actions.destinations[:, actions.names.index(name)], axis]
            assert ((after > levels[:, axis]) == (levels[:, axis] < levels[:, axis].max())).all()


@pytest.mark.parametrize("lattice", [LATTICE, grid(1, 17, 130), grid(5000)])
def test_encoded_neighbours_are_far_apart(lattice):
    encoded = encoded_states(lattice)
    assert len(np.unique(encoded, axis=0)) == len(encoded)
    destinations = build_actions(lattice).destinations
    moved = destinations != np.arange(len(encoded))[:, None]
    distance = np.abs(encoded[destinations] - encoded[:, None]).sum(axis=-1)
    assert distance[moved].min() >= 0.5
