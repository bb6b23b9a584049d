"""A fitted network with its scales, and predictions in the table's units."""

from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict
from jaxtyping import Array, Float

from jaxfoil.surrogate.network import Network

type Designs = Float[np.ndarray, "rows inputs"]


class Scale(NamedTuple):
    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> Scale:
        """A constant column keeps a spread of 1: its rounding must not pass for variation."""
        return cls(values.mean(axis=0), np.where(np.ptp(values, axis=0), values.std(axis=0), 1.0))

    def standardise(self, values: np.ndarray) -> np.ndarray:
        return ((values - self.mean) / self.spread).astype(np.float32)


class Model(NamedTuple):
    """One output's surrogate."""

    widths: tuple[int, ...]
    variables: dict[str, Any]  # Flax's `params` and `batch_stats`
    input_scale: Scale
    output_scale: Scale

    def predict(self, designs: Designs) -> Float[np.ndarray, " rows"]:
        standard = _apply(self.widths, self.variables, self.input_scale.standardise(designs))
        return self.output_scale.mean + self.output_scale.spread * np.asarray(standard, float)

    def to_arrays(self) -> dict[str, np.ndarray]:
        scales = {name: getattr(self, name)._asdict() for name in ("input_scale", "output_scale")}
        tree = {"widths": self.widths, **self.variables, **scales}
        return {key: np.atleast_1d(value) for key, value in flatten_dict(tree, sep="/").items()}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Model:
        tree = unflatten_dict(arrays, sep="/")
        scales = Scale(**tree.pop("input_scale")), Scale(**tree.pop("output_scale"))
        return cls(tuple(tree.pop("widths").tolist()), tree, *scales)


@partial(jax.jit, static_argnums=0)
def _apply(widths: tuple[int, ...], variables: dict[str, Any], inputs: Array) -> Any:
    return Network(widths).apply(variables, inputs, training=False)
