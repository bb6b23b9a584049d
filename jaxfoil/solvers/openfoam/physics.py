"""The water's properties and boundary conditions, in chords and cycles."""

from typing import Any

from jaxfoil.solvers.openfoam.files import WALLS, Entries, as_vector
from jaxfoil.solvers.openfoam.mesh import Mesh

MODELS = {"spalart_allmaras": "SpalartAllmaras", "realizable_k_epsilon": "realizableKE"}
WORKING_RATIO = 3.0  # Spalart-Allmaras's viscosity over the water's, in the oncoming stream
INTENSITY, EDDY_RATIO = 0.05, 10.0  # of that stream for k-epsilon; the paper gives none
# Powers of length and time.
UNITS = {
    "U": (1, -1),
    "p": (2, -2),
    "nut": (2, -1),
    "nuTilda": (2, -1),
    "k": (2, -2),
    "epsilon": (2, -3),
}


def properties(turbulence: str, viscosity: float) -> dict[str, Entries]:
    model: Entries = {"simulationType": "laminar"}
    if turbulence in MODELS:
        model = {"simulationType": "RAS", "RAS": {"RASModel": MODELS[turbulence]}}
    return {
        "transportProperties": {"transportModel": "Newtonian", "nu": viscosity},
        "turbulenceProperties": model,
    }


def first_fields(
    mesh: Mesh, turbulence: str, viscosity: float, stream: float
) -> dict[str, Entries]:
    """The undisturbed stream, and what holds on each boundary."""
    velocity = f"uniform {as_vector(stream)}"
    # The inlet follows a file that is written anew for each cycle.
    inflow = {"type": "tableFile", "file": '"<constant>/inflow"'}
    fields = {
        "U": _field(
            velocity,
            foil={"type": "movingWallVelocity"},
            banks={"type": "noSlip"},
            inlet={"type": "uniformFixedValue", "uniformValue": inflow},
            outlet={"type": "inletOutlet", "inletValue": "uniform (0 0 0)"},
            rim={"type": "freestreamVelocity", "freestreamValue": velocity},
        ),
        "p": _field(
            "uniform 0",
            **{name: {"type": "zeroGradient"} for name in (*WALLS, "inlet")},
            outlet={"type": "fixedValue"},
            rim={"type": "freestreamPressure", "freestreamValue": "uniform 0"},
        ),
    }
    if turbulence == "spalart_allmaras":
        wall = {"type": "fixedValue", "value": "uniform 0"}
        fields["nuTilda"] = _carried(WORKING_RATIO * viscosity, wall)
    elif turbulence == "realizable_k_epsilon":
        energy = 1.5 * (INTENSITY * stream) ** 2
        fields["k"] = _carried(energy, {"type": "kqRWallFunction"})
        fields["epsilon"] = _carried(
            0.09 * energy**2 / (EDDY_RATIO * viscosity), {"type": "epsilonWallFunction"}
        )
    if turbulence in MODELS:
        walls = {name: {"type": "nutUSpaldingWallFunction"} for name in WALLS}
        open_ends = {name: {"type": "calculated"} for name in ("inlet", "outlet", "rim")}
        fields["nut"] = _field("uniform 0", **walls, **open_ends)
    return {
        name: {
            "dimensions": "[0 {} {} 0 0 0 0]".format(*UNITS[name]),
            "internalField": field["internalField"],
            "boundaryField": {patch: field[patch] for patch in (*mesh.patches, "planes")},
        }
        for name, field in fields.items()
    }


def _carried(level: float, wall: dict[str, str]) -> dict[str, Any]:
    """A quantity that has its `level` wherever water enters."""
    entering = {"type": "inletOutlet", "inletValue": f"uniform {level}"}
    open_ends = dict.fromkeys(("inlet", "outlet", "rim"), entering)
    return _field(f"uniform {level}", **dict.fromkeys(WALLS, wall), **open_ends)


def _field(value: str, **patches: dict[str, Any]) -> dict[str, Any]:
    started = {name: {"value": value} | condition for name, condition in patches.items()}
    return {"internalField": value, "planes": {"type": "empty"}, **started}
