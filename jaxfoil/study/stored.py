"""The result.json of a run of `train`, and the flow problems behind its designs."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jaxfoil.config import read_settings
from jaxfoil.data.path import motion_of
from jaxfoil.design.case import Case, Problem
from jaxfoil.design.foil import Foil
from jaxfoil.design.motion import MotionSettings
from jaxfoil.limits import InputError
from jaxfoil.storage import FORMAT_VERSION


def read_result(folder: Path) -> dict[str, Any]:
    try:
        result = json.loads((folder / "result.json").read_bytes())
        version = int(result["format_version"])
    except OSError, ValueError, KeyError, TypeError:
        raise InputError(f"run={folder} holds no result.json from jaxfoil.") from None
    if version > FORMAT_VERSION:
        raise InputError(f"run={folder} has format {version}: it needs a newer jaxfoil.")
    if "exact" not in result:
        raise InputError(f"run={folder} is not a single run of train. Run a sweep's run alone.")
    return result


def problem_of(
    result: Mapping[str, Any],
    design: Mapping[str, float],
    case: Case | None = None,
    motion: MotionSettings | None = None,
    chord: float | None = None,
) -> Problem:
    """The design in the flow that made the run's table, but for the parts that are given."""
    if not result["thresholds"]:
        raise InputError("This run's table lacks the paper's columns, so its designs are no foils.")
    if origin := result["data"]["origin"]:
        case = case or read_settings(Case, origin["case"], "case.")
        motion = motion or read_settings(MotionSettings, origin["motion"], "motion.")
        chord = chord or origin["foil"]["chord"]
    if not (case and motion and chord):
        raise InputError(
            "The case, motion and chord that made this run's table are unknown, because it is not "
            "the unchanged data.csv in a folder from sample. Give verify all three, for example "
            "case=channel motion=paper chord=0.3, with any of their keys."
        )
    foil = read_settings(Foil, {"chord": chord, **design}, "foil.")
    return Problem(foil, motion_of(motion, chord), case)
