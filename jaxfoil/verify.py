"""`python -m jaxfoil.verify`: simulate a run's picks, and set them beside the predictions."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from jaxfoil.command import main
from jaxfoil.config import compose_settings
from jaxfoil.data.writing import aligned, as_csv, rows_as_csv
from jaxfoil.design.case import Case, Problem
from jaxfoil.design.foil import Chord
from jaxfoil.design.motion import MotionSettings
from jaxfoil.ledger import overall_status
from jaxfoil.limits import InputError, Workers
from jaxfoil.output import Finished, Output
from jaxfoil.report.settings import PAGE, ReportSettings
from jaxfoil.runtime import in_parallel
from jaxfoil.solvers.outcome import MEANS, Outcome
from jaxfoil.solvers.settings import Frames, SolverSettings, frames_for
from jaxfoil.solvers.store import found_or_solved
from jaxfoil.study.question import Question
from jaxfoil.study.stored import problem_of, read_result
from jaxfoil.study.units import amount, shown

ROLES = {"best": "agent's pick", "exact": "exact optimum", "knee": "knee"}

type Pick = dict[str, Any]


@dataclass(frozen=True)
class VerifySettings:
    out: str | None
    run: str | None
    chord: Chord | None
    workers: Workers | None
    frames: Frames
    report: ReportSettings
    solver: SolverSettings
    case: Case | None = None
    motion: MotionSettings | None = None


def verify(**overrides: Any) -> Finished:
    """The command, from Python: `verify(run="results", solver={"refine": 2})`."""
    return run(compose_settings(VerifySettings, "verify", overrides))


def run(settings: VerifySettings) -> Finished:
    if settings.run is None:
        raise InputError("Give run=DIR, the folder that train wrote.")
    trained = read_result(folder := Path(settings.run).expanduser())
    picks, frames = _distinct_picks(trained), frames_for(settings.solver, settings.frames)
    given = settings.case, settings.motion, settings.chord
    problems = [problem_of(trained, pick["design"], *given) for pick in picks]
    inputs = picks, list(map(asdict, problems))
    output = Output(
        "verify", asdict(settings) | {"run": str(folder.resolve())}, ["picks.csv", PAGE], inputs
    )
    with tqdm(desc="Simulating", unit=" cycles", leave=False, delay=0.5) as bar:

        def solve(problem: Problem, checkpoint: Callable[[], None]) -> Outcome:
            return found_or_solved(
                problem, settings.solver, lambda: (checkpoint(), bar.update()), frames
            )

        outcomes = in_parallel(solve, problems, settings.workers)

    picks = list(map(_compared, picks, outcomes, strict=True))
    notes = list(_differences(settings, trained))
    failed = [
        f"No result for the {x['name']}: {y.summary['advice']}"
        for x, y in zip(picks, outcomes, strict=True)
        if not y.history
    ]
    warnings = [*failed, *_broken_limits(picks, trained["question"])]
    result = {
        "status": overall_status({x.summary["status"] for x in outcomes} - {"ok"}),
        "picks": picks,
        "warnings": warnings,
        "notes": notes,
    }
    files = {"picks.csv": rows_as_csv([_row(pick) for pick in picks])}
    histories = {
        pick["name"]: x.history for pick, x in zip(picks, outcomes, strict=True) if x.history
    }
    for number, outcome in enumerate(outcomes, 1):
        if outcome.history:
            files[f"loads_{number}.csv"] = as_csv(outcome.history._asdict())
    answer, table = _answer(picks), _table(picks)
    if needed := settings.report.still_needed(output):
        from jaxfoil.report import flow, page, wake  # Matplotlib takes half a second to import

        def report() -> page.Report:
            wakes = [
                flow.wake(f"wake_{number}", f"The {pick['name']}", wake.as_gif(x.fields, problem))
                for number, (pick, problem, x) in enumerate(
                    zip(picks, problems, outcomes, strict=True), 1
                )
                if x.fields
            ]
            return page.Report(answer, warnings, table, notes, [flow.loads(histories), *wakes])

        files |= page.as_files(report, needed)
    return output.finish(
        result, files, "\n".join([*warnings, answer, "", *aligned(table), "", *notes]).rstrip()
    )


def _distinct_picks(trained: dict[str, Any]) -> list[Pick]:
    """The agent's first. A design with several roles is simulated once."""
    picks = {}
    for role, name in ROLES.items():
        if found := trained[role]:
            pick = picks.setdefault(str(found["design"]), {"name": ""})
            pick["name"] = f"{pick['name']}, {name}".removeprefix(", ")
            pick |= {"design": found["design"], "predicted": found["predicted"]}
    return list(picks.values())


def _compared(pick: Pick, outcome: Outcome) -> Pick:
    simulated = {name: outcome.summary[name] for name in ("status", *MEANS)}
    errors = {
        name: 100 * (value - simulated[name]) / abs(simulated[name]) if simulated[name] else None
        for name, value in pick["predicted"].items()
    }
    return pick | {"simulated": simulated, "error_percent": errors}


def _row(pick: Pick) -> dict[str, Any]:
    sides = ("predicted", "simulated", "error_percent")
    values = {f"{side}.{name}": value for side in sides for name, value in pick[side].items()}
    return {"name": pick["name"], **pick["design"], **values}


def _broken_limits(picks: list[Pick], asked: dict[str, Any] | None) -> Iterator[str]:
    """The knee alone answers no question."""
    if not asked:
        return
    question = Question(**{key: value for key, value in asked.items() if key != "text"})
    for pick in picks:
        answers = pick["name"] != ROLES["knee"] and pick["simulated"]["status"] == "ok"
        if answers and (broken := question.broken_by(pick["simulated"])):
            yield f"As simulated, the {pick['name']} misses the limit of {broken}. Tighten it."


def _answer(picks: list[Pick]) -> str:
    errors = [abs(x) for pick in picks for x in pick["error_percent"].values() if x is not None]
    if not errors:
        return "No pick could be simulated"
    some = (
        ""
        if all(pick["simulated"]["status"] == "ok" for pick in picks)
        else " that could be checked"
    )
    return f"The predictions{some} are within {max(errors):.2f} % of the solver"


def _table(picks: list[Pick]) -> list[list[str]]:
    rows = [["", "", "predicted", "simulated", "error"]]
    for pick in picks:
        titles = [pick["name"], f"[{', '.join(f'{x:g}' for x in pick['design'].values())}]", ""]
        for title, (name, value) in zip(titles, pick["predicted"].items(), strict=False):
            simulated, error = pick["simulated"][name], pick["error_percent"][name]
            cells = ("-", "-") if error is None else (amount(name, simulated), f"{error:+.2f} %")
            rows.append([title, shown(name).title.lower(), amount(name, value), *cells])
    return rows


def _differences(settings: VerifySettings, trained: dict[str, Any]) -> Iterator[str]:
    """Where this check is not the table's own simulation, the errors are not the surrogate's."""
    if not (origin := trained["data"]["origin"]):
        yield "The case, motion and chord are as you gave them. The table's solver is unknown."
        return
    if given := [name for name in ("case", "motion", "chord") if getattr(settings, name)]:
        yield f"The errors include any change by the {' and '.join(given)} that you gave."
    other = [
        f"solver.{name}={origin['solver'].get(name)}"
        for name, value in asdict(settings.solver).items()
        if origin["solver"].get(name, value) != value
    ]
    if other:
        yield f"The table was made with {' '.join(other)}: the errors include that change."


if __name__ == "__main__":
    main("verify", VerifySettings, run)
