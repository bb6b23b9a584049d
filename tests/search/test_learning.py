"""The parts of the Double DQN, and what it converges to."""

from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxfoil.search import ddqn, environment, replay
from jaxfoil.search.environment import Transition, Walker
from jaxfoil.search.learner import double_q_target, new_learner, sharpened, update
from jaxfoil.search.problem import build_world, numbers_of
from jaxfoil.search.sizes import shapes_of
from tests.search.defaults import DEFAULTS, train_one
from tests.search.tables import grid

LINE = grid(9)
# From the left end, the best design lies beyond a lower peak and a valley.
REWARDS = np.array([0.2, 0.8, 0.1, 0.0, 0.0, 0.3, 0.5, 1.0, 0.4])
PLAIN = replace(
    DEFAULTS,
    environments=32,
    replay_size=512,
    episode_steps=2,
    max_rounds=60,
    learning_rate=1e-3,
    sharpen_reward=False,
    stop_when_settled=False,
    restart_share=0.0,
    epsilon_end=0.9,
)
WORLD, SHAPES = build_world(LINE, encode_state=True), shapes_of(PLAIN)
NETWORK = ddqn.q_network(WORLD, SHAPES)


def learnt(rewards, gamma):
    numbers = numbers_of(rewards, 0.1, replace(PLAIN, gamma=gamma), seed=0)
    trained = train_one(WORLD, SHAPES, numbers)
    return np.asarray(NETWORK.values(trained.parameters, WORLD.observations)), trained.ends


def value_iteration(gamma):
    after = np.clip(np.arange(9)[:, None] + [0, 1, -1], 0, 8)
    values = np.zeros((9, 3))
    for _ in range(500):
        values = (REWARDS + gamma * values.max(axis=1))[after]
    return values


@pytest.mark.parametrize(("gamma", "end_from_the_left"), [(0.5, 1), (0.96, 7)])
def test_values_converge_to_value_iteration(gamma, end_from_the_left):
    values, ends = learnt(REWARDS, gamma)
    assert values == pytest.approx(value_iteration(gamma), rel=0.02, abs=0.02)
    assert ends[0] == end_from_the_left


def test_constant_reward_is_bootstrapped_through_time_limits():
    # Episodes last two steps, so ending them for good would give less than 2 r.
    assert learnt(np.full(9, 0.5), gamma=0.9)[0] == pytest.approx(0.5 / (1 - 0.9), rel=0.02)


@pytest.mark.parametrize(("age", "expected"), [(0, Walker(7, 1)), (1, Walker(2, 0))])
def test_transition_holds_the_design_before_a_restart(age, expected):
    walker, transition = environment.step(
        WORLD.destinations, jnp.asarray(REWARDS), 2, Walker(6, age), action=1, restart_row=2
    )
    assert walker == expected
    assert transition == Transition(row=6, action=1, reward=1.0, next_row=7)


def test_policy_ends_follows_the_longest_path_and_stops_at_a_rest():
    assert environment.policy_ends(WORLD.destinations, jnp.ones(9, int)).tolist() == [8] * 9
    policy = jnp.array([1, 1, 0, 2, 2, 1, 1, 0, 2])
    assert environment.policy_ends(WORLD.destinations, policy).tolist() == [2] * 5 + [7] * 4


def test_replay_samples_only_and_all_of_the_latest_steps():
    memory = replay.empty_replay(size=5, environments=2)
    for step in range(1, 6):
        rows = jnp.array([10 * step, 10 * step + 1])
        memory = replay.add(memory, step - 1, Transition(rows, rows + 1, rows / 2, rows + 2))
        batch = replay.sample(memory, step, jnp.arange(60))
        kept = {10 * old + each for old in range(max(1, step - 2), step + 1) for each in (0, 1)}
        assert set(batch.row.tolist()) == kept
        assert (batch.next_row == 2 * batch.reward + 2).all()


def test_online_network_chooses_and_target_network_values():
    online, target = jnp.array([[0.0, 9.0, 1.0]]), jnp.array([[8.0, 2.0, 4.0]])
    assert double_q_target(jnp.ones(1), online, target, 0.5) == 1 + 0.5 * 2


def test_target_network_moves_by_tau():
    numbers = numbers_of(REWARDS, 0.1, replace(PLAIN, tau=0.25), seed=0)
    start = {"params": {"Dense_0": {"kernel": jnp.eye(9, 64), "bias": jnp.ones(64)}}}
    start["params"]["Dense_1"] = {"kernel": jnp.zeros((64, 3)), "bias": jnp.zeros(3)}
    batch = Transition(*jnp.array([[6], [1]]), jnp.ones(1), jnp.array([7]))
    step = jax.jit(update, static_argnums=0)
    after, loss = step(NETWORK, WORLD.observations, numbers, new_learner(start, numbers), batch)
    online, target = (net["params"]["Dense_1"]["bias"] for net in (after.online, after.target))
    assert loss == 1
    # Adam's first step is as long as the learning rate.
    assert online.tolist() == pytest.approx([0, PLAIN.learning_rate, 0], rel=1e-3)
    assert target.tolist() == pytest.approx((0.25 * online).tolist())


def test_sharpening_keeps_the_order_of_designs():
    nearness = sharpened(np.array([-50, 0, 19.85, 19.99, 20]), 20, 0.01)
    assert (np.diff(nearness) > 0).all()
    assert nearness[-2:] == pytest.approx([0.5, 1])


def actions_taken(settings, rounds_done, **changes):
    """The actions of one step, in which every random action is the second."""
    shapes, numbers = shapes_of(settings), numbers_of(REWARDS, 0.1, settings, seed=0)
    agent = jax.jit(ddqn.new_agent, static_argnums=1)(WORLD, shapes, numbers, jax.random.key(0))
    # With equal values the greedy action is the first.
    agent = agent._replace(learner=jax.tree.map(np.zeros_like, agent.learner), **changes)
    draws = np.linspace(0, 2**31 - 4, shapes.environments).astype(np.int32) // 3 * 3 + 1
    step = rounds_done * shapes.round_steps
    after = jax.jit(ddqn.act, static_argnums=1)(WORLD, shapes, numbers, agent, step, [draws] * 2)
    return after.memory.action[0]


@pytest.mark.parametrize(("rounds_done", "expected"), [(0, 0.9), (5, 0.5), (10, 0.1), (50, 0.1)])
def test_share_of_random_actions_follows_the_linear_schedule(rounds_done, expected):
    actions = actions_taken(replace(DEFAULTS, exploration_rounds=10), rounds_done)
    assert actions.mean() == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize(("reuse_policy", "expected"), [(True, 2), (False, 0)])
def test_greedy_action_is_the_last_checks_or_the_networks(reuse_policy, expected):
    greedy = replace(DEFAULTS, epsilon_start=0, reuse_policy=reuse_policy)
    assert (actions_taken(greedy, 0, policy=np.full(9, 2, np.int32)) == expected).all()
