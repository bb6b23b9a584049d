"""`python -m jaxfoil.simulate`: the flow around one foil, until its cycle means settle."""

from dataclasses import asdict, dataclass
from typing import Any

from tqdm import tqdm

from jaxfoil.command import main
from jaxfoil.config import compose_settings
from jaxfoil.data.path import motion_of
from jaxfoil.data.writing import as_csv
from jaxfoil.design.case import Case, Problem
from jaxfoil.design.foil import Foil
from jaxfoil.design.motion import MotionSettings
from jaxfoil.output import Finished, Output
from jaxfoil.report.settings import PAGE, ReportSettings
from jaxfoil.solvers.outcome import MEANS, Outcome
from jaxfoil.solvers.settings import Frames, SolverSettings, frames_for
from jaxfoil.solvers.store import found_or_solved
from jaxfoil.study.units import amount, shown

MEANINGS = {
    "propulsion": "thrust x flow speed / power",
    "extraction": "share of the swept stream's power that the foil extracts",
    "at_rest": "the foil does no work",
}


@dataclass(frozen=True)
class SimulateSettings:
    out: str | None
    frames: Frames
    report: ReportSettings
    solver: SolverSettings
    case: Case
    foil: Foil
    motion: MotionSettings


def simulate(**overrides: Any) -> Finished:
    """The command, from Python: `simulate(case="open_water", foil={"thickness": 12})`."""
    return run(compose_settings(SimulateSettings, "simulate", overrides))


def run(settings: SimulateSettings) -> Finished:
    motion = motion_of(settings.motion, settings.foil.chord)
    problem = Problem(settings.foil, motion, settings.case)
    frames = frames_for(settings.solver, settings.frames)
    names = ["loads.csv", PAGE, *(["wake.gif", "fields/flow.pvd"] if frames else [])]
    output = Output("simulate", asdict(settings), names, asdict(motion))
    with tqdm(desc="Simulating", unit=" cycles", leave=False, delay=0.5, mininterval=0.5) as bar:
        outcome = found_or_solved(problem, settings.solver, bar.update, frames)
    files = {"loads.csv": as_csv(outcome.history._asdict())} if outcome.history else {}
    if settings.report.wanted(output) or (outcome.fields and any(map(output.lacks, names[2:]))):
        files |= _pictures(problem, outcome, settings.report)
    result = outcome.summary
    lines = [f"  {name:<12}{value}" for name, value in _values(result)]
    return output.finish(result, files, "\n".join([_title(settings.foil), *lines, *_notes(result)]))


def _pictures(problem: Problem, outcome: Outcome, settings: ReportSettings) -> dict[str, bytes]:
    from jaxfoil.report import flow, page, paraview, wake  # Matplotlib takes half a second

    result, files = outcome.summary, {}
    if outcome.fields:
        files = {f"fields/{name}": file for name, file in paraview.as_vtk(outcome.fields).items()}
        files["wake.gif"] = wake.as_gif(outcome.fields, problem)

    def report() -> page.Report:
        table = [[_title(problem.foil), ""], *_values(result)]
        if not outcome.history:
            return page.Report(f"No result: {result['status']}", [result["advice"]], table, [], [])
        exhibits = [flow.wake("wake", "The wake", files["wake.gif"])] if outcome.fields else []
        answer = ", ".join(f"{shown(x).title} {amount(x, result[x])}" for x in MEANS[:3])
        return page.Report(
            answer, [], table, _notes(result), [*exhibits, flow.loads({"": outcome.history})]
        )

    return files | page.as_files(report, settings)


def _title(foil: Foil) -> str:
    return (
        f"Pivot {foil.pivot:g}, thickness {foil.thickness:g}, camber position "
        f"{foil.camber_position:g}, camber {foil.camber:g} (per metre of span)"
    )


def _values(result: dict[str, Any]) -> list[tuple[str, str]]:
    if result["status"] != "ok":
        return []
    left = {name: f" +- {value:.1g}" for name, value in result.get("uncertainty", {}).items()}
    return [
        ("power", f"{result['power_w']:.5g}{left.get('power_w', '')} W"),
        ("thrust", f"{result['thrust_n']:.5g}{left.get('thrust_n', '')} N"),
        ("mean lift", f"{result['lift_n']:.4g}{left.get('lift_n', '')} N"),
        ("flow speed", f"{result['flow_speed_m_s']:.4g} m/s"),
        ("efficiency", f"{100 * result['efficiency']:.2f} % ({MEANINGS[result['regime']]})"),
    ]


def _notes(result: dict[str, Any]) -> list[str]:
    if result["status"] != "ok":
        return [f"No result: {result['status']}. {result['advice']}"]
    if "averaged_s" in result:
        basis = "Means from {:g} s to {:g} s.".format(*result["averaged_s"])
    else:
        basis = (
            f"Means of the last {result['cycles_averaged']} of {result['cycles']} cycles. "
            "The +- is what more cycles could change."
        )
    return [basis, "solver.refine=2 shows the grid's error."]


if __name__ == "__main__":
    main("simulate", SimulateSettings, run)
