"""Check all of a sweep's runs before any starts, and give each its key and its labels."""

import dataclasses
from functools import cache
from typing import Any, NamedTuple

from jaxfoil.config import nested, read_settings
from jaxfoil.data.table import DataSettings, Table, read_table
from jaxfoil.limits import InputError
from jaxfoil.output import PLACEMENT
from jaxfoil.storage import code_digest, digest
from jaxfoil.study.batch import Run, lattice_of
from jaxfoil.study.settings import TrainSettings
from jaxfoil.sweeps.grid import Flat, Grid

SEEDS = ("seed", "surrogate.seed", "surrogate.split_seed")


class Plan(NamedTuple):
    runs: dict[str, Run]  # by key, in the sweep's order; a run that is named twice is done once
    labels: list[Flat]  # of each run: what was overridden, what varies, and the seed
    varying: list[str]

    @property
    def first(self) -> TrainSettings:
        return next(iter(self.runs.values())).settings


def plan(grid: Grid) -> Plan:
    @cache
    def load(data: DataSettings) -> tuple[Table, str]:
        table = read_table(data)
        lattice_of(table, data)  # refuses a space that is too large
        return table, digest(table, code_digest("."))

    shared: dict[Any, Any] = {}  # thousands of runs hold one copy of each group of settings
    runs, differences, first = {}, [], {}
    for values in grid:
        first = first or values
        changed = {
            key: values.get(key)
            for key in first | values
            if str(values.get(key)) != str(first.get(key))
        }
        if moved := [key for key in changed if _is_placement(key)]:
            raise InputError(f"{moved[0]} must be the same for all runs of a sweep.")
        settings = read_settings(TrainSettings, nested(values))
        groups = {
            name: shared.setdefault(x, x) for name, x in vars(settings).items() if _is_group(x)
        }
        table, inputs = load(settings.data)
        decisive = {name: repr(x) for name, x in vars(settings).items() if name not in PLACEMENT}
        if (key := digest(decisive, inputs)) not in runs:
            runs[key] = Run(dataclasses.replace(settings, **groups), table)
            differences.append(changed)

    varying = list(dict.fromkeys(key for changed in differences for key in changed))
    varying = list(dict.fromkeys([key for key in grid.overridden if key in varying] + varying))
    idle = [key for key in varying if key.startswith("reward.")]
    if idle and not any(run.settings.data.is_paper_problem for run in runs.values()):
        raise InputError(f"{idle[0]} changes nothing here: it needs the paper's columns.")
    given = [key for key in first if key in grid.overridden and not _is_placement(key)]
    columns = dict.fromkeys([*varying, *given, "seed"])
    labels = [{key: each.get(key, first.get(key)) for key in columns} for each in differences]
    return Plan(runs, labels, varying)


def _is_placement(key: str) -> bool:
    return key.partition(".")[0] in PLACEMENT


def _is_group(value: Any) -> bool:
    return dataclasses.is_dataclass(value)
