"""A run on one screen: the pick, and how far to trust it."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from jaxfoil.config import as_overrides
from jaxfoil.study.landscape import Landscape
from jaxfoil.study.units import amount

POOR_R2 = 0.9
DIVERGED = "The agent diverged and has no pick. Lower agent.learning_rate."
COARSE_LEVELS = 50

type Result = dict[str, Any]
type Notes = Iterator[tuple[str, str]]


def summarise(result: Result, landscape: Landscape, folder: Path) -> str:
    rows = comparison(result)
    width = max(len(row[0]) for row in rows)
    lines = list(warnings_of(result))
    lines += [f"{title:<{width}}" + "".join(f" {x:>14}" for x in cells) for title, *cells in rows]
    lines += ["", *(f"{title:<12}{text}" for title, text in notes_of(result, landscape))]
    if result["data"]["origin"] and result["thresholds"] and result["best"]:
        lines += [
            "",
            "The table comes from two-dimensional CFD. To simulate the picks themselves:",
            f"python -m jaxfoil.verify {shlex.quote(*as_overrides({'run': folder}))}",
        ]
    return "\n".join(lines)


def notes_of(result: Result, landscape: Landscape) -> Notes:
    yield from _data_notes(result)
    yield from _front_notes(result)
    if result["best"]:
        yield from _pick_notes(result, landscape)


def _amount(result: Result, name: str, value: float, digits: int = 4) -> str:
    return amount(name, value, known=bool(result["thresholds"]), digits=digits)


def warnings_of(result: Result) -> Iterator[str]:
    scores = {name: sides["validation"]["r2"] for name, sides in result["surrogate"].items()}
    if poor := ", ".join(name for name, r2 in scores.items() if r2 is not None and r2 < POOR_R2):
        yield f"The surrogate is too poor to rank designs by {poor}: do not rely on the pick.\n"
    if result["best"] is None:
        yield f"{DIVERGED}\n"
    elif result["exact"]["reward"] - result["best"]["reward"] > result["agent"]["tolerance"]:
        yield "The agent missed the best design: take the exact optimum.\n"


def comparison(result: Result) -> list[list[str]]:
    picks = {"agent's pick": result["best"], "exact optimum": result["exact"]}
    picks = {title: pick for title, pick in picks.items() if pick}
    rows = [["", *picks, "validation R2", "mean error", "worst error"]]
    for name in result["exact"]["design"]:
        rows.append([name, *(f"{pick['design'][name]:g}" for pick in picks.values())])
    for name, sides in result["surrogate"].items():
        score = sides["validation"]
        values = (_amount(result, name, pick["predicted"][name]) for pick in picks.values())
        r2 = "undefined" if score["r2"] is None else f"{score['r2']:.5f}"
        misses = (
            _amount(result, name, score[kind], 2).replace("%", "points")
            for kind in ("mae", "max_error")
        )
        rows.append([name, *values, r2, *misses])
    rows.append(["reward", *(f"{pick['reward']:.3f}" for pick in picks.values())])
    return rows


def _data_notes(result: Result) -> Notes:
    data = result["data"]
    fitted, held = data["rows"] - data["validation_rows"], data["validation_rows"]
    yield "Surrogate", f"Fitted to {fitted:,} rows. The errors above are on {held:,} others."
    if left_out := data["left_out"]:
        first = f"Line {left_out[0]['line']}: {left_out[0]['reason']}."
        yield "Left out", f"{len(left_out):,} of the rows, listed in result.json. {first}"
    if result["thresholds"] and "thrust_n" not in result["surrogate"]:
        yield "Thrust", "Unknown: the table has no complete thrust_n column."


def _front_notes(result: Result) -> Notes:
    space, limits = result["space"], result["thresholds"]
    yield "Front", f"{space['designs_on_front']:,} of {space['designs']:,} designs non-dominated."
    if result["question"]:
        yield "Question", f"{result['question']}, as predicted."
    if not limits or result["question"]:
        return
    power = _amount(result, "power_w", limits["power_max"])
    efficiency = _amount(result, "efficiency", limits["efficiency_min"])
    yield "Thresholds", f"{limits['designs_inside']:,} under {power} and over {efficiency}."
    if not limits["designs_inside"]:
        spans = (
            " to ".join(_amount(result, name, end) for end in space["attainable"][name])
            for name in ("power_w", "efficiency")
        )
        yield "", f"None earns the bonus. Attainable: {', and '.join(spans)}."


def _pick_notes(result: Result, landscape: Landscape) -> Notes:
    agent, design, table = result["agent"], result["best"]["design"], landscape.table
    share = f"{100 * agent['success_rate']:.1f} % of starts"
    yield "Agent", f"Ends within {agent['tolerance']:.2g} of the best reward from {share}."
    if not agent["settled"]:
        yield "", "It was still learning: raise agent.max_rounds."

    spread = np.ptp(table.designs, axis=0)
    offsets = (table.designs - list(design.values())) / np.where(spread, spread, 1)
    nearest = np.linalg.norm(offsets, axis=1).argmin()
    where = ", ".join(f"{value:g}" for value in table.designs[nearest])
    values = (_amount(result, name, column[nearest]) for name, column in table.outputs.items())
    yield "Nearest row", f"[{where}] in the table: {', '.join(values)}."
    variables = landscape.lattice.variables
    if result["thresholds"] and not design["camber"]:  # then the position means nothing
        variables = [variable for variable in variables if variable.name != "camber_position"]
    edges = ", ".join(
        v.name
        for v in variables
        if len(v.levels) > 2 and design[v.name] in (v.levels[0], v.levels[-1])
    )
    if edges:
        yield "Range", f"The pick is at the table's edge in {edges}: better may lie beyond."
    coarse = [v for v in variables if not v.listed and len(v.levels) < COARSE_LEVELS]
    if coarse:
        counts = ", ".join(f"{len(v.levels)} of {v.name}" for v in coarse)
        yield "Resolution", f"Few values were searched ({counts}): better may lie between."
