"""OpenFOAM's settings. Their defaults and meanings are in conf/solver/openfoam.yaml."""

from dataclasses import dataclass
from typing import Annotated, Literal

from jaxfoil.limits import Limits


@dataclass(frozen=True)
class OpenFoamSettings:
    name: Literal["openfoam"]
    turbulence: Literal["none", "spalart_allmaras", "realizable_k_epsilon"]
    channel_losses: Literal["estimated", "simulated"]
    refine: Annotated[float, Limits(at_least=0.25, at_most=8)]
    step_travel: Annotated[float, Limits(at_least=1e-4, at_most=1)]
    nudge: Annotated[float, Limits(at_least=-5, at_most=5)]
    tolerance: Annotated[float, Limits(at_least=0, at_most=0.05)]
    max_cycles: Annotated[int, Limits(at_least=1, at_most=1000)]
