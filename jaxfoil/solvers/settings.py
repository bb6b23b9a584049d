"""The solvers' settings, apart from them so that checking these does not import JAX."""

from dataclasses import dataclass
from typing import Annotated, Literal

from jaxfoil.limits import Limits
from jaxfoil.solvers.openfoam.settings import OpenFoamSettings


@dataclass(frozen=True)
class BuiltinSettings:
    name: Literal["builtin"]
    turbulence: Literal["none", "spalart_allmaras"]
    refine: Annotated[float, Limits(at_least=0.25, at_most=8)]
    step_travel: Annotated[float, Limits(at_least=1e-4, at_most=1)]
    tolerance: Annotated[float, Limits(at_least=0, at_most=0.05)]
    max_cycles: Annotated[int, Limits(at_least=1, at_most=1000)]


SolverSettings = BuiltinSettings | OpenFoamSettings  # told apart by their names
