"""`python -m jaxfoil.train`: fit a surrogate to a table, and search it for the best design."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

from tqdm import tqdm

from jaxfoil.command import main
from jaxfoil.config import compose_settings
from jaxfoil.data.table import read_table
from jaxfoil.limits import InputError
from jaxfoil.output import Finished, Output
from jaxfoil.report.settings import PAGE
from jaxfoil.study.batch import Run, carry_out_one
from jaxfoil.study.record import FILES, as_files, as_result
from jaxfoil.study.settings import TrainSettings
from jaxfoil.study.summary import summarise
from jaxfoil.sweeps.grid import python_grid
from jaxfoil.sweeps.run import run_sweep


def train(**overrides: Any) -> Finished:
    """The command, from Python: `train(seed=1, reward={"power_max": 140})`."""
    return run(compose_settings(TrainSettings, "train", overrides))


def sweep(over: Mapping[str, Iterable[Any]], /, **overrides: Any) -> Finished:
    """`train -m`, from Python: `sweep({"reward.beta": [1, 5], "seed": range(32)}, out="study")`."""
    with python_grid("train", over, overrides) as grid:
        return run_sweep(grid)


def run(settings: TrainSettings) -> Finished:
    if settings.cluster:
        raise InputError("cluster needs a sweep: add -m, also for a single run.")
    table = read_table(settings.data)
    output = Output("train", asdict(settings), [*FILES, PAGE], table)
    # Shown on a terminal only: it is no use in a log.
    with tqdm(desc="Fitting and searching", bar_format="{desc}", leave=False, disable=None):
        done = carry_out_one(Run(settings, table))
    result, files = as_result(*done), as_files(*done)
    if settings.report.wanted(output):
        from jaxfoil.report import page, training  # Matplotlib takes half a second to import

        report = partial(training.report_of, result, done, settings.data)
        files |= page.as_files(report, settings.report)
    return output.finish(result, files, summarise(result, done.landscape, output.folder))


if __name__ == "__main__":
    main("train", TrainSettings, run, run_sweep)
