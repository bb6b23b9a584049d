"""`python -m jaxfoil.simulate`: the flow around one foil, until its cycle means settle."""

from dataclasses import asdict, dataclass
from typing import Any

from tqdm import tqdm

from jaxfoil.command import Finished, Output, main
from jaxfoil.config import compose_settings
from jaxfoil.data.path import motion_of
from jaxfoil.data.writing import as_csv
from jaxfoil.design.case import Case, Problem
from jaxfoil.design.foil import Foil
from jaxfoil.design.motion import MotionSettings
from jaxfoil.solvers.settings import SolverSettings
from jaxfoil.solvers.store import find_run, solve_and_keep


@dataclass(frozen=True)
class SimulateSettings:
    out: str | None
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
    output = Output("simulate", asdict(settings), ["loads.csv"], asdict(motion))
    if (outcome := find_run(problem, settings.solver)) is None:
        with tqdm(
            desc="Simulating", unit=" cycles", leave=False, delay=0.5, mininterval=0.5
        ) as bar:
            outcome = solve_and_keep(problem, settings.solver, bar.update)
    files = {"loads.csv": as_csv(outcome.history._asdict())} if outcome.history else {}
    return output.finish(outcome.summary, files, _summary(settings.foil, outcome.summary))


def _summary(foil: Foil, result: dict[str, Any]) -> str:
    title = (
        f"Pivot {foil.pivot:g}, thickness {foil.thickness:g}, "
        f"camber position {foil.camber_position:g}, camber {foil.camber:g}"
    )
    if result["status"] != "ok":
        return f"{title}\nNo result: {result['status']}. {result['advice']}"
    left = {name: f" +- {value:.1g}" for name, value in result.get("uncertainty", {}).items()}
    if "averaged_s" in result:
        basis = "Means from {:g} s to {:g} s. solver.refine=2 shows the grid's error."
        basis = basis.format(*result["averaged_s"])
    else:
        basis = (
            f"Means of the last {result['cycles_averaged']} of {result['cycles']} cycles. "
            "The +- is what more cycles could change;\n"
            "solver.refine=2 shows the grid's error, which is larger."
        )
    meaning = {
        "propulsion": "thrust x flow speed / power",
        "extraction": "share of the swept stream's power that the foil extracts",
        "at_rest": "the foil does no work",
    }
    return f"""\
{title} (per metre of span)
  power       {result["power_w"]:.5g}{left.get("power_w", "")} W
  thrust      {result["thrust_n"]:.5g}{left.get("thrust_n", "")} N
  mean lift   {result["lift_n"]:.4g}{left.get("lift_n", "")} N
  flow speed  {result["flow_speed_m_s"]:.4g} m/s
  efficiency  {100 * result["efficiency"]:.2f} % ({meaning[result["regime"]]})
{basis}"""


if __name__ == "__main__":
    main("simulate", SimulateSettings, run)
