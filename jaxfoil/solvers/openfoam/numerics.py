"""How pimpleFoam discretises and solves: second order in space and time."""

from jaxfoil.solvers.openfoam.files import Entries

TURBULENCE = '"(k|epsilon|nuTilda)"'

SCHEMES: Entries = {
    "ddtSchemes": {"default": "backward"},
    "gradSchemes": {"default": "Gauss linear"},
    "divSchemes": {
        "default": "Gauss linear",
        "div(phi,U)": "Gauss linearUpwind grad(U)",
        r'"div\(phi,(k|epsilon|nuTilda)\)"': "Gauss limitedLinear 1",
    },
    "laplacianSchemes": {"default": "Gauss linear limited 0.5"},
    "interpolationSchemes": {"default": "linear"},
    "snGradSchemes": {"default": "limited 0.5"},
    # The distance matters only near the foil, where the mesh is rigid.
    "wallDist": {"method": "meshWave", "updateInterval": 25},
}

_MULTIGRID = {
    "solver": "GAMG",
    "smoother": "DICGaussSeidel",
    "updateInterval": 100,  # or a moving mesh is agglomerated anew in each step
    "maxIter": 50,
}
SOLUTION: Entries = {
    "solvers": {
        "p": _MULTIGRID | {"tolerance": 1e-4, "relTol": 0.1},
        "pFinal": _MULTIGRID | {"tolerance": 1e-4, "relTol": 0.05},
        '"(U|k|epsilon|nuTilda)(Final)?"': {
            "solver": "PBiCGStab",
            "preconditioner": "DILU",
            "tolerance": 1e-6,
            "relTol": 0.02,
            "maxIter": 50,
        },
    },
    "PIMPLE": {"nOuterCorrectors": 2, "nCorrectors": 1, "correctPhi": "no", "consistent": "yes"},
}
