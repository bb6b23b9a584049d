"""OpenFOAM's file formats: dictionaries, lists and meshes."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from jaxfoil.solvers.openfoam.mesh import Indices, Mesh, Points, edges_of

WALLS = ("foil", "banks")

type Entries = Mapping[str, Any]


def write_file(path: Path, content: Entries | str, kind: str = "dictionary") -> None:
    header = {"FoamFile": {"version": 2.0, "format": "ascii", "class": kind, "object": path.name}}
    path.parent.mkdir(parents=True, exist_ok=True)
    body = content if isinstance(content, str) else as_entries(content)
    path.write_text(as_entries(header) + body)


def as_entries(entries: Entries) -> str:
    return "".join(
        f"{key}\n{{\n{as_entries(value)}}}\n" if isinstance(value, Mapping) else f"{key} {value};\n"
        for key, value in entries.items()
    )


def as_list(items: Iterable[Any]) -> str:
    lines = list(map(str, items))
    return f"{len(lines)}\n(\n{'\n'.join(lines)}\n)\n"


def as_vector(z: complex, third: float = 0) -> str:
    return f"({z.real} {z.imag} {third})"


def write_points(folder: Path, points: Points) -> None:
    """One cell and one chord deep: the back plane's points, then the front's."""
    rows = (as_vector(point, depth) for depth in (-0.5, 0.5) for point in points.tolist())
    write_file(folder / "polyMesh/points", as_list(rows), "vectorField")


def write_mesh(folder: Path, mesh: Mesh, zones: Mapping[str, Indices]) -> None:
    edges, front, cells = edges_of(mesh), len(mesh.points), np.arange(len(mesh.cells))
    sides = np.append(edges.ends, edges.ends[:, ::-1] + front, axis=1)
    faces = np.concatenate([sides, mesh.cells[:, ::-1], mesh.cells + front]).tolist()
    start, patches = len(edges.neighbour), {}
    for name, size in (edges.patch_sizes | {"planes": 2 * len(cells)}).items():
        kind = "wall" if name in WALLS else "empty" if name == "planes" else "patch"
        patches[name] = {"type": kind, "nFaces": size, "startFace": start}
        start += size
    labelled = {
        name: {"type": "cellZone", "cellLabels": f"List<label> {as_list(zone)}"}
        for name, zone in zones.items()
    }
    write_points(folder, mesh.points)
    for name, kind, items in [
        ("faces", "faceList", ("4({} {} {} {})".format(*face) for face in faces)),
        ("owner", "labelList", np.concatenate([edges.owner, cells, cells])),
        ("neighbour", "labelList", edges.neighbour),
        ("boundary", "polyBoundaryMesh", (as_entries({k: v}) for k, v in patches.items())),
        ("cellZones", "regIOobject", (as_entries({k: v}) for k, v in labelled.items())),
    ]:
        write_file(folder / "polyMesh" / name, as_list(items), kind)
