"""`python -m jaxfoil.simulate`: the flow around one foil, until its cycle means settle."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from tqdm import tqdm

from jaxfoil.command import Finished, Output, main
from jaxfoil.config import compose_settings
from jaxfoil.data.path import motion_of
from jaxfoil.data.writing import as_csv
from jaxfoil.design.case import Case, Problem
from jaxfoil.design.foil import Foil
from jaxfoil.design.motion import MotionSettings
from jaxfoil.limits import InputError, Limits
from jaxfoil.solvers.outcome import Fields
from jaxfoil.solvers.settings import SolverSettings
from jaxfoil.solvers.store import find_run, solve_and_keep

MOST_FRAMES = 1024  # of the default grid's size


@dataclass(frozen=True)
class SimulateSettings:
    out: str | None
    frames: Annotated[int, Limits(at_least=0, at_most=200)]
    solver: SolverSettings
    case: Case
    foil: Foil
    motion: MotionSettings

    def __post_init__(self) -> None:
        if self.frames > (most := int(MOST_FRAMES / self.solver.refine**2)):
            raise InputError(
                f"frames={self.frames}: must be at most {most} at solver.refine="
                f"{self.solver.refine:g}, or the fields would fill the memory."
            )


def simulate(**overrides: Any) -> Finished:
    """The command, from Python: `simulate(case="open_water", foil={"thickness": 12})`."""
    return run(compose_settings(SimulateSettings, "simulate", overrides))


def run(settings: SimulateSettings) -> Finished:
    motion = motion_of(settings.motion, settings.foil.chord)
    problem = Problem(settings.foil, motion, settings.case)
    frames = settings.frames if settings.solver.name == "builtin" else 0
    names = ["loads.csv", *(["wake.gif", "fields/flow.pvd"] if frames else [])]
    output = Output("simulate", asdict(settings), names, asdict(motion))
    if (outcome := find_run(problem, settings.solver, frames)) is None:
        with tqdm(
            desc="Simulating", unit=" cycles", leave=False, delay=0.5, mininterval=0.5
        ) as bar:
            options = {"frames": frames} if frames else {}
            outcome = solve_and_keep(problem, settings.solver, bar.update, **options)
    files = {"loads.csv": as_csv(outcome.history._asdict())} if outcome.history else {}
    if outcome.fields:
        files |= _field_files(outcome.fields, problem)
    return output.finish(outcome.summary, files, _summary(settings.foil, outcome.summary))


def _field_files(fields: Fields, problem: Problem) -> dict[str, bytes]:
    from jaxfoil.report.paraview import as_vtk
    from jaxfoil.report.wake import as_gif  # Matplotlib takes half a second to import

    files = {f"fields/{name}": content for name, content in as_vtk(fields).items()}
    return files | {"wake.gif": as_gif(fields, problem)}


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
