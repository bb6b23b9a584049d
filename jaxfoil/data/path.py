"""A motion from a table of heave and pitch against time."""

import csv
import math
from pathlib import Path

import numpy as np

from jaxfoil.data.reading import number, read_rows
from jaxfoil.design.motion import Motion, MotionSettings
from jaxfoil.design.path import MotionPath
from jaxfoil.limits import InputError

COLUMNS = ("time_s", "heave_m", "pitch_deg")
MOST_ROWS = 1_000_000


def motion_of(settings: MotionSettings, chord: float) -> Motion | MotionPath:
    if settings.path is None:
        return Motion(**{name: x for name, x in vars(settings).items() if name != "path"})
    if settings.mean_pitch:
        raise InputError("motion.mean_pitch does not apply to motion.path: add it to pitch_deg.")
    try:
        time, heave, pitch = _columns(Path(settings.path).expanduser())
        path = MotionPath(time, heave / chord, np.radians(pitch))
        _ = path.curves  # fitting them checks the rows
    except (InputError, csv.Error) as error:
        raise InputError(f"motion.path={settings.path}: {error}") from None
    return path


def _columns(path: Path) -> np.ndarray:
    rows: list[list[float]] = []
    for line, cells in read_rows(path, COLUMNS):
        row = [number(cells.get(name, ""), name, line) for name in COLUMNS]
        if absent := [name for name, x in zip(COLUMNS, row, strict=True) if not math.isfinite(x)]:
            raise InputError(f"line {line} has no {absent[0]}.")
        if rows and row == rows[-1]:  # as where two stretches were joined
            continue
        if rows and row[0] <= rows[-1][0]:
            raise InputError(f"line {line}: time_s is {row[0]:g}, not after {rows[-1][0]:g}.")
        rows.append(row)
        if len(rows) > MOST_ROWS:
            raise InputError(f"it has more than the limit of {MOST_ROWS:,} rows.")
    if len(rows) < 2:
        raise InputError("it needs at least two rows, at different times.")
    return np.array(rows).T
