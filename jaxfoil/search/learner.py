"""One Double DQN update: the target, a gradient step, and the soft update of the target network."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float

from jaxfoil.search.environment import Transition
from jaxfoil.search.network import Parameters, QNetwork
from jaxfoil.search.problem import Numbers


class Learner(NamedTuple):
    online: Parameters
    target: Parameters
    optimizer: optax.OptState


def new_learner(parameters: Parameters, numbers: Numbers) -> Learner:
    return Learner(parameters, parameters, _optimizer(numbers).init(parameters))


def sharpened(
    reward: Float[Array, "..."], best_met: Float[Array, ""], resolution: Float[Array, ""]
) -> Float[Array, "..."]:
    """1 at the best reward met so far, 1/2 at `resolution` below it, and towards 0 further down.

    The order of designs is kept. But a second peak, however near in height, is now worth so little
    that leaving it pays, whatever valley lies between.
    """
    return resolution / (resolution + (best_met - reward))


def double_q_target(
    reward: Float[Array, " batch"],
    online_next: Float[Array, "batch actions"],
    target_next: Float[Array, "batch actions"],
    gamma: Float[Array, ""],
) -> Float[Array, " batch"]:
    """The online network chooses the next action and the target network values it."""
    return reward + gamma * _value_of(target_next, online_next.argmax(axis=-1))


def update(
    network: QNetwork,
    observations: Float[Array, "designs inputs"],
    numbers: Numbers,
    learner: Learner,
    batch: Transition,
) -> tuple[Learner, Float[Array, ""]]:
    """Learn from one batch. Also returns its mean squared error before the step."""
    after = observations[batch.next_row]
    online_next, target_next = (
        network.values(learner.online, after),
        network.values(learner.target, after),
    )
    wanted = double_q_target(batch.reward, online_next, target_next, numbers.gamma)

    def squared_error(parameters: Parameters) -> Float[Array, ""]:
        values = network.values(parameters, observations[batch.row])
        return jnp.square(_value_of(values, batch.action) - wanted).mean()

    loss, gradient = jax.value_and_grad(squared_error)(learner.online)
    change, optimizer = _optimizer(numbers).update(gradient, learner.optimizer)
    online = optax.apply_updates(learner.online, change)
    target = optax.incremental_update(online, learner.target, numbers.tau)
    return Learner(online, target, optimizer), loss


def _optimizer(numbers: Numbers) -> optax.GradientTransformation:
    return optax.adam(numbers.learning_rate)


def _value_of(values: Float[Array, "batch actions"], action: Array) -> Float[Array, " batch"]:
    # A mask, because the gradient of indexing is a scatter, which is slow on a CPU.
    return (values * jax.nn.one_hot(action, values.shape[-1], dtype=values.dtype)).sum(axis=-1)
