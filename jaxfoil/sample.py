"""`python -m jaxfoil.sample`: simulate every design of a space, on all cores, resumably."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from tqdm import tqdm

from jaxfoil.command import Finished, Output, main
from jaxfoil.config import compose_settings, read_settings
from jaxfoil.data.writing import as_csv
from jaxfoil.design.case import Case, Problem
from jaxfoil.design.foil import Chord, Foil
from jaxfoil.design.motion import Motion
from jaxfoil.design.sampling import SpaceSettings
from jaxfoil.limits import InputError, Limits
from jaxfoil.runtime import in_parallel
from jaxfoil.solvers.outcome import ADVICE
from jaxfoil.solvers.settings import SolverSettings
from jaxfoil.solvers.store import find_run, solve_and_keep

RESULT_COLUMNS = ("power_w", "efficiency", "thrust_n", "flow_speed_m_s", "status")


@dataclass(frozen=True)
class FoilSize:
    chord: Chord


@dataclass(frozen=True)
class SampleSettings:
    out: str | None
    workers: Annotated[int, Limits(at_least=1, at_most=1024)] | None
    solver: SolverSettings
    case: Case
    foil: FoilSize
    motion: Motion
    space: SpaceSettings


def sample(**overrides: Any) -> Finished:
    """The command, from Python: `sample(space={"pivot": [0, 25, 50], "thickness": [12]})`."""
    return run(compose_settings(SampleSettings, "sample", overrides))


def run(settings: SampleSettings) -> Finished:
    designs = settings.space.designs()
    problems = [_problem(settings, design) for design in designs]
    output = Output("sample", settings, ["data.csv"])
    stored = (find_run(problem, settings.solver) for problem in problems)
    results = {row: outcome.summary for row, outcome in enumerate(stored) if outcome}
    reused = len(results)

    with tqdm(desc="Simulating", unit=" designs", total=len(designs), initial=reused) as bar:

        def simulate_row(row: int, checkpoint: Callable[[], None]) -> None:
            results[row] = solve_and_keep(problems[row], settings.solver, checkpoint).summary
            bar.update()

        missing = [row for row in range(len(designs)) if row not in results]
        in_parallel(simulate_row, missing, settings.workers)

    rows: list[dict[str, Any]] = [design | results[row] for row, design in enumerate(designs)]
    table = {name: [row[name] for row in rows] for name in (*designs[0], *RESULT_COLUMNS)}
    failed = Counter(status for status in table["status"] if status != "ok")
    result = {"status": "some_failed" if failed else "ok", "designs": len(rows), "failed": failed}
    lines = [
        f"{len(rows) - failed.total()} of {len(rows)} designs settled "
        f"({len(missing)} simulated now, {reused} finished before).",
        *(f"{count} {status}, left empty. {ADVICE[status]}" for status, count in failed.items()),
    ]
    return output.finish(result, {"data.csv": as_csv(table)}, "\n".join(lines))


def _problem(settings: SampleSettings, design: dict[str, float]) -> Problem:
    try:
        foil = read_settings(Foil, {"chord": settings.foil.chord, **design}, "space.")
        return Problem(foil, settings.motion, settings.case)
    except InputError as error:
        values = ", ".join(f"{name} {value:g}" for name, value in design.items())
        raise InputError(f"{error} (The design with {values}.)") from None


if __name__ == "__main__":
    main("sample", SampleSettings, run)
