"""Train a Double DQN in parallel environments, as one compiled loop."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, Key

from jaxfoil.search import environment, replay
from jaxfoil.search.environment import Walker
from jaxfoil.search.learner import Learner, new_learner, sharpened, update
from jaxfoil.search.network import Parameters, QNetwork, best_actions, initial_parameters
from jaxfoil.search.problem import Numbers, World
from jaxfoil.search.replay import Replay
from jaxfoil.search.sizes import Shapes

SETTLED_SHARE = 0.999  # of the checked starts
DIVERGED_ERROR = 100  # times the largest value that the rewards allow
DRAW_RANGE = 2.0**31  # random draws are the integers below this


class Curve(NamedTuple):
    """Training's own checks, one after each round."""

    loss: Float[Array, " rounds"]  # mean squared error of the round's updates
    end_reward: Float[Array, " rounds"]  # where the greedy policy ends, averaged over starts
    settled_share: Float[Array, " rounds"]  # of starts that end near the best reward met so far


class Trained(NamedTuple):
    parameters: Parameters
    policy: Int[Array, " designs"]  # the greedy action at each design
    ends: Int[Array, " designs"]  # where the greedy policy ends from each design
    rounds: Int[Array, ""]  # entries of the curve beyond this are NaN
    curve: Curve
    settled: Bool[Array, ""]
    diverged: Bool[Array, ""]


class Agent(NamedTuple):
    """Everything that survives a step."""

    learner: Learner
    walkers: Walker
    memory: Replay
    policy: Int[Array, " designs"]  # the greedy actions at the last check
    best_row: Int[Array, ""]  # the best design that any environment has met
    best_reward: Float[Array, ""]


def epsilon(numbers: Numbers, rounds_done: Float[Array, ""]) -> Float[Array, ""]:
    progress = jnp.minimum(rounds_done / numbers.exploration_rounds, 1)
    return numbers.epsilon_start + progress * (numbers.epsilon_end - numbers.epsilon_start)


def q_network(world: World, shapes: Shapes) -> QNetwork:
    return QNetwork(shapes.hidden_layers, shapes.hidden_width, world.destinations.shape[1])


def new_agent(world: World, shapes: Shapes, numbers: Numbers, key: Key[Array, ""]) -> Agent:
    designs, inputs = world.observations.shape
    parameters = initial_parameters(q_network(world, shapes), inputs, key)
    # Evenly spread rows and ages: restarts then come a few at every step, not all at once.
    rows = np.arange(shapes.environments) * designs // shapes.environments
    ages = np.arange(shapes.environments) % shapes.episode_steps
    return Agent(
        learner=new_learner(parameters, numbers),
        walkers=Walker(jnp.asarray(rows, jnp.int32), jnp.asarray(ages, jnp.int32)),
        memory=replay.empty_replay(shapes.replay_size, shapes.environments),
        policy=jnp.zeros(designs, jnp.int32),
        best_row=jnp.int32(0),
        best_reward=jnp.float32(-jnp.inf),
    )


def act(
    world: World,
    shapes: Shapes,
    numbers: Numbers,
    agent: Agent,
    steps_done: Int[Array, ""],
    draws: Int[Array, "2 environments"],
) -> Agent:
    """Take one ε-greedy step in every environment, and remember it."""
    designs, actions = world.destinations.shape
    # A draw's size decides whether to do a thing, and its remainder decides which.
    action_draw, restart_draw = draws
    explores = action_draw / DRAW_RANGE < epsilon(numbers, steps_done / shapes.round_steps)
    if shapes.reuse_policy:
        greedy = agent.policy[agent.walkers.row]
    else:
        seen = world.observations[agent.walkers.row]
        greedy = best_actions(q_network(world, shapes).values(agent.learner.online, seen))
    action = jnp.where(explores, jax.lax.rem(action_draw, actions), greedy)
    from_best = restart_draw / DRAW_RANGE < numbers.restart_share
    restart_row = jnp.where(from_best, agent.best_row, jax.lax.rem(restart_draw, designs))

    step = partial(environment.step, world.destinations, numbers.rewards, shapes.episode_steps)
    walkers, latest = jax.vmap(step)(agent.walkers, action, restart_row)
    top = latest.reward.argmax()
    better = latest.reward[top] > agent.best_reward
    return agent._replace(
        walkers=walkers,
        memory=replay.add(agent.memory, steps_done, latest),
        best_row=jnp.where(better, latest.next_row[top], agent.best_row),
        best_reward=jnp.maximum(latest.reward[top], agent.best_reward),
    )


def learn(
    world: World,
    shapes: Shapes,
    numbers: Numbers,
    agent: Agent,
    steps_done: Int[Array, ""],
    draws: Int[Array, "updates batch"],
) -> tuple[Agent, Float[Array, " updates"]]:
    """Update the networks on batches from replay. Also returns the losses."""
    batches = replay.sample(agent.memory, steps_done, draws)
    if shapes.sharpen_reward:
        # Replay keeps raw rewards, because the best one moves. The factor keeps values within 1.
        nearness = sharpened(batches.reward, agent.best_reward, numbers.resolution)
        batches = batches._replace(reward=(1 - numbers.gamma) * nearness)
    one_update = partial(update, q_network(world, shapes), world.observations, numbers)
    learner, losses = jax.lax.scan(one_update, agent.learner, batches)
    return agent._replace(learner=learner), losses


def check(
    world: World,
    shapes: Shapes,
    numbers: Numbers,
    agent: Agent,
    before: Trained,
    loss: Float[Array, ""],
) -> tuple[Agent, Trained]:
    """Follow the greedy policy after a round, and judge it by the agent's own experience."""
    values = q_network(world, shapes).values(agent.learner.online, world.observations)
    policy = best_actions(values)
    ends = environment.policy_ends(world.destinations, policy)
    end_rewards = numbers.rewards[ends]
    near_best = end_rewards >= agent.best_reward - numbers.resolution
    latest = Curve(loss, *jnp.stack([end_rewards, near_best]).mean(axis=1, where=world.checked))
    curve = jax.tree.map(lambda past, now: past.at[before.rounds].set(now), before.curve, latest)
    # Adam's bounded steps can leave a diverged network finite, so size counts as well as NaN.
    raw_bound = 1 + abs(agent.memory.reward).max() / (1 - numbers.gamma)
    largest_value = 1 if shapes.sharpen_reward else raw_bound
    sound = (abs(values) < DIVERGED_ERROR * largest_value).all()
    settled = latest.settled_share >= SETTLED_SHARE
    after = Trained(agent.learner.online, policy, ends, before.rounds + 1, curve, settled, ~sound)
    return agent._replace(policy=policy), after


def unfinished(shapes: Shapes, numbers: Numbers, so_far: Trained) -> Bool[Array, "..."]:
    # Until exploration ends, a better design may still turn up.
    explored = so_far.rounds >= numbers.exploration_rounds
    done = numbers.stop_when_settled & so_far.settled & explored
    return (so_far.rounds < shapes.max_rounds) & ~done & ~so_far.diverged


def start(world: World, shapes: Shapes, numbers: Numbers) -> tuple[Key[Array, ""], Agent, Trained]:
    weights_key, key = jax.random.split(jax.random.key(numbers.seed))
    agent = new_agent(world, shapes, numbers, weights_key)
    blank = jnp.full(shapes.max_rounds, jnp.nan, jnp.float32)
    untrained = Trained(
        parameters=agent.learner.online,
        policy=agent.policy,
        ends=jnp.zeros_like(agent.policy),
        rounds=jnp.int32(0),
        curve=Curve(blank, blank, blank),
        settled=jnp.bool(False),
        diverged=jnp.bool(False),
    )
    return key, agent, untrained


def one_round(
    world: World,
    shapes: Shapes,
    rounds_done: Int[Array, ""],
    numbers: Numbers,
    key: Key[Array, ""],
    agent: Agent,
    so_far: Trained,
) -> tuple[Agent, Trained]:
    """A run that has finished keeps its result, while the others of its batch go on."""
    for_acting = 2 * shapes.environments

    def act_and_learn(agent: Agent, step: Int[Array, ""]) -> tuple[Agent, Float[Array, " updates"]]:
        # One draw serves the whole step: each call of the generator adds to the compilation.
        count = for_acting + shapes.updates_per_step * shapes.batch_size
        bits = jax.random.bits(jax.random.fold_in(key, step), (count,), jnp.uint32)
        acting, learning = jnp.split((bits >> 1).astype(jnp.int32), [for_acting])
        agent = act(world, shapes, numbers, agent, step, acting.reshape(2, -1))
        return learn(
            world, shapes, numbers, agent, step + 1, learning.reshape(-1, shapes.batch_size)
        )

    steps = rounds_done * shapes.round_steps + jnp.arange(shapes.round_steps, dtype=jnp.int32)
    agent, losses = jax.lax.scan(act_and_learn, agent, steps)
    agent, after = check(world, shapes, numbers, agent, so_far, losses.mean())
    return agent, jax.tree.map(
        partial(jnp.where, unfinished(shapes, numbers, so_far)), after, so_far
    )


@partial(jax.jit, static_argnames="shapes")
def train(world: World, shapes: Shapes, numbers: Numbers) -> Trained:
    """Train a batch of agents: `numbers` and the result have a leading axis of runs.

    The loop is outside `vmap`, so that all runs write to the same slot of their replay.
    """
    keys, agents, untrained = jax.vmap(partial(start, world, shapes))(numbers)

    def next_round(state: tuple[Agent, Trained]) -> tuple[Agent, Trained]:
        this_round = partial(one_round, world, shapes, state[1].rounds.max())
        return jax.vmap(this_round)(numbers, keys, *state)

    def any_unfinished(state: tuple[Agent, Trained]) -> Bool[Array, ""]:
        return unfinished(shapes, numbers, state[1]).any()

    return jax.lax.while_loop(any_unfinished, next_round, (agents, untrained))[1]
