"""`python -m jaxfoil.simulate`: the flow around one foil, until its cycle means settle."""

from dataclasses import asdict, dataclass
from typing import Any

from tqdm import tqdm

from jaxfoil.command import Finished, Output, main
from jaxfoil.config import compose_settings
from jaxfoil.data.writing import as_csv
from jaxfoil.design.case import Case, Problem
from jaxfoil.design.foil import Foil
from jaxfoil.design.motion import Motion
from jaxfoil.solvers.settings import SolverSettings
from jaxfoil.solvers.store import find_run, solve_and_keep


@dataclass(frozen=True)
class SimulateSettings:
    out: str | None
    solver: SolverSettings
    case: Case
    foil: Foil
    motion: Motion


def simulate(**overrides: Any) -> Finished:
    """The command, from Python: `simulate(case="open_water", foil={"thickness": 12})`."""
    return run(compose_settings(SimulateSettings, "simulate", overrides))


def run(settings: SimulateSettings) -> Finished:
    problem = Problem(settings.foil, settings.motion, settings.case)
    output = Output("simulate", asdict(settings), ["loads.csv"])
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
    left = result["uncertainty"]
    meaning = {
        "propulsion": "thrust x flow speed / power",
        "extraction": "share of the swept stream's power that the foil extracts",
        "at_rest": "the foil does no work",
    }
    return f"""\
{title} (per metre of span)
  power       {result["power_w"]:.5g} +- {left["power_w"]:.1g} W
  thrust      {result["thrust_n"]:.5g} +- {left["thrust_n"]:.1g} N
  mean lift   {result["lift_n"]:.4g} +- {left["lift_n"]:.1g} N
  flow speed  {result["flow_speed_m_s"]:.4g} m/s
  efficiency  {100 * result["efficiency"]:.2f} % ({meaning[result["regime"]]})
Means of the last {result["cycles_averaged"]} of {result["cycles"]} cycles. \
The +- is what more cycles could change;
solver.refine=2 shows the grid's error, which is larger."""


if __name__ == "__main__":
    main("simulate", SimulateSettings, run)
