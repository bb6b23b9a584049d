"""Seeds, and runs in a batch."""

from dataclasses import replace

import jax
import numpy as np
import pytest

from jaxfoil.search import ddqn
from jaxfoil.search import run as searching
from jaxfoil.search.problem import blank_numbers, build_world, numbers_of
from jaxfoil.search.run import Status, Task, Trainer, score, search
from jaxfoil.search.sizes import BATCH_BYTES, lanes_for, run_bytes, shapes_of
from tests.search.defaults import DEFAULTS
from tests.search.tables import grid

LATTICE = grid(40, 3)
REWARDS = np.random.default_rng(0).normal(size=120)
SHORT = replace(DEFAULTS, environments=64, replay_size=512, round_steps=2, max_rounds=3)
WORLD, SHAPES = build_world(LATTICE, encode_state=True), shapes_of(SHORT)


def numbers(seed=0, rewards=REWARDS, **changes):
    return numbers_of(rewards, 0.1, replace(SHORT, **changes), seed)


def batch(*runs, trainer=ddqn.train):
    stacked = jax.tree.map(lambda *leaves: np.stack(leaves), *runs)
    trained = jax.device_get(trainer(WORLD, SHAPES, stacked))
    return [jax.tree.map(lambda leaf, run=run: leaf[run], trained) for run in range(len(runs))]


def weights(trained):
    return np.concatenate([np.ravel(leaf) for leaf in jax.tree.leaves(trained.parameters)])


def test_a_seed_repeats_exactly_and_another_differs():
    first, again, other = (search(LATTICE, REWARDS, 0.1, SHORT, seed) for seed in (1, 1, 2))
    assert first.curve == again.curve != other.curve
    assert (weights(first) == weights(again)).all()


def test_seeds_differ_in_actions_and_samples_even_from_equal_weights(monkeypatch):
    new_agent, act, learn = ddqn.new_agent, ddqn.act, ddqn.learn
    drawn = {"acting": [], "learning": []}

    def recording(function, name):
        def record(*arguments):
            jax.debug.callback(lambda draws: drawn[name].append(draws.tobytes()), arguments[-1])
            return function(*arguments)

        return record

    monkeypatch.setattr(ddqn, "new_agent", lambda *given: new_agent(*given[:-1], jax.random.key(0)))
    monkeypatch.setattr(ddqn, "act", recording(act, "acting"))
    monkeypatch.setattr(ddqn, "learn", recording(learn, "learning"))
    # Without its own jit, so that the patched loop stays out of the compilation cache.
    first, second = batch(numbers(1), numbers(2), trainer=ddqn.train.__wrapped__)
    assert (weights(first) != weights(second)).any()
    assert [len(set(draws)) for draws in drawn.values()] == [2 * 6, 2 * 6]  # seeds by steps


def test_runs_in_a_batch_match_the_same_runs_alone():
    # The last stops after one round, as any design is near enough to the best on a flat table.
    early = numbers(3, np.ones(120), exploration_rounds=1)
    runs = numbers(1), numbers(2, -REWARDS, gamma=0.5, learning_rate=1e-3), early
    together = batch(*runs)
    assert [trained.rounds for trained in together] == [3, 3, 1]
    for run, trained in zip(runs, together, strict=True):
        assert weights(trained) == pytest.approx(weights(*batch(run)), abs=1e-4)


def test_in_padded_lanes_a_run_is_the_same_in_any_company(monkeypatch):
    monkeypatch.setattr(searching, "lanes_for", lambda *_: 4)  # as on a GPU
    trainer = Trainer(WORLD, SHAPES, jax.local_devices()[0])
    tasks = [
        Task(REWARDS * (1 + seed), 0.1, replace(SHORT, gamma=seed / 5), seed) for seed in range(3)
    ]
    for task, result in zip(tasks, trainer.search(tasks), strict=True):
        (alone,) = trainer.search([task])
        assert (result.curve, weights(result).tolist()) == (alone.curve, weights(alone).tolist())


@pytest.mark.parametrize(
    "large",
    [
        {"environments": 10**5},
        {"replay_size": 10**7},
        {"hidden_layers": 4, "hidden_width": 1024},
        {"batch_size": 30_000, "updates_per_step": 100, "reuse_policy": False},
    ],
)
def test_memory_bound_holds_and_cuts_the_batch(large):
    shapes = shapes_of(replace(SHORT, **large))
    size = run_bytes(shapes, *WORLD.observations.shape, WORLD.destinations.shape[1])
    used = ddqn.train.lower(WORLD, shapes, blank_numbers(120, 2)).compile().memory_analysis()
    assert 0.05 < (used.temp_size_in_bytes + used.output_size_in_bytes) / (2 * size) <= 1
    assert BATCH_BYTES / 2 < lanes_for("gpu", size) * size <= BATCH_BYTES


@pytest.mark.parametrize("fault", [{"rewards": np.full(120, np.nan)}, {"learning_rate": 1e3}])
def test_a_diverged_run_gives_no_number_and_leaves_its_neighbours_alone(fault):
    healthy = batch(numbers(1), numbers(2), numbers(3))
    mixed = batch(numbers(1), numbers(2, **fault), numbers(3))
    assert [bool(trained.diverged) for trained in mixed] == [False, True, False]
    assert all((weights(healthy[run]) == weights(mixed[run])).all() for run in (0, 2))
    result = score(mixed[1], REWARDS, 0.1, SHORT)
    assert result.status == Status.DIVERGED
    assert (result.pick, result.success_rate, result.parameters) == (None, None, None)


def test_sweeping_every_number_traces_once(monkeypatch):
    traces, new_agent = [], ddqn.new_agent
    monkeypatch.setattr(ddqn, "new_agent", lambda *given: traces.append(1) or new_agent(*given))
    unseen = replace(SHORT, batch_size=17)
    sweeps = {
        "learning_rate": (1e-4, 1e-3, 1e-2),
        "gamma": (0, 0.5, 0.9),
        "tau": (0.01, 0.1, 1),
        "epsilon_start": (0, 0.5, 1),
        "epsilon_end": (0, 0.5, 1),
        "exploration_rounds": (1, 2, 3),
        "restart_share": (0, 0.3, 0.6),
        "resolution": (0.01, 0.1, 1),
    }
    for name, values in sweeps.items():
        runs = [search(LATTICE, REWARDS, 0.1, replace(unseen, **{name: x}), 0) for x in values]
        assert len({run.curve for run in runs}) == 3, f"{name} has no effect"
    for seed in range(3):
        search(LATTICE, (seed + 1) * REWARDS, 0.1 * seed, unseen, seed)
    assert len(traces) == 1
