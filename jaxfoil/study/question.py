"""Questions with hard limits, which replace the paper's soft reward."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from jaxfoil.limits import InputError, Limits, NoResult
from jaxfoil.study.units import amount

type Columns = dict[str, np.ndarray]

PENALTY = 10  # below the worst allowed design, and again for a miss by a whole range


@dataclass(frozen=True)
class Question:
    power_max: Annotated[float, Limits(above=0)] | None
    power_target: Annotated[float, Limits(above=0)] | None
    power_band: Annotated[float, Limits(above=0, at_most=0.5)]
    efficiency_min: Annotated[float, Limits(at_least=0, at_most=1)] | None
    thrust_min: float | None

    def __post_init__(self) -> None:
        if self.power_max and self.power_target:
            raise InputError("Give ask.power_max or ask.power_target, not both.")

    @property
    def limits(self) -> dict[str, tuple[float, float]]:
        """The least and the most that each limited output may be."""
        limits = {}
        if self.power_max:
            limits["power_w"] = -np.inf, self.power_max
        if target := self.power_target:
            limits["power_w"] = target * (1 - self.power_band), target * (1 + self.power_band)
        for name, least in ("efficiency", self.efficiency_min), ("thrust_n", self.thrust_min):
            if least is not None:
                limits[name] = least, np.inf
        return limits

    def scores(self, predicted: Columns, usual: np.ndarray) -> np.ndarray:
        """What is sought, in the units of the paper's reward."""
        if "power_w" in self.limits:
            return 100 * predicted["efficiency"]
        return -predicted["power_w"] / 10 if "efficiency" in self.limits else usual

    def __str__(self) -> str:
        sought = "The least power" if "efficiency" in self.limits else "The best reward"
        sought = "The best efficiency" if "power_w" in self.limits else sought
        return f"{sought} with {_described(self.limits)}"


def limited_rewards(question: Question, predicted: Columns, usual: np.ndarray) -> np.ndarray:
    """Every design outside the limits is worth less than all within, and less the further out."""
    if "thrust_n" in question.limits and "thrust_n" not in predicted:
        raise InputError("ask.thrust_min needs a complete thrust_n column in the table.")
    misses = {
        name: abs(predicted[name] - predicted[name].clip(*ends)) / (np.ptp(predicted[name]) or 1)
        for name, ends in question.limits.items()
    }
    miss, scores = np.sum(list(misses.values()), axis=0), question.scores(predicted, usual)
    if miss.all():
        raise NoResult("unattainable", _attainable(question, predicted, misses))
    return np.where(miss, scores[miss == 0].min() - PENALTY * (1 + miss), scores)


def _attainable(question: Question, predicted: Columns, misses: Columns) -> str:
    ranges = []
    for name in misses:
        others = (
            sum((miss for other, miss in misses.items() if other != name), 0 * misses[name]) == 0
        )
        values = predicted[name][others] if others.any() else predicted[name]
        span = " to ".join(amount(name, end) for end in (values.min(), values.max()))
        within = " within the other limits" if others.any() and len(misses) > 1 else ""
        ranges.append(f"{span}{within}")
    return f"No design has {_described(question.limits)}. Attainable: {'; '.join(ranges)}."


def _described(limits: dict[str, tuple[float, float]]) -> str:
    def one(name: str, least: float, most: float) -> str:
        if np.isfinite([least, most]).all():
            return f"{amount(name, least)} to {amount(name, most)}"
        return (
            f"at most {amount(name, most)}" if most < np.inf else f"at least {amount(name, least)}"
        )

    return " and ".join(one(name, *ends) for name, ends in limits.items())
