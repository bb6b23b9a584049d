"""Our counterpart of the paper's tables and figures, at its settings and at our defaults.

    uv run python -m experiments.paper

It takes about 5 minutes of CPU time, and resumes. Open outputs/paper/report.html afterwards.
"""

import csv
import json
import math
import timeit
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import jaxfoil
from experiments.cases import anderson, set_up
from experiments.recording import record
from jaxfoil.data.table import PAPER_INPUTS
from jaxfoil.report.flow import loads
from jaxfoil.report.page import Exhibit, Report, as_files
from jaxfoil.report.panel import COLOURS, Panel
from jaxfoil.report.settings import ReportSettings
from jaxfoil.report.wake import on_nodes
from jaxfoil.solvers.outcome import MEANS, Outcome
from jaxfoil.solvers.store import found_or_solved
from jaxfoil.storage import code_digest, write_atomically
from jaxfoil.train import sweep, train
from jaxfoil.verify import verify

OUT = Path("outputs/paper")
RUNS = OUT / code_digest(".")[:8]
SETTINGS = {"paper": {"experiment": "paper"}, "default": {}}
TIED_SEEDS = {"surrogate.seed": "${seed}", "surrogate.split_seed": "${seed}"}
SEEDS = 8
TARGETS = (None, 120, 130, 140)  # W
GROUPS = {"Group 1": (20, 6, 0, 0), "Group 2": (30, 15, 4, 1), "Group 3": (49.8, 18, 4, 4)}
REFINEMENTS = (0.79, 1, 1.41)  # the ratios of the paper's three grids
STROUHAL = (0.2, 0.3, 0.4)
OBJECTIVES = ("power_w", "efficiency")
QUIET = {"report": {"page": False}}


def over_seeds(name: str) -> dict[str, Any]:
    """Table 2 as medians, and how often the agent succeeds."""
    study = sweep(
        {"seed": range(SEEDS)}, **SETTINGS[name], **TIED_SEEDS, out=RUNS / f"{name}/seeds"
    )
    runs = [json.loads(path.read_text()) for path in (study.folder / "runs").iterdir()]
    errors = {
        f"{output} {side} {kind}": median(run["surrogate"][output][side][kind] for run in runs)
        for output in OBJECTIVES
        for side in ("train", "validation")
        for kind in ("mae", "mse", "r2")
    }
    return {"table_2": errors, "study": study.result["settings"][0]}


def questions(name: str) -> dict[str, Any]:
    """Table 3: the optimum and the power targets, predicted and simulated."""
    found = {}
    for target in TARGETS:
        out = RUNS / name / f"target_{target}"
        trained = train(**SETTINGS[name], ask={"power_target": target}, out=out)
        picks = verify(run=trained.folder, out=out / "verified", frames=0, **QUIET).result["picks"]
        found[str(target)] = [pick for pick in picks if pick["name"] != "knee"]
    return found


def pareto_sets(folder: Path) -> dict[str, Any]:
    """Means and correlations (Figure 9). The paper's Pareto set is that inside the thresholds."""
    found = {}
    for name in ("inside_thresholds", "front"):
        with (folder / f"{name}.csv").open(newline="") as file:
            rows = [
                [float(row[x]) for x in (*PAPER_INPUTS, *OBJECTIVES)]
                for row in csv.DictReader(file)
            ]
        found[name] = {
            "designs": len(rows),
            "means": dict(zip(OBJECTIVES, np.mean(rows, axis=0)[-2:].tolist(), strict=True)),
            "correlations": np.corrcoef(rows, rowvar=False)[-2:, :-2].round(3).tolist(),
        }
    return found


def simulated(design: tuple[float, ...], frames: int = 0, **solver: float) -> Outcome:
    run = set_up(foil=dict(zip(PAPER_INPUTS, design, strict=True)), solver=solver)
    return found_or_solved(*run, lambda: None, frames)


def grids(outcomes: dict[float, Outcome]) -> Exhibit:
    panel = Panel("Share of the cycle", "Thrust (N)", large=True)
    for (refine, (summary, history, _)), colour in zip(outcomes.items(), COLOURS, strict=False):
        thrust = history.thrust_n[-summary["steps_per_cycle"] :]
        panel.axes.plot(
            np.linspace(0, 1, len(thrust)), thrust, color=colour, label=f"refine={refine}"
        )
    panel.legend()
    return Exhibit("figure_3", "Figure 3: the thrust of group 2 on three grids.", [panel])


def propulsion(found: dict[float, dict[str, float]]) -> Exhibit:
    panel = Panel("Strouhal number", "Coefficient, or efficiency", large=True)
    for name, colour in zip(("thrust", "power", "efficiency"), COLOURS, strict=False):
        panel.axes.plot(
            list(found), [x[name] for x in found.values()], "o-", color=colour, label=name
        )
    panel.legend()
    caption = "Figure 4: Anderson's foil at a greatest angle of attack of 20 degrees, as simulated."
    return Exhibit("figure_4", caption, [panel])


def correlations(sets: dict[str, Any]) -> Exhibit:
    panels = []
    for name, each in sets.items():
        panel, values = Panel("", "", f"{name}.csv", large=True), np.array(each["correlations"])
        panel.axes.pcolormesh(range(4), range(2), values, cmap="RdBu_r", vmin=-1, vmax=1, alpha=0.7)
        panel.axes.set(
            xticks=range(4), xticklabels=PAPER_INPUTS, yticks=range(2), yticklabels=OBJECTIVES
        )
        for (y, x), value in np.ndenumerate(values):
            panel.axes.text(x, y, f"{value:.2f}", ha="center")
        panels.append(panel)
    return Exhibit("figure_9", "Figure 9: correlations at the paper's settings.", panels)


def at_four_tenths(
    groups: dict[str, Outcome], number: int, field: str, label: str, most: float
) -> Exhibit:
    panels = []
    for name, (_, _, fields) in groups.items():
        panel, nodes = Panel("x (m)", "y (m)", name, large=True), fields.nodes_m[3]
        values = on_nodes(getattr(fields, field)[3])
        style = {"cmap": "RdBu_r", "vmin": -most, "vmax": most, "rasterized": True}
        mesh = panel.axes.pcolormesh(*nodes, values, shading="gouraud", **style)
        panel.axes.fill(*nodes[:, 0], "black")
        panel.axes.set(xlim=(-0.3, 0.9), ylim=(-0.45, 0.45), aspect="equal")
        panel.figure.colorbar(mesh, label=label, extend="both", fraction=0.2)
        panels.append(panel)
    return Exhibit(f"figure_{number}", f"Figure {number}: {label} at 0.4 of the cycle.", panels)


def main() -> None:
    results = {}
    for name in SETTINGS:
        results[name] = over_seeds(name) | {"table_3": questions(name)}
        results[name]["sets"] = pareto_sets(RUNS / name / "target_None")
    predict = partial(jaxfoil.load(RUNS / "default/target_None").predict, [30, 15, 4, 1])
    results["prediction_ms"] = min(timeit.repeat(predict, number=1000, repeat=5))
    groups = {name: simulated(design, frames=10) for name, design in GROUPS.items()}
    refined = {x: simulated(GROUPS["Group 2"], refine=x) for x in REFINEMENTS}
    foil = {st: anderson(st, math.degrees(math.atan(math.pi * st)) - 20) for st in STROUHAL}
    kept = (*MEANS, "lift_n", "peak_lift_n")
    for title, outcomes in ("table_4", groups), ("figure_3", refined):
        results[title] = {
            key: {name: x.summary[name] for name in kept}
            | {
                "least_thrust_n": x.history.thrust_n.min(),
                "most_thrust_n": x.history.thrust_n.max(),
            }
            for key, x in outcomes.items()
        }
    record("paper", results | {"figure_4": foil})

    def report() -> Report:
        histories = loads({name: outcome.history for name, outcome in groups.items()})
        exhibits = [
            grids(refined),
            propulsion(foil),
            correlations(results["paper"]["sets"]),
            histories._replace(name="figure_11", caption=f"Figure 11: {histories.caption}"),
            at_four_tenths(groups, 12, "pressure_pa", "pressure (Pa)", 2000),
            at_four_tenths(groups, 13, "vorticity", "vorticity (1/s)", 20),
        ]
        table = [["Table 4", *MEANS]]
        table += [[name, *(f"{x.summary[key]:.4g}" for key in MEANS)] for name, x in groups.items()]
        notes = [
            f"Figures 6, 7, 8 and 10 at the {name} settings: {RUNS / name}/target_None/report.html"
            for name in SETTINGS
        ]
        return Report("The paper's figures, from jaxfoil", [], table, notes, exhibits)

    for name, content in as_files(report, ReportSettings(page=True, figures="pdf")).items():
        write_atomically(OUT / name, content)


if __name__ == "__main__":
    main()
