"""The Q-network and what it sees of a design."""

from typing import Any, cast

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, Key

from jaxfoil.design.space import Lattice
from jaxfoil.search.actions import STRIDE_RATIO, level_counts, strides

type Parameters = Any  # Flax's nested dictionary of arrays


class QNetwork(nn.Module):
    hidden_layers: int
    hidden_width: int
    actions: int

    @nn.compact
    def __call__(self, observation: Float[Array, "... inputs"]) -> Float[Array, "... actions"]:
        hidden = observation
        for _ in range(self.hidden_layers):
            hidden = nn.relu(nn.Dense(self.hidden_width)(hidden))
        return nn.Dense(self.actions)(hidden)

    @nn.nowrap
    def values(self, parameters: Parameters, observation: Array) -> Float[Array, "... actions"]:
        return cast("Array", self.apply(parameters, observation))


def best_actions(values: Float[Array, "... actions"]) -> Int[Array, "..."]:
    return jax.lax.argmax(values, values.ndim - 1, jnp.int32)


def initial_parameters(network: QNetwork, inputs: int, key: Key[Array, ""]) -> Parameters:
    """Every weight and bias uniform within ±1/√(its layer's inputs), as in PyTorch.

    They come from one draw, because compiling `network.init` takes as long as compiling training.
    """
    layers = jax.eval_shape(network.init, key, jax.ShapeDtypeStruct((inputs,), jnp.float32))
    shapes = {name: layer["kernel"].shape for name, layer in layers["params"].items()}
    sizes = [(fan_in + 1) * fan_out for fan_in, fan_out in shapes.values()]
    draws = jax.random.uniform(key, (sum(sizes),), jnp.float32, -1, 1)
    parameters = {}
    for (name, (fan_in, fan_out)), part in zip(
        shapes.items(), jax.lax.split(draws, sizes), strict=True
    ):
        weights = part.reshape(fan_in + 1, fan_out) * fan_in**-0.5
        parameters[name] = {"kernel": weights[:-1], "bias": weights[-1]}
    return {"params": parameters}


def encoded_states(lattice: Lattice) -> Float[np.ndarray, "designs inputs"]:
    """Each variable's state as hat functions, one set for each stride of its actions.

    The coarsest set spans the variable, and each finer set repeats between two coarser knots, like
    the hands of a clock. Designs one fine step apart then differ as clearly as distant ones.
    """
    hats = []
    for count, levels in zip(level_counts(lattice), lattice.levels.T, strict=True):
        for stride in strides(count):
            position = np.arange(count)[:, None] / stride
            if stride == strides(count)[-1]:
                offset = position - np.arange(np.ceil(position.max()) + 1)
            else:
                half = STRIDE_RATIO / 2
                offset = (position - np.arange(STRIDE_RATIO) + half) % STRIDE_RATIO - half
            hats.append(np.maximum(1 - np.abs(offset), 0).astype(np.float32)[levels])
    return np.hstack(hats)
