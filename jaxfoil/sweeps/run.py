"""A sweep from start to end: plan it, do the runs that are missing, and write its files."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from jaxfoil.config import flattened, nested
from jaxfoil.ledger import Keep, Ledger, Work, complete, overall_status
from jaxfoil.output import Finished, Output
from jaxfoil.study.batch import Done, Run, carry_out, in_surrogate_order, with_shared_fits
from jaxfoil.study.landscape import FitDiverged
from jaxfoil.study.record import as_result
from jaxfoil.study.summary import DIVERGED
from jaxfoil.sweeps.grid import Grid
from jaxfoil.sweeps.plan import Plan, plan
from jaxfoil.sweeps.summary import summarise
from jaxfoil.sweeps.tables import by_setting, outcome_of, rows_as_csv, run_row, setting_row


def run_sweep(grid: Grid) -> Finished:
    planned = plan(grid)
    first = planned.first
    named = list(planned.runs), planned.labels
    output = Output("train", _config(planned), ["runs.csv", "summary.csv"], named)
    ledger = Ledger(output.folder)
    work = Work("Training", "runs", _train, with_shared_fits)
    reused = complete(work, in_surrogate_order(planned.runs), ledger, first.workers, first.cluster)

    outcomes = [
        outcome_of(key, labels, ledger.result(key))
        for key, labels in zip(planned.runs, planned.labels, strict=True)
    ]
    groups = by_setting(outcomes)
    settings = [setting_row(group) for group in groups]
    failed = Counter(outcome.status for outcome in outcomes if outcome.status != "ok")
    counts = {"runs": len(outcomes), "failed": failed}
    result = {"status": overall_status(failed), **counts, "settings": settings}
    files = {
        "runs.csv": rows_as_csv([run_row(outcome) for outcome in outcomes]),
        "summary.csv": rows_as_csv(settings),
    }
    return output.finish(result, files, summarise(groups, settings, planned.varying, reused))


def _config(planned: Plan) -> dict[str, Any]:
    """The settings that all runs share, and the values that the others take."""
    shared = {k: v for k, v in flattened(asdict(planned.first)).items() if k not in planned.varying}
    swept = {
        key: list({str(each[key]): each[key] for each in planned.labels}.values())
        for key in planned.varying
    }
    return nested(shared) | {"sweep": swept}


def _train(runs: dict[str, Run], keep: Keep, workers: int | None) -> None:
    def record(key: str, done: Done | Exception) -> None:
        if isinstance(done, FitDiverged):
            keep(key, {"status": "surrogate_diverged", "reason": str(done)})
        elif isinstance(done, Exception):
            keep(key, {"status": "error", "reason": " ".join(str(done).split()) or repr(done)})
        elif done.found.pick is None:
            keep(key, as_result(*done) | {"reason": DIVERGED})
        else:
            keep(key, as_result(*done))

    carry_out(runs, record, workers)
