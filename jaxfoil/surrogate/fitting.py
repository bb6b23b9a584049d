"""Fitting one network for each output: Huber loss, AdamW and a schedule, in a compiled loop.

All random draws are NumPy's: JAX's generator would take longer to compile than the loop does.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, cast

import chex
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.flatten_util import ravel_pytree
from jaxtyping import Array, Float

from jaxfoil.runtime import in_parallel
from jaxfoil.surrogate.model import Designs, Model, Scale
from jaxfoil.surrogate.network import Network, initial_parameters
from jaxfoil.surrogate.settings import SurrogateSettings

WARM_UP_SHARE = 0.05
SECOND_MOMENT_DECAY = 0.95
MOST_WATCHED = 24
STEPS_A_CALL = 125  # between calls, Ctrl-C gets through and the outputs take turns on the cores


class Numbers(NamedTuple):
    """Traced settings: changing them compiles nothing."""

    steps: Array
    learning_rate: Array
    weight_decay: Array
    huber_delta: Array


class Progress(NamedTuple):
    step: Array
    first_row: Array  # of the next batch
    weights: Float[Array, " weights"]  # as one vector, so that the optimiser is one kernel
    moments: optax.OptState


def fit(
    designs: Designs,
    outputs: Mapping[str, np.ndarray],
    settings: SurrogateSettings,
    watch: Callable[[str, int, Model], None] = lambda *_: None,
) -> dict[str, Model]:
    """Fit to all the given rows, for a fixed number of steps: nothing is stopped or chosen.

    `watch` sees each output's model now and then, with the steps so far.
    """
    random = np.random.default_rng(settings.seed)
    order = random.permutation(len(designs))
    input_scale = Scale.of(designs)
    inputs = input_scale.standardise(designs[order])
    rates = np.float32([settings.learning_rate, settings.weight_decay, settings.huber_delta])
    numbers = Numbers(*jax.device_put([np.int32(settings.steps), *rates]))
    params = initial_parameters(inputs.shape[1], settings.widths, random)
    weights = np.concatenate([leaf.ravel() for leaf in jax.tree.leaves(params)])
    # Adam starts from zeros, and running its `init` would cost a compilation.
    blank = jax.eval_shape(_optimiser(numbers).init, weights)
    moments = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), blank)
    start = Progress(*jax.device_put([np.int32(0), np.int32(0), weights, moments]))
    shapes = settings.widths, min(settings.batch_size, len(inputs))
    # Compiled ahead, or each thread would compile for itself.
    train = _train.lower(*shapes, numbers, params, start, inputs, inputs[:, 0]).compile()

    calls = -(-settings.steps // STEPS_A_CALL)

    def fit_one(name: str, checkpoint: Callable[[], None]) -> Model:
        scale, progress = Scale.of(outputs[name]), start
        targets = scale.standardise(outputs[name][order])
        for calls_left in reversed(range(calls)):
            checkpoint()
            progress, variables = train(numbers, params, progress, inputs, targets)
            model = Model(settings.widths, jax.device_get(variables), input_scale, scale)
            if calls_left % -(-calls // MOST_WATCHED) == 0:
                watch(name, int(progress.step), model)
        return model

    return dict(zip(outputs, in_parallel(fit_one, outputs, len(outputs)), strict=True))


def _optimiser(numbers: Numbers) -> optax.GradientTransformation:
    def schedule(step: Any) -> Array:
        done = (step + 0.5) / numbers.steps
        return numbers.learning_rate * jnp.minimum(done / WARM_UP_SHARE, 1 - done)

    return optax.adamw(schedule, b2=SECOND_MOMENT_DECAY, weight_decay=numbers.weight_decay)


@partial(jax.jit, static_argnums=(0, 1))
def _train(
    widths: tuple[int, ...],
    batch_size: int,
    numbers: Numbers,
    layout: dict[str, Any],
    progress: Progress,
    inputs: Float[Array, "rows inputs"],
    targets: Float[Array, " rows"],
) -> tuple[Progress, dict[str, Any]]:
    """Some more steps, and Flax's variables after them. A batch is the next stretch of rows."""
    chex.assert_equal_shape_prefix([inputs, targets], 1)
    as_tree = ravel_pytree(layout)[1]

    def forward(weights: Array, rows: Array) -> Any:
        variables = {"params": as_tree(weights)}
        return Network(widths).apply(variables, rows, training=True, mutable="batch_stats")

    def loss(weights: Array, first_row: Array) -> Array:
        whole = batch_size == len(inputs)
        rows = slice(None) if whole else (first_row + jnp.arange(batch_size)) % len(inputs)
        predicted = forward(weights, inputs[rows])[0]
        return optax.huber_loss(predicted, targets[rows], delta=numbers.huber_delta).mean()

    def update(now: Progress) -> Progress:
        gradient = jax.grad(loss)(now.weights, now.first_row)
        change, moments = _optimiser(numbers).update(gradient, now.moments, now.weights)
        first_row = (now.first_row + batch_size) % len(inputs)
        return Progress(now.step + 1, first_row, now.weights + cast("Array", change), moments)

    last = jnp.minimum(progress.step + STEPS_A_CALL, numbers.steps)
    progress = jax.lax.while_loop(lambda now: now.step < last, update, progress)
    return progress, {"params": as_tree(progress.weights), **forward(progress.weights, inputs)[1]}
