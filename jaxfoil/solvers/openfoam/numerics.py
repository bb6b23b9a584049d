"""How pimpleFoam discretises and solves: the flow is second order in space and time."""

from jaxfoil.solvers.openfoam.files import Entries

SCHEMES: Entries = {
    # k and epsilon are first order, which keeps them positive.
    "ddtSchemes": {"default": "backward", "ddt(k)": "Euler", "ddt(epsilon)": "Euler"},
    "gradSchemes": {"default": "Gauss linear"},
    "divSchemes": {
        "default": "Gauss linear",
        "div(phi,U)": "Gauss linearUpwind grad(U)",
        "div(phi,nuTilda)": "Gauss limitedLinear 1",
        "div(phi,k)": "Gauss upwind",
        "div(phi,epsilon)": "Gauss upwind",
    },
    "laplacianSchemes": {"default": "Gauss linear corrected"},
    "interpolationSchemes": {"default": "linear"},
    "snGradSchemes": {"default": "corrected"},
    # The distance matters only near the foil, where the mesh is rigid.
    "wallDist": {"method": "meshWave", "updateInterval": 25},
}

_MULTIGRID = {
    "solver": "GAMG",
    "smoother": "DICGaussSeidel",
    "updateInterval": 100,  # or a moving mesh is agglomerated anew in each step
    "maxIter": 50,
}
_SOLVERS = {
    "p": _MULTIGRID | {"tolerance": 1e-4, "relTol": 0.1},
    "pFinal": _MULTIGRID | {"tolerance": 1e-4, "relTol": 0.05},
    '"(U|k|epsilon|nuTilda)(Final)?"': {
        "solver": "PBiCGStab",
        "preconditioner": "DILU",
        "tolerance": 1e-6,
        "relTol": 0.02,
        "maxIter": 50,
    },
}
# Spalart-Allmaras's production lags a step behind, which makes an error of first order in the
# loads. It gets a pass in each outer iteration, and this many times the steps.
LAGGING_MODEL, LAGGING_STEPS = "spalart_allmaras", 1.5


def solution(turbulence: str) -> Entries:
    """A single outer iteration blows up in the small cells at the trailing edge."""
    pimple = {
        "nOuterCorrectors": 2,
        "nCorrectors": 1,
        "consistent": "yes",
        "correctPhi": "no",
        "turbOnFinalIterOnly": "no" if turbulence == LAGGING_MODEL else "yes",
    }
    return {"solvers": _SOLVERS, "PIMPLE": pimple}
