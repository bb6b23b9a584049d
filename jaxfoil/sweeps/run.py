"""A sweep from start to end: plan it, do the runs that are missing, and write its files."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from jaxfoil.config import flattened, nested
from jaxfoil.data.writing import rows_as_csv
from jaxfoil.ledger import Keep, Ledger, Work, complete, overall_status
from jaxfoil.limits import NoResult
from jaxfoil.output import Finished, Output
from jaxfoil.report.settings import PAGE
from jaxfoil.study.batch import Done, Run, carry_out, in_surrogate_order, with_shared_fits
from jaxfoil.study.record import as_result
from jaxfoil.study.summary import DIVERGED
from jaxfoil.sweeps.grid import Grid
from jaxfoil.sweeps.plan import Plan, plan
from jaxfoil.sweeps.summary import Findings
from jaxfoil.sweeps.tables import outcome_of, run_row


def run_sweep(grid: Grid) -> Finished:
    planned = plan(grid)
    first = planned.first
    named = list(planned.runs), planned.labels
    output = Output("train", _config(planned), ["runs.csv", "summary.csv", PAGE], named)
    ledger = Ledger(output.folder)
    work = Work("Training", "runs", _train, with_shared_fits)
    reused = complete(work, in_surrogate_order(planned.runs), ledger, first.workers, first.cluster)

    outcomes = [
        outcome_of(key, labels, ledger.result(key))
        for key, labels in zip(planned.runs, planned.labels, strict=True)
    ]
    findings = Findings(outcomes, planned.varying)
    failed = Counter(outcome.status for outcome in findings.failed)
    counts = {"runs": len(outcomes), "failed": failed}
    result = {"status": overall_status(failed), **counts, "settings": findings.rows}
    files = {
        "runs.csv": rows_as_csv([run_row(outcome) for outcome in outcomes]),
        "summary.csv": rows_as_csv(findings.rows),
    }
    if first.report.wanted(output):
        from jaxfoil.report.page import as_files
        from jaxfoil.report.sweep import report_of

        known = all(run.settings.data.is_paper_problem for run in planned.runs.values())
        files |= as_files(lambda: report_of(findings, ledger.result, known), first.report)
    return output.finish(result, files, findings.summary(reused))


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
        if isinstance(done, NoResult):
            keep(key, {"status": done.status, "reason": str(done)})
        elif isinstance(done, Exception):
            keep(key, {"status": "error", "reason": " ".join(str(done).split()) or repr(done)})
        elif done.found.pick is None:
            keep(key, as_result(*done) | {"reason": DIVERGED})
        else:
            keep(key, as_result(*done))

    carry_out(runs, record, workers)
