"""A fitted network with its scales, and predictions in the table's units."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict
from jaxtyping import Array, Float

from jaxfoil.runtime import in_parallel
from jaxfoil.surrogate.network import Network

type Designs = Float[np.ndarray, "rows inputs"]

CHUNK = 1024  # rows a call: one compilation serves every size, and a layer stays in the cache


class Scale(NamedTuple):
    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> Scale:
        """A constant column keeps a spread of 1: its rounding must not pass for variation."""
        return cls(values.mean(axis=0), np.where(np.ptp(values, axis=0), values.std(axis=0), 1.0))

    def standardise(self, values: np.ndarray) -> np.ndarray:
        return ((values - self.mean) / self.spread).astype(np.float32)

    def restore(self, standard: Any) -> Any:
        return self.mean + self.spread * standard


class Model(NamedTuple):
    """One output's surrogate."""

    widths: tuple[int, ...]
    variables: dict[str, Any]  # Flax's `params` and `batch_stats`
    input_scale: Scale
    output_scale: Scale

    def apply(self, standard: Array) -> Float[Array, " rows"]:
        """From standardised inputs to the standardised output."""
        return _apply(self.widths, self.variables, standard)

    def predict(self, designs: Designs) -> Float[np.ndarray, " rows"]:
        standard = in_chunks(self.apply, self.input_scale.standardise(designs))
        return self.output_scale.restore(standard.astype(float))

    def to_arrays(self) -> dict[str, np.ndarray]:
        scales = {name: getattr(self, name)._asdict() for name in ("input_scale", "output_scale")}
        tree = {"widths": self.widths, **self.variables, **scales}
        return {key: np.atleast_1d(value) for key, value in flatten_dict(tree, sep="/").items()}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Model:
        tree = unflatten_dict(arrays, sep="/")
        scales = Scale(**tree.pop("input_scale")), Scale(**tree.pop("output_scale"))
        return cls(tuple(tree.pop("widths").tolist()), tree, *scales)


def to_arrays(models: Sequence[Model]) -> dict[str, np.ndarray]:
    """Each key stands behind its model's position and a slash."""
    return {
        f"{position}/{key}": array
        for position, model in enumerate(models)
        for key, array in model.to_arrays().items()
    }


def from_arrays(arrays: dict[str, np.ndarray]) -> list[Model]:
    by_position: dict[int, dict[str, np.ndarray]] = {}
    for key, array in arrays.items():
        position, _, name = key.partition("/")
        by_position.setdefault(int(position), {})[name] = array
    return [Model.from_arrays(by_position[position]) for position in sorted(by_position)]


def apply_all(models: Sequence[Model], standard: Array) -> Float[Array, "rows outputs"]:
    """Models of one table share their input scale."""
    return jnp.stack([model.apply(standard) for model in models], axis=1)


def in_chunks(function: Callable[[Any], Any], rows: np.ndarray) -> np.ndarray:
    """A compiled function of rows, for any number of them, on every core."""

    def one(first: int, _: Any = None) -> np.ndarray:
        chunk = rows[first : first + CHUNK]
        padded = np.pad(chunk, ((0, CHUNK - len(chunk)), (0, 0))) if len(chunk) < CHUNK else chunk
        return np.asarray(function(padded))[: len(chunk)]

    first, *rest = range(0, max(len(rows), 1), CHUNK)
    # The first call compiles, or each thread would compile for itself.
    return np.concatenate([one(first), *in_parallel(one, rest, None)])


@partial(jax.jit, static_argnums=0)
def _apply(widths: tuple[int, ...], variables: dict[str, Any], inputs: Array) -> Any:
    return Network(widths).apply(variables, inputs, training=False)
