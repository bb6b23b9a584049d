"""What a sweep found: its settings in the order given, what to distrust, and every failure."""

from collections.abc import Iterator

from jaxfoil.data.writing import aligned
from jaxfoil.study.summary import POOR_R2
from jaxfoil.sweeps.plan import SEEDS
from jaxfoil.sweeps.tables import SUCCESS, Outcome, Row, by_setting, setting_row

MOST_SHOWN = 24  # settings
FEW_SEEDS = 10


class Findings:
    def __init__(self, outcomes: list[Outcome], varying: list[str]) -> None:
        self.outcomes, self.varying, self.groups = outcomes, varying, by_setting(outcomes)
        self.rows = [setting_row(group) for group in self.groups]
        self.failed = [outcome for outcome in outcomes if outcome.status != "ok"]
        self.inputs = list(dict.fromkeys(name for outcome in outcomes for name in outcome.design))

    def summary(self, reused: int) -> str:
        """One screen, but for the failures."""
        count, cells = len(self.outcomes), self.table(MOST_SHOWN)
        lost = sum(outcome.status == "lost" for outcome in self.failed)
        lines = [
            *self.warnings(),
            f"{count - len(self.failed):,} of {count:,} runs gave a result "
            f"({count - reused - lost:,} run now, {reused:,} finished before).\n",
            *aligned(cells),
            "",
            *self.legend(MOST_SHOWN),
            *(f"\n{failure}" for failure in self.failures()),
        ]
        return "\n".join(lines)

    def warnings(self) -> Iterator[str]:
        scores = [outcome.scores for outcome in self.outcomes]
        fits = [each["lowest_r2"] for each in scores if each.get("lowest_r2") is not None]
        if poor := sum(r2 < POOR_R2 for r2 in fits):
            yield (
                f"In {poor:,} of the runs the surrogate is too poor to rank designs: do not rely "
                "on their picks. See lowest_r2 in runs.csv."
            )
        if early := sum(each.get("settled") is False for each in scores):
            yield f"In {early:,} of the runs the agent was still learning: raise agent.max_rounds."
        if empty := sum(each.get("designs_inside") == 0 for each in scores):
            yield (
                f"In {empty:,} of the runs no design meets the thresholds, so the pick does not "
                "either. See designs_inside in runs.csv."
            )

    def table(self, most: int) -> list[list[str]]:
        keys = [key for key in self.varying if key not in SEEDS]
        header = [
            *keys,
            "succeed",
            "reward",
            "95 % interval",
            "regret",
            "agree",
            "most common pick",
        ]
        return [header, *(self._cells(row, keys) for row in self.rows[:most])]

    def _cells(self, row: Row, keys: list[str]) -> list[str]:
        def numbers(form: str, *names: str) -> str:
            known = row.get(names[0]) is not None
            return " to ".join(f"{row[name]:{form}}" for name in names) if known else "-"

        pick = ", ".join(numbers("g", f"design.{name}") for name in self.inputs)
        return [
            *(str(row[key]) for key in keys),
            f"{round(row['success_share'] * row['runs'])} of {row['runs']}",
            numbers(".3f", "reward_iqm"),
            numbers(".3f", "reward_low", "reward_high"),
            numbers(".2g", "regret_iqm"),
            f"{100 * row['agreement']:.0f} %",
            f"[{pick}]" if row["agreement"] else "-",
        ]

    def legend(self, shown: int) -> Iterator[str]:
        if len(self.rows) > shown:
            yield f"{len(self.rows) - shown:,} more settings are in summary.csv."
        yield (
            f"Reward and regret are interquartile means. A run succeeds if {100 * SUCCESS:.0f} % "
            "of its starts end within the tolerance of the best reward."
        )
        if self.inputs:
            yield f"A pick is [{', '.join(self.inputs)}]."
        if any(key.startswith(("reward.", "data.", "ask.")) for key in self.varying):
            yield "These settings define different rewards, so a higher one is not a better result."
        seeds = (
            {run.labels.get(kind) for run in group if run.status == "ok"}
            for group in self.groups
            for kind in SEEDS
        )
        if any(1 < len(each) < FEW_SEEDS for each in seeds):
            yield f"With fewer than {FEW_SEEDS} seeds, the intervals are too narrow."

    def failures(self) -> Iterator[str]:
        """For each cause, a line for each setting, which lists the seeds."""
        causes: dict[tuple[str, str | None], dict[str, list[str]]] = {}
        for outcome in self.failed:
            where = [f"{key}={outcome.labels[key]}" for key in self.varying if key != "seed"]
            settings = causes.setdefault((outcome.status, outcome.reason), {})
            settings.setdefault(" ".join([*where, "seed="]), []).append(str(outcome.labels["seed"]))
        for (status, reason), settings in causes.items():
            lines = (f"\n  {where}{','.join(seeds)}" for where, seeds in settings.items())
            yield f"{sum(map(len, settings.values())):,} {status}. {reason}{''.join(lines)}"
