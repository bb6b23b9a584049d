"""A case folder for pimpleFoam, which runs it a leg at a time. Units are chords and cycles."""

import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from jaxfoil.solvers.openfoam import numerics, physics
from jaxfoil.solvers.openfoam.files import (
    Entries,
    as_list,
    as_vector,
    write_file,
    write_mesh,
    write_points,
)
from jaxfoil.solvers.openfoam.mesh import Indices, Mesh, areas_and_centres

PUSHED_CENTRE, PUSHED_SIZE = 2.0, 1.6 + 1.1j  # of the part of the wake that is nudged


class Leg(NamedTuple):
    """Steps for one call of pimpleFoam. Each column starts with the instant before them."""

    time: Float[np.ndarray, " steps+1"]
    heave: Float[np.ndarray, " steps+1"]
    pitch: Float[np.ndarray, " steps+1"]
    stream: Float[np.ndarray, " steps+1"]
    push: Float[np.ndarray, " steps+1"]  # upward acceleration of the near wake


def write_case(folder: Path, mesh: Mesh, turbulence: str, viscosity: float, first: Leg) -> None:
    start = folder / f"{first.time[0]:.10g}"
    write_mesh(folder / "constant", mesh, _moving_zones(mesh) | {"wake": _wake(mesh)})
    write_points(start, mesh.points_at(first.heave[0], first.pitch[0]))
    for name, field in physics.first_fields(mesh, turbulence, viscosity, first.stream[0]).items():
        write_file(start / name, field, "volVectorField" if name == "U" else "volScalarField")
    for name, entries in physics.properties(turbulence, viscosity).items():
        write_file(folder / "constant" / name, entries)
    write_file(folder / "constant/dynamicMeshDict", _mesh_motion(mesh))
    write_file(folder / "system/fvSchemes", numerics.SCHEMES)
    write_file(folder / "system/fvSolution", numerics.solution(turbulence))


def write_leg(folder: Path, mesh: Mesh, leg: Leg) -> None:
    write_file(folder / "system/controlDict", _control(mesh, leg))
    write_file(folder / "constant/fvOptions", {"push": _push(leg)} if leg.push.any() else {})
    (folder / "constant/inflow").write_text(_table(leg.time, list(map(as_vector, leg.stream))))
    shifts, turns = mesh.rings.motion(leg.heave, leg.pitch)
    for ring in _moving_rings(mesh):
        poses = zip(shifts[ring].tolist(), np.degrees(turns[ring]).tolist(), strict=True)
        rows = [f"({as_vector(shift)} (0 0 {turn}))" for shift, turn in poses]
        (folder / f"constant/ring{ring}").write_text(_table(leg.time, rows))


def read_leg(folder: Path, leg: Leg) -> Float[np.ndarray, "4 steps"]:
    """Thrust, lift, nose-up moment about the pivot, and the inlet's pressure (0 in open water)."""

    def columns(function: str, file: str) -> np.ndarray:
        (path,) = folder.glob(f"postProcessing/{function}/*/{file}")
        table = np.loadtxt(path, ndmin=2)
        if len(table) != len(leg.time) - 1:
            raise ValueError(f"{file} has {len(table)} of {len(leg.time) - 1} steps.")
        return table.T

    _, drag, lift, *_ = columns("loads", "force.dat")
    about_origin = columns("loads", "moment.dat")[3]  # anticlockwise
    pressure = np.zeros_like(drag)
    if (folder / "postProcessing/inlet").exists():
        pressure = columns("inlet", "surfaceFieldValue.dat")[1]
    return np.array([-drag, lift, -about_origin - leg.heave[1:] * drag, pressure])


def discard_leg(folder: Path) -> None:
    """Keep only the state that the next leg starts from."""
    *past, _ = sorted(folder.glob("[-0-9]*"), key=lambda path: float(path.name))
    for path in (*past, folder / "postProcessing"):
        shutil.rmtree(path)


def _control(mesh: Mesh, leg: Leg) -> Entries:
    functions = {
        "loads": {
            "type": "forces",
            "libs": "(forces)",
            "patches": "(foil)",
            "rho": "rhoInf",
            "rhoInf": 1,
            "CofR": "(0 0 0)",
            "log": "no",
        }
    }
    if "inlet" in mesh.patches:
        functions["inlet"] = {
            "type": "surfaceFieldValue",
            "libs": "(fieldFunctionObjects)",
            "regionType": "patch",
            "name": "inlet",
            "operation": "areaAverage",
            "fields": "(p)",
            "writeFields": "no",
            "log": "no",
        }
    duration = leg.time[-1] - leg.time[0]
    return {
        "application": "pimpleFoam",
        "startFrom": "latestTime",
        "stopAt": "endTime",
        "endTime": leg.time[-1],
        "deltaT": duration / (len(leg.time) - 1),
        "writeControl": "runTime",
        "writeInterval": duration,
        "writeFormat": "binary",
        "writePrecision": 10,
        "timePrecision": 10,
        "runTimeModifiable": "no",
        "functions": functions,
    }


def _mesh_motion(mesh: Mesh) -> Entries:
    """A later zone overrules an earlier one, so each keeps only its outer ring of points."""
    zones = {
        f"ring{ring}": {
            "solidBodyMotionFunction": "tabulated6DoFMotion",
            "timeDataFileName": f'"<constant>/ring{ring}"',
            "interpolationScheme": "linear",
            "CofG": as_vector(mesh.rings.hub),
        }
        for ring in reversed(_moving_rings(mesh))
    }
    return {
        "dynamicFvMesh": "dynamicMotionSolverFvMesh",
        "motionSolver": "multiSolidBodyMotionSolver",
        "multiSolidBodyMotionSolverCoeffs": zones,
    }


def _moving_rings(mesh: Mesh) -> range:
    """From the last ring of points that rides with the foil to the last that moves at all."""
    share = mesh.rings.turn_share + mesh.rings.shift_share
    return range(np.count_nonzero(share == 2) - 1, np.count_nonzero(share))


def _moving_zones(mesh: Mesh) -> dict[str, Indices]:
    rings = _moving_rings(mesh)
    cells = np.arange(rings[-1] * mesh.rings.spokes)
    zones = np.split(cells, mesh.rings.spokes * np.array(rings[:-1], int))
    return {f"ring{ring}": zone for ring, zone in zip(rings, zones, strict=True)}


def _wake(mesh: Mesh) -> Indices:
    offset = 2 * (areas_and_centres(mesh.points, mesh.cells)[1] - PUSHED_CENTRE)
    inside = (abs(offset.real) < PUSHED_SIZE.real) & (abs(offset.imag) < PUSHED_SIZE.imag)
    return np.flatnonzero(inside)


def _push(leg: Leg) -> Entries:
    table = _table(leg.time, [as_vector(1j * push) for push in leg.push])
    return {
        "type": "vectorSemiImplicitSource",
        "selectionMode": "cellZone",
        "cellZone": "wake",
        "volumeMode": "specific",
        "sources": {"U": {"explicit": f"table {table}", "implicit": "none"}},
    }


def _table(time: np.ndarray, values: list[str]) -> str:
    """With a row to spare at the end, since OpenFOAM's clock gathers rounding."""
    rows = zip([*time.tolist(), time[-1] + 1], [*values, values[-1]], strict=True)
    return as_list(f"({instant} {value})" for instant, value in rows)
