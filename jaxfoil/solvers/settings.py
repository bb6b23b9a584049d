"""The solvers' settings, apart from them so that checking these does not import JAX."""

from dataclasses import dataclass
from typing import Annotated, Literal

from jaxfoil.limits import InputError, Limits
from jaxfoil.solvers.openfoam.settings import OpenFoamSettings

MOST_FRAMES = 1024  # of the default grid's size


@dataclass(frozen=True)
class BuiltinSettings:
    name: Literal["builtin"]
    turbulence: Literal["none", "spalart_allmaras"]
    refine: Annotated[float, Limits(at_least=0.25, at_most=8)]
    step_travel: Annotated[float, Limits(at_least=1e-4, at_most=1)]
    tolerance: Annotated[float, Limits(at_least=0, at_most=0.05)]
    max_cycles: Annotated[int, Limits(at_least=1, at_most=1000)]


SolverSettings = BuiltinSettings | OpenFoamSettings  # told apart by their names
Frames = Annotated[int, Limits(at_least=0, at_most=200)]


def frames_for(solver: SolverSettings, wanted: int) -> int:
    """Only the built-in solver gives fields."""
    if solver.name != "builtin":
        return 0
    if wanted > (most := int(MOST_FRAMES / solver.refine**2)):
        raise InputError(
            f"frames={wanted}: must be at most {most} at solver.refine={solver.refine:g}, "
            "or the fields would fill the memory."
        )
    return wanted
