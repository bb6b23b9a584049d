"""A sweep's results as a row for each run, and a row for each setting."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from jaxfoil.sweeps.grid import Flat
from jaxfoil.sweeps.plan import SEEDS
from jaxfoil.sweeps.statistics import estimates

SUCCESS = 0.95  # of the starts: a seed succeeds with this success rate
MEASURES = ("reward", "regret", "success_rate")

type Row = dict[str, Any]


class Outcome(NamedTuple):
    """One run. A failed one has a reason, and no scores, design or predictions."""

    key: str
    labels: Flat
    status: str
    reason: str | None
    scores: Row
    design: Row
    predicted: Row

    @property
    def setting(self) -> Flat:
        return {key: value for key, value in self.labels.items() if key not in SEEDS}


def outcome_of(key: str, labels: Flat, result: Mapping[str, Any]) -> Outcome:
    labels = {name: _as_override(value) for name, value in labels.items()}
    if result["status"] != "ok":
        return Outcome(key, labels, result["status"], result["reason"], {}, {}, {})
    best, agent = result["best"], result["agent"]
    fits = [sides["validation"]["r2"] for sides in result["surrogate"].values()]
    scores = {
        "reward": best["reward"],
        "success_rate": agent["success_rate"],
        "regret": result["exact"]["reward"] - best["reward"],
        "exact_reward": result["exact"]["reward"],
        "settled": agent["settled"],
        "updates": agent["updates"],
        "lowest_r2": min((r2 for r2 in fits if r2 is not None), default=None),
        "device": agent["device"],
        **(result["thresholds"] or {} if not result["question"] else {}),
    }
    return Outcome(key, labels, "ok", None, scores, best["design"], best["predicted"])


def _as_override(value: Any) -> Any:
    if isinstance(value, list):
        return f"[{','.join(map(str, value))}]"
    return str(value).lower() if isinstance(value, bool) else "null" if value is None else value


def run_row(outcome: Outcome) -> Row:
    scores = {"status": outcome.status} | dict.fromkeys(MEASURES) | outcome.scores
    found = _prefixed("design", outcome.design) | _prefixed("predicted", outcome.predicted)
    return outcome.labels | scores | found | {"reason": outcome.reason, "key": outcome.key}


def by_setting(outcomes: Iterable[Outcome]) -> list[list[Outcome]]:
    """Runs that differ in their seeds alone, in the sweep's order."""
    groups = {}
    for outcome in outcomes:
        groups.setdefault(tuple(outcome.setting.values()), []).append(outcome)
    return list(groups.values())


def seeds_of(runs: list[Outcome]) -> list[list[int]]:
    return [[run.labels[kind] for kind in SEEDS if kind in run.labels] for run in runs]


def setting_row(runs: list[Outcome]) -> Row:
    """A failed run enters no mean, and counts against the shares."""
    done = [run for run in runs if run.status == "ok"]
    measures = {name: [run.scores[name] for run in done] for name in MEASURES}
    for name in done[0].predicted if done else ():
        measures[f"predicted.{name}"] = [run.predicted[name] for run in done]
    intervals = {
        f"{name}_{part}": value
        for name, estimate in estimates(measures, seeds_of(done)).items()
        for part, value in estimate._asdict().items()
    }
    picks = Counter(tuple(run.design.items()) for run in done)
    design, votes = picks.most_common(1)[0] if done else ((), 0)
    counts = {
        "runs": len(runs),
        "failed": len(runs) - len(done),
        "success_share": sum(rate >= SUCCESS for rate in measures["success_rate"]) / len(runs),
        "agreement": votes / len(runs),
        "regret_max": max(measures["regret"], default=None),
    }
    return runs[0].setting | counts | intervals | _prefixed("design", dict(design))


def _prefixed(prefix: str, values: Row) -> Row:
    """A user's column may be called status or seed."""
    return {f"{prefix}.{name}": value for name, value in values.items()}
