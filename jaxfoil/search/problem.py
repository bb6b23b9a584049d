"""The trainer's inputs, split by how runs may share them: a lattice, shapes, and numbers."""

from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Bool, Float, Int, UInt32

from jaxfoil.design.space import Lattice
from jaxfoil.search.actions import build_actions
from jaxfoil.search.network import encoded_states
from jaxfoil.search.settings import AgentSettings

HELD_OUT_STARTS = 256


class World(NamedTuple):
    """What all runs on one lattice share."""

    observations: Float[Array, "designs inputs"]
    destinations: Int[Array, "designs actions"]
    checked: Bool[Array, " designs"]  # see `checked_starts`


class Numbers(NamedTuple):
    """Traced settings. Stack several runs' numbers to `vmap` over them."""

    seed: UInt32[Array, ""]
    rewards: Float[Array, " designs"]
    resolution: Float[Array, ""]  # in units of reward
    learning_rate: Float[Array, ""]
    gamma: Float[Array, ""]
    tau: Float[Array, ""]
    epsilon_start: Float[Array, ""]
    epsilon_end: Float[Array, ""]
    exploration_rounds: Float[Array, ""]
    restart_share: Float[Array, ""]
    stop_when_settled: Bool[Array, ""]


def held_out_starts(designs: int) -> Int[np.ndarray, " starts"]:
    """The random starts that measure success: the same for every run, so that runs compare.

    A small lattice gives half of its designs, and keeps the rest for training's own checks.
    """
    count = min(HELD_OUT_STARTS, (designs + 1) // 2)
    return np.random.default_rng(0).choice(designs, count, replace=False)


def checked_starts(designs: int) -> Bool[np.ndarray, " designs"]:
    """Mark the starts that may stop training and choose the pick: all that are not held out."""
    checked = ~np.isin(np.arange(designs), held_out_starts(designs))
    return checked if designs > 1 else ~checked  # a lone design has to serve as both


def build_world(lattice: Lattice, encode_state: bool) -> World:
    observations = encoded_states(lattice) if encode_state else lattice.state
    arrays = observations, build_actions(lattice).destinations, checked_starts(len(observations))
    return World(*jax.device_put(arrays))


def numbers_of(
    rewards: Float[np.ndarray, " designs"], tolerance: float, settings: AgentSettings, seed: int
) -> Numbers:
    """Fixed types, so that `gamma=0` and `gamma=0.9` share a compilation."""
    # A flat table has no tolerance, but sharpening divides by the resolution.
    resolution = max(settings.resolution * tolerance, 1e-30)
    given = vars(settings) | {"seed": seed, "rewards": rewards, "resolution": resolution}
    return _typed(given)


def blank_numbers(designs: int, lanes: int) -> Numbers:
    """Enough to compile a batch."""
    scalars = dict.fromkeys(Numbers._fields, np.zeros(lanes))
    return _typed(scalars | {"rewards": np.zeros((lanes, designs))})


def _typed(given: dict[str, Any]) -> Numbers:
    types = {"seed": np.uint32, "stop_when_settled": bool}
    with np.errstate(over="ignore"):  # a rate beyond single precision diverges like any large one
        arrays: list[Any] = [
            np.asarray(given[x], types.get(x, np.float32)) for x in Numbers._fields
        ]
    return Numbers(*arrays)
