"""A sweep on one screen: its settings in the order given, what to distrust, and every failure."""

from collections.abc import Iterator, Mapping
from typing import Any

from jaxfoil.study.summary import POOR_R2
from jaxfoil.sweeps.plan import SEEDS
from jaxfoil.sweeps.tables import SUCCESS, Outcome, Row

MOST_SHOWN = 24  # settings
FEW_SEEDS = 10


def summarise(groups: list[list[Outcome]], rows: list[Row], varying: list[str], reused: int) -> str:
    outcomes = [outcome for group in groups for outcome in group]
    failed = [outcome for outcome in outcomes if outcome.status != "ok"]
    lost = sum(outcome.status == "lost" for outcome in failed)
    inputs = list(dict.fromkeys(name for outcome in outcomes for name in outcome.design))
    lines = [
        *_warnings(outcomes),
        f"{len(outcomes) - len(failed):,} of {len(outcomes):,} runs gave a result "
        f"({len(outcomes) - reused - lost:,} run now, {reused:,} finished before).\n",
        *_table(rows[:MOST_SHOWN], [key for key in varying if key not in SEEDS], inputs),
    ]
    if len(groups) > MOST_SHOWN:
        lines.append(f"... and {len(groups) - MOST_SHOWN:,} more settings in summary.csv.")
    lines += ["", *_legend(groups, varying, inputs), *_failures(failed, varying)]
    return "\n".join(lines)


def _warnings(outcomes: list[Outcome]) -> Iterator[str]:
    fits = [outcome.scores.get("lowest_r2") for outcome in outcomes]
    if poor := sum(r2 is not None and r2 < POOR_R2 for r2 in fits):
        yield (
            f"In {poor:,} of the runs the surrogate is too poor to rank designs: do not rely on "
            "their picks. See lowest_r2 in runs.csv."
        )
    if unsettled := sum(outcome.scores.get("settled") is False for outcome in outcomes):
        yield f"In {unsettled:,} of the runs the agent was still learning: raise agent.max_rounds."
    if empty := sum(outcome.scores.get("designs_inside") == 0 for outcome in outcomes):
        yield (
            f"In {empty:,} of the runs no design meets the thresholds, so the pick does not "
            "either. See designs_inside in runs.csv."
        )


def _table(rows: list[Row], keys: list[str], inputs: list[str]) -> Iterator[str]:
    cells = [[*keys, "succeed", "reward", "95 % interval", "regret", "agree", "most common pick"]]
    for row in rows:
        pick = [f"{row[key]:g}" if (key := f"design.{x}") in row else "-" for x in inputs]
        cells.append(
            [
                *(str(row[key]) for key in keys),
                f"{round(row['success_share'] * row['runs'])} of {row['runs']}",
                _numbers(row, ".3f", "reward_iqm"),
                _numbers(row, ".3f", "reward_low", "reward_high"),
                _numbers(row, ".2g", "regret_iqm"),
                f"{100 * row['agreement']:.0f} %",
                f"[{', '.join(pick)}]" if row["agreement"] else "-",
            ]
        )
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        yield "  ".join(cell.rjust(width) for cell, width in zip(line, widths, strict=True))


def _numbers(row: Mapping[str, Any], form: str, *names: str) -> str:
    return "-" if row[names[0]] is None else " to ".join(f"{row[name]:{form}}" for name in names)


def _legend(groups: list[list[Outcome]], varying: list[str], inputs: list[str]) -> Iterator[str]:
    yield (
        f"Reward and regret are interquartile means. A run succeeds if {100 * SUCCESS:.0f} % of "
        "its starts end within the tolerance of the best reward."
    )
    if inputs:
        yield f"A pick is [{', '.join(inputs)}]."
    if any(key.startswith(("reward.", "data.")) for key in varying):
        yield "These settings define different rewards, so a higher one is not a better result."
    if any(
        1 < len({run.labels.get(kind) for run in each if run.status == "ok"}) < FEW_SEEDS
        for each in groups
        for kind in SEEDS
    ):
        yield f"With fewer than {FEW_SEEDS} seeds, the intervals are too narrow."


def _failures(failed: list[Outcome], varying: list[str]) -> Iterator[str]:
    """A line for each setting and cause, which lists the seeds."""
    causes: dict[tuple[str, str | None], dict[str, list[str]]] = {}
    for outcome in failed:
        where = " ".join(f"{key}={outcome.labels[key]}" for key in varying if key != "seed")
        settings = causes.setdefault((outcome.status, outcome.reason), {})
        settings.setdefault(where, []).append(str(outcome.labels["seed"]))
    for (status, reason), settings in causes.items():
        yield f"\n{sum(map(len, settings.values())):,} {status}. {reason}"
        for where, seeds in settings.items():
            yield "  " + f"{where} seed={','.join(seeds)}".strip()
