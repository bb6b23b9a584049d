"""The report of a sweep. It never sets rewards side by side: their definitions may differ."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from jaxfoil.report.page import Exhibit, Report
from jaxfoil.report.panel import COLOURS, Panel
from jaxfoil.study.units import Shown, shown
from jaxfoil.sweeps.plan import SEEDS
from jaxfoil.sweeps.statistics import estimates
from jaxfoil.sweeps.summary import Findings
from jaxfoil.sweeps.tables import Outcome, Row, seeds_of

MOST_ROWS = 200
MOST_POINTS = 16  # of a learning curve
MOST_MAPS = 3  # for each measure
MOST_LEVELS = 12  # of a map's side that get a label, and numbers in their cells


def report_of(
    findings: Findings, result_of: Callable[[str], dict[str, Any]], known: bool
) -> Report:
    rows = findings.rows
    keys = [key for key in findings.varying if key not in SEEDS]
    measures = {"regret": Shown("Regret", "reward")} | {
        name.removesuffix("_iqm"): shown(
            name.removeprefix("predicted.").removesuffix("_iqm"), known
        )
        for row in rows
        for name in row
        if name.startswith("predicted.") and name.endswith("_iqm")
    }
    runs = sum(row["runs"] for row in rows)
    good = sum(round(row["success_share"] * row["runs"]) for row in rows)
    settings = f"{len(rows):,} setting{'s' * (len(rows) > 1)}"
    return Report(
        answer=f"{good:,} of {runs:,} runs find their optimum, over {settings}",
        warnings=[*findings.warnings(), *findings.failures()],
        table=findings.table(MOST_ROWS),
        notes=list(findings.legend(MOST_ROWS)),
        exhibits=[
            *(_trends(rows, keys, key, measures) for key in keys[:2]),
            *_maps(rows, keys, measures),
            _learning(findings.groups, keys, result_of),
            _spread(findings.groups, measures),
        ],
    )


def _named(setting: Row, keys: list[str]) -> str:
    return " " + ", ".join(f"{key}={setting[key]}" for key in keys)  # a leading _ would hide it


def _slices(rows: list[Row], others: list[str]) -> list[list[Row]]:
    slices = {}
    for row in rows:
        slices.setdefault(_named(row, others), []).append(row)
    return list(slices.values())


def _levels(rows: list[Row], key: str) -> list[Any]:
    return list(dict.fromkeys(row[key] for row in rows))


def _label_levels(axis: Any, levels: list[Any]) -> None:
    every = -(-len(levels) // 6)
    axis.set_ticks(range(0, len(levels), every), [str(x)[-14:] for x in levels[::every]])


def _trends(rows: list[Row], keys: list[str], key: str, measures: dict[str, Shown]) -> Exhibit:
    others, levels, panels = [each for each in keys if each != key], _levels(rows, key), []
    slices = _slices(rows, others)
    for name, look in measures.items():
        panel = Panel(key, look.label)
        for line, colour in zip(slices, COLOURS, strict=False):
            parts = [[row.get(f"{name}_{part}") for row in line] for part in ("iqm", "low", "high")]
            middle, low, high = look.factor * np.array(parts, float)
            places = [levels.index(row[key]) for row in line]
            panel.axes.vlines(places, low, high, color=colour, linewidth=5, alpha=0.3)
            panel.axes.plot(places, middle, ".-", color=colour, label=_named(line[0], others))
        _label_levels(panel.axes.xaxis, levels)
        panels.append(panel)
    if others:
        panels[0].legend()
    caption = (
        f"The pick against {key}, whose values are evenly spaced: interquartile means over the "
        f"seeds, with 95 % intervals.{_first(len(COLOURS), len(slices), 'lines')}"
    )
    return Exhibit(f"trend_{keys.index(key) + 1}", caption, panels)


def _maps(rows: list[Row], keys: list[str], measures: dict[str, Shown]) -> Iterator[Exhibit]:
    if len(keys) < 2:
        return
    across, up, *others = keys
    columns = {"success_share": Shown("Seeds that succeed", "%", 100)}
    columns |= {f"{name}_iqm": look for name, look in measures.items() if name != "regret"}
    levels, slices, panels = [_levels(rows, key) for key in (across, up)], _slices(rows, others), []
    for part, (name, look) in itertools.product(slices[:MOST_MAPS], columns.items()):
        values = np.full((len(levels[1]), len(levels[0])), np.nan)
        for row in part:
            place = levels[1].index(row[up]), levels[0].index(row[across])
            values[place] = look.factor * np.array(row.get(name), float)
        panel = Panel(across, up, look.label + (f",{_named(part[0], others)}" if others else ""))
        image = panel.axes.pcolormesh(
            *(range(len(x)) for x in levels),
            values,
            cmap="Blues",
            alpha=0.6,
            vmin=0 if name == "success_share" else None,
        )
        if max(values.shape) <= MOST_LEVELS // 2:
            for (y, x), value in np.ndenumerate(values):
                text = "-" if np.isnan(value) else f"{value:.4g}"
                panel.axes.text(x, y, text, ha="center", va="center", fontsize=8)
        else:
            panel.figure.colorbar(image, fraction=0.12)
        _label_levels(panel.axes.xaxis, levels[0])
        _label_levels(panel.axes.yaxis, levels[1])
        panels.append(panel)
    caption = (
        f"Maps over {across} and {up}: the share of seeds that succeed, and the pick's "
        f"interquartile means.{_first(MOST_MAPS, len(slices), 'sets of maps')}"
    )
    yield Exhibit("maps", caption, panels)


def _learning(
    groups: list[list[Outcome]], keys: list[str], result_of: Callable[[str], dict[str, Any]]
) -> Exhibit:
    panel = Panel("Environment steps (thousands)", "Regret (reward)", large=True)
    finished = [runs for group in groups if (runs := [x for x in group if x.status == "ok"])]
    for runs, colour in zip(finished, COLOURS, strict=False):
        curves = [_regrets(result_of(run.key)) for run in runs]
        steps = max((steps for steps, _ in curves), key=len)
        steps = steps[np.unique(np.linspace(0, len(steps) - 1, MOST_POINTS).round().astype(int))]
        regrets = np.array([np.interp(steps, *curve) for curve in curves]).T
        found = estimates({str(n): x for n, x in enumerate(regrets)}, seeds_of(runs))
        middle, low, high = np.array(list(found.values()), float).T
        panel.axes.fill_between(steps / 1000, low, high, color=colour, alpha=0.25, linewidth=0)
        panel.axes.plot(steps / 1000, middle, color=colour, label=_named(runs[0].labels, keys))
    if keys and finished:
        panel.legend()
    caption = (
        "Learning: how far below its own exact optimum the greedy policy ends, averaged over "
        "starts. Interquartile means over the seeds, with 95 % intervals; a run that has stopped "
        f"keeps its last value.{_first(len(COLOURS), len(finished), 'settings')}"
    )
    return Exhibit("learning", caption, [panel] if finished else [])


def _regrets(result: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    steps, rewards = np.array(
        [(x["env_steps"], x["end_reward"]) for x in result["agent"]["curve"]]
    ).T
    return steps, result["exact"]["reward"] - rewards


def _spread(groups: list[list[Outcome]], measures: dict[str, Shown]) -> Exhibit:
    names = [name.removeprefix("predicted.") for name in measures if name != "regret"][:2]
    picks = [run for group in groups for run in group if set(names) <= run.predicted.keys()]
    if len(names) < 2 or not picks:
        return Exhibit("picks", "", [])
    looks = [measures[f"predicted.{name}"] for name in names]
    panel = Panel(looks[0].label, looks[1].label, large=True)
    spots = {
        tuple(x.factor * run.predicted[name] for x, name in zip(looks, names, strict=True)): run
        for run in picks
    }
    spots = dict(itertools.islice(spots.items(), 2000))
    x, y = np.array(list(spots)).T
    panel.dots(x, y, color=COLOURS[0], markersize=6, alpha=0.7)
    panel.tips(
        x, y, ["\n".join(f"{k} {v:g}" for k, v in run.design.items()) for run in spots.values()]
    )
    return Exhibit("picks", "The distinct picks, as predicted. Point at one to see it.", [panel])


def _first(shown: int, count: int, things: str) -> str:
    return f" The first {shown} of {count:,} {things} are shown." if count > shown else ""
