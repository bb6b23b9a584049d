"""The paper's network: three normalised hidden layers, with the input projected onto the last."""

from functools import partial
from itertools import pairwise
from typing import Any

import flax.linen as nn
import numpy as np
from jaxtyping import Array, Float

# A GPU would otherwise round each factor to three digits, which shows in the predictions.
Dense = partial(nn.Dense, precision="highest")


class Network(nn.Module):
    widths: tuple[int, ...]

    @nn.compact
    def __call__(
        self, inputs: Float[Array, "rows inputs"], *, training: bool
    ) -> Float[Array, " rows"]:
        hidden = inputs
        for layer, width in enumerate(self.widths):
            hidden = Dense(width, use_bias=False, name=f"dense{layer}")(hidden)
            # With momentum 0, one last pass over all training rows sets the exact statistics.
            hidden = nn.silu(nn.BatchNorm(not training, momentum=0, name=f"norm{layer}")(hidden))
        hidden += Dense(self.widths[-1], use_bias=False, name="projection")(inputs)
        return Dense(1, name="head")(hidden)[:, 0]


def initial_parameters(
    inputs: int, widths: tuple[int, ...], random: np.random.Generator
) -> dict[str, Any]:
    """Weights uniform within ±1/√(the layer's inputs), under a head that predicts the mean."""

    def dense(before: int, after: int) -> dict[str, np.ndarray]:
        return {"kernel": (random.uniform(-1, 1, (before, after)) / before**0.5).astype("f")}

    params = {
        "projection": dense(inputs, widths[-1]),
        "head": {"kernel": np.zeros((widths[-1], 1), "f"), "bias": np.zeros(1, "f")},
    }
    for layer, (before, after) in enumerate(pairwise((inputs, *widths))):
        params[f"dense{layer}"] = dense(before, after)
        params[f"norm{layer}"] = {"scale": np.ones(after, "f"), "bias": np.zeros(after, "f")}
    return params
