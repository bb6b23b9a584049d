"""A cycle's fields as VTK structured grids, with the collection that ParaView opens."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pyevtk.hl import gridToVTK
from pyevtk.vtk import VtkGroup

from jaxfoil.solvers.outcome import Fields


def as_vtk(fields: Fields) -> dict[str, bytes]:
    with TemporaryDirectory() as scratch:  # pyevtk writes only to files
        group = VtkGroup(str(Path(scratch, "flow")))
        for frame, (time, nodes, velocity, pressure, vorticity) in enumerate(
            zip(*fields, strict=True)
        ):
            cells = {
                "velocity_m_s": _vectors(velocity),
                "pressure_pa": pressure[..., None],
                "vorticity_1_s": vorticity[..., None],
            }
            stem = str(Path(scratch, f"flow_{frame:03}"))
            group.addFile(gridToVTK(stem, *_vectors(nodes), cellData=cells), float(time))
        group.save()
        return {path.name: path.read_bytes() for path in sorted(Path(scratch).iterdir())}


def _vectors(planar: np.ndarray) -> tuple[np.ndarray, ...]:
    return tuple(np.ascontiguousarray(part[..., None]) for part in (*planar, 0 * planar[0]))
