"""The report of one run of `train`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from jaxfoil.data.table import DataSettings
from jaxfoil.design.foil import Foil
from jaxfoil.limits import InputError
from jaxfoil.report.page import Exhibit, Report
from jaxfoil.report.panel import BLUE, COLOURS, GREEN, GREY, ORANGE, RED, Panel
from jaxfoil.search.actions import build_actions
from jaxfoil.search.problem import held_out_starts
from jaxfoil.study.batch import Done
from jaxfoil.study.summary import comparison, notes_of, warnings_of
from jaxfoil.study.units import amount, shown

MOST_EFFECTS = 24
MOST_TIPS = 1000
PATHS, PATH_STEPS = 6, 100
MARKS: dict[str, dict[str, Any]] = {
    "Knee": {"marker": "D", "color": GREEN, "markersize": 6},
    "Exact optimum": {"marker": "o", "color": "black", "markersize": 12, "fillstyle": "none"},
    "Agent's pick": {"marker": "*", "color": RED, "markersize": 9},
}


def report_of(result: dict[str, Any], done: Done, data: DataSettings) -> Report:
    run = _Run(done, data)
    best = done.found.exact if done.found.pick is None else done.found.pick
    whose = "The exact optimum" if done.found.pick is None else "The pick"
    return Report(
        answer=f"{whose} is {run.design(best, ', ')}: {run.predicted(best)}",
        warnings=[text.strip() for text in warnings_of(result)],
        table=comparison(result),
        notes=[
            f"{title}: {text}" if title else text
            for title, text in notes_of(result, done.landscape)
        ],
        exhibits=[
            run.front(),
            run.foils(),
            run.parity(),
            run.losses(),
            run.effects(),
            *run.agent(),
        ],
    )


class _Run:
    def __init__(self, done: Done, data: DataSettings) -> None:
        self.landscape, self.goal, self.found = done
        self.data, self.lattice = data, self.landscape.lattice
        inputs = dict(zip(data.inputs, self.lattice.values.T, strict=True))
        self.on_lattice = self.scaled(inputs | self.landscape.on_lattice)
        self.on_table = self.scaled(self.landscape.table.inputs | self.landscape.table.outputs)
        # A single objective is set against the first input.
        self.plane = (
            (data.inputs[0], *data.objectives)[-2:]
            if len(data.objectives) < 2
            else data.objectives[:2]
        )
        rows = self.goal.knee, self.found.exact, self.found.pick
        self.picks = {title: row for title, row in zip(MARKS, rows, strict=True) if row is not None}

    def scaled(self, columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        known = self.data.is_paper_problem
        return {name: shown(name, known).factor * values for name, values in columns.items()}

    def label(self, name: str) -> str:
        return shown(name, self.data.is_paper_problem).label

    def design(self, row: int, between: str) -> str:
        return between.join(f"{name} {x:g}" for name, x in self.lattice.design(row).items())

    def predicted(self, row: int) -> str:
        known = self.data.is_paper_problem
        return ", ".join(
            f"{'' if known else f'{name} '}{amount(name, values[row], known)}"
            for name, values in self.landscape.on_lattice.items()
        )

    def at(self, rows: Any) -> list[np.ndarray]:
        return [self.on_lattice[name][rows] for name in self.plane]

    def table_in_plane(self, title: str = "") -> Panel:
        panel = Panel(*map(self.label, self.plane), title, large=True)
        panel.dots(*(self.on_table[name] for name in self.plane), color=GREY, label="Table")
        return panel

    def front(self) -> Exhibit:
        rows = np.flatnonzero(self.goal.front)
        rows = np.union1d(rows[:: -(-len(rows) // MOST_TIPS)], list(self.picks.values()))
        whole, near = self.table_in_plane("All designs"), self.table_in_plane("Near the front")
        for panel in (whole, near):
            panel.dots(*self.at(self.goal.front), color=BLUE, markersize=4, label="Predicted front")
            for title, row in self.picks.items():
                panel.axes.plot(*self.at(row), linestyle="none", label=title, **MARKS[title])
            view = panel.axes.axis()  # a limit far from the data must not stretch it
            for title, (x, y) in self.limits():
                style: dict[str, Any] = {"color": ORANGE, "linestyle": "--", "linewidth": 1}
                for line, values in (panel.axes.axvline, x), (panel.axes.axhline, y):
                    for value in filter(np.isfinite, values):
                        line(value, label=title, **style)
                        title = ""
            panel.axes.axis(view)
            texts = [f"{self.design(row, '\n')}\n{self.predicted(row)}" for row in rows]
            x, y = self.at(rows)
            panel.tips(x, y, texts)
        for limit, values, name in zip(
            (near.axes.set_xlim, near.axes.set_ylim), self.at(rows), self.plane, strict=True
        ):
            margin = 0.15 * np.ptp(values) + 0.02 * np.ptp(self.on_lattice[name]) or 1
            limit(values.min() - margin, values.max() + margin)
        whole.legend()
        caption = (
            "The table's rows, and the surrogate's non-dominated designs with their knee and the "
            "picks. Point at a design of the front to see it."
        )
        return Exhibit("front", caption, [whole, near])

    def limits(self) -> Iterator[tuple[str, Any]]:
        if question := self.goal.question:
            power, efficiency = (question.limits.get(name, ()) for name in self.plane)
            yield "Limits", (power, 100 * np.array(efficiency))
        elif thresholds := self.goal.thresholds:
            yield "Thresholds", ([thresholds.power_max], [100 * thresholds.efficiency_min])

    def foils(self) -> Exhibit:
        titles: dict[int, list[str]] = {}
        for title, row in reversed(self.picks.items()) if self.data.is_paper_problem else ():
            titles.setdefault(row, []).append(title.lower())
        panels = []
        for row, names in titles.items():
            try:
                foil = Foil(1, **self.lattice.design(row))
            except InputError:
                continue
            panel = Panel("x (chords)", "y (chords)", ", ".join(names).capitalize())
            outline = foil.outline(60)
            panel.axes.fill(outline.real, outline.imag, color=GREY)
            panel.axes.plot(foil.pivot / 100, 0, "P", color=RED, label=f"Pivot at {foil.pivot:g} %")
            panel.axes.set_aspect("equal", adjustable="datalim")
            section = f"Thickness {foil.thickness:g} %, camber {foil.camber:g} %"
            panel.axes.legend(title=section, title_fontsize=8, frameon=False, loc="upper center")
            panels.append(panel)
        return Exhibit("foils", "The picked sections, with the stream from the left.", panels)

    def parity(self) -> Exhibit:
        panels, held = [], self.landscape.held_out
        for name, predicted in self.scaled(self.landscape.on_table).items():
            panel, actual = (
                Panel(f"Table: {self.label(name)}", f"Predicted: {self.label(name)}"),
                self.on_table[name],
            )
            panel.axes.plot(*[[actual.min(), actual.max()]] * 2, color="black", linewidth=0.6)
            panel.dots(actual[~held], predicted[~held], color=GREY, label="Training")
            panel.dots(actual[held], predicted[held], color=BLUE, label="Validation")
            panels.append(panel)
        panels[0].axes.legend(loc="upper left")
        caption = "Predicted against simulated values. The fit never saw the validation rows."
        return Exhibit("parity", caption, panels)

    def losses(self) -> Exhibit:
        panels = []
        for name, checks in zip(self.landscape.on_table, self.landscape.losses, strict=True):
            panel = Panel("Updates", "Mean squared error / variance", self.label(name))
            steps, training, validation = checks.T
            panel.axes.plot(steps, training, ".-", color=GREY, label="Training")
            panel.axes.plot(steps, validation, ".-", color=BLUE, label="Validation")
            if (checks > 0).all():
                panel.logarithmic()
            panels.append(panel)
        panels[0].legend()
        caption = "The surrogate's loss as it is fitted. Validation loss stops and selects nothing."
        return Exhibit("losses", caption, panels)

    def effects(self) -> Exhibit:
        panels = []
        for objective in self.data.objectives:
            for variable in self.lattice.variables[: MOST_EFFECTS // len(self.data.objectives)]:
                order = self.on_lattice[variable.name].argsort(kind="stable")
                levels, firsts = np.unique(self.on_lattice[variable.name][order], return_index=True)
                groups = np.split(self.on_lattice[objective][order], firsts[1:])
                least, mean, most = np.array([(x.min(), x.mean(), x.max()) for x in groups]).T
                panel = Panel(self.label(variable.name), self.label(objective))
                if variable.listed:
                    panel.axes.vlines(levels, least, most, color=BLUE, alpha=0.25, linewidth=7)
                else:
                    panel.axes.fill_between(levels, least, most, color=BLUE, alpha=0.25, lw=0)
                panel.axes.plot(levels, mean, "o" if variable.listed else "-", color=BLUE)
                panels.append(panel)
        caption = (
            "Each variable's effect, as predicted: the mean over all designs that have that "
            "value, and the range that the other variables leave."
        )
        return Exhibit("effects", caption, panels)

    def agent(self) -> Iterator[Exhibit]:
        if self.found.policy is None:
            return
        steps, loss, reward, _ = np.array([list(vars(x).values()) for x in self.found.curve]).T
        learning, error = (
            Panel("Environment steps (thousands)", y) for y in ("Reward", "Squared error")
        )
        learning.axes.plot(steps / 1000, reward, ".-", color=BLUE, label="Greedy policy")
        learning.axes.axhline(
            self.goal.rewards.max(), color="black", ls="--", label="Exact optimum"
        )
        learning.legend()
        error.axes.plot(steps / 1000, loss, ".-", color=BLUE)
        caption = (
            "The agent's learning: the reward at which its policy ends, averaged over starts, "
            "and the Q-network's loss."
        )
        yield Exhibit("learning", caption, [learning, error])

        paths = list(self.paths(self.found.policy))
        plane, state = self.table_in_plane(), Panel("Step", "Level, scaled from 0 to 1", large=True)
        for path, colour in zip(paths, COLOURS, strict=False):
            plane.axes.plot(*self.at(path), ".-", color=colour, linewidth=0.9, markersize=4)
            plane.axes.plot(*self.at(path[0]), "s", color=colour, markersize=5)
        plane.axes.plot(*self.at(self.found.exact), ls="none", **MARKS["Exact optimum"])
        lines = state.axes.plot(self.lattice.state[max(paths, key=len)], ".-")
        state.axes.legend(lines, self.data.inputs)
        caption = (
            "The trained agent's paths from random starts (squares) towards the exact optimum "
            "(circle), and each variable along the longest of them."
        )
        yield Exhibit("paths", caption, [plane, state])

    def paths(self, policy: np.ndarray) -> Iterator[list[int]]:
        destinations = build_actions(self.lattice).destinations
        for start in held_out_starts(len(policy))[:PATHS]:
            path = [start]
            while (
                len(path) < PATH_STEPS
                and (row := destinations[path[-1], policy[path[-1]]]) not in path
            ):
                path.append(row)
            yield path
