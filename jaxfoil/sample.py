"""`python -m jaxfoil.sample`: simulate every design of a space, on all cores, resumably."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from jaxfoil.cluster import ClusterSettings
from jaxfoil.command import main
from jaxfoil.config import compose_settings, read_settings
from jaxfoil.data.path import motion_of
from jaxfoil.data.writing import as_csv
from jaxfoil.design.case import Case, Problem
from jaxfoil.design.foil import Chord, Foil
from jaxfoil.design.motion import Motion, MotionSettings
from jaxfoil.design.path import MotionPath
from jaxfoil.design.sampling import SpaceSettings
from jaxfoil.ledger import Ledger, Work, complete, overall_status
from jaxfoil.limits import InputError, Workers
from jaxfoil.output import Finished, Output
from jaxfoil.solvers.outcome import ADVICE
from jaxfoil.solvers.settings import SolverSettings
from jaxfoil.solvers.store import find_run, run_key, solve_all
from jaxfoil.storage import digest

RESULT_COLUMNS = ("power_w", "efficiency", "thrust_n", "flow_speed_m_s", "status")


@dataclass(frozen=True)
class FoilSize:
    chord: Chord


@dataclass(frozen=True)
class SampleSettings:
    out: str | None
    workers: Workers | None
    solver: SolverSettings
    case: Case
    foil: FoilSize
    motion: MotionSettings
    space: SpaceSettings
    cluster: ClusterSettings | None = None


def sample(**overrides: Any) -> Finished:
    """The command, from Python: `sample(space={"pivot": [0, 25, 50], "thickness": [12]})`."""
    return run(compose_settings(SampleSettings, "sample", overrides))


def run(settings: SampleSettings) -> Finished:
    designs = settings.space.designs()
    motion = motion_of(settings.motion, settings.foil.chord)
    problems = [_problem(settings, motion, design) for design in designs]
    keys = [run_key(problem, settings.solver) for problem in problems]
    output = Output("sample", asdict(settings), ["data.csv"], asdict(motion))
    ledger, by_key = Ledger(output.folder), dict(zip(keys, problems, strict=True))
    for key, problem in ledger.missing(by_key).items():
        if outcome := find_run(problem, settings.solver):
            ledger.keep(key, outcome.summary)
    work = Work("Simulating", "designs", partial(solve_all, settings.solver))
    reused = complete(work, by_key, ledger, settings.workers, settings.cluster)

    rows = [design | ledger.result(key) for design, key in zip(designs, keys, strict=True)]
    table = {name: [row.get(name) for row in rows] for name in (*designs[0], *RESULT_COLUMNS)}
    failed = Counter(str(row["status"]) for row in rows if row["status"] != "ok")
    result = {"status": overall_status(failed), "designs": len(rows), "failed": failed}
    advice = ADVICE | {row["status"]: row["reason"] for row in rows if "reason" in row}
    lines = [
        f"{len(rows) - failed.total()} of {len(rows)} designs settled "
        f"({len(by_key) - reused} simulated now, {reused} finished before).",
        *(f"{count} {status}, left empty. {advice[status]}" for status, count in failed.items()),
    ]
    content = as_csv(table)
    result["table"] = digest(content)  # by which `verify` knows that config.yaml describes it
    return output.finish(result, {"data.csv": content}, "\n".join(lines))


def _problem(
    settings: SampleSettings, motion: Motion | MotionPath, design: dict[str, float]
) -> Problem:
    try:
        foil = read_settings(Foil, {"chord": settings.foil.chord, **design}, "space.")
        return Problem(foil, motion, settings.case)
    except InputError as error:
        values = ", ".join(f"{name} {value:g}" for name, value in design.items())
        raise InputError(f"{error} (The design with {values}.)") from None


if __name__ == "__main__":
    main("sample", SampleSettings, run)
