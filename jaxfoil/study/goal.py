"""What each design is worth to this user: its reward, the front, and the thresholds."""

from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from jaxfoil.data.table import DataSettings
from jaxfoil.limits import InputError, Limits
from jaxfoil.search import reward
from jaxfoil.search.pareto import knee, non_dominated
from jaxfoil.study.question import Question, limited_rewards


@dataclass(frozen=True)
class RewardSettings:
    beta: Annotated[float, Limits(at_least=0, at_most=1000)]
    power_max: Annotated[float, Limits(above=0)] | Literal["auto"]
    efficiency_min: Annotated[float, Limits(at_least=0, at_most=1)] | Literal["auto"]
    margin: Annotated[float, Limits(at_least=0, at_most=1)]

    def given_thresholds(self, data: DataSettings) -> dict[str, float]:
        named = {"power_max": self.power_max, "efficiency_min": self.efficiency_min}
        given = {name: value for name, value in named.items() if not isinstance(value, str)}
        if given and not data.is_paper_problem:
            raise InputError(
                f"reward.{next(iter(given))} needs the paper's columns in data.inputs, "
                "data.minimize and data.maximize. Other tables have no thresholds."
            )
        return given


class Goal(NamedTuple):
    rewards: Float[np.ndarray, " designs"]
    tolerance: float  # how near the best reward counts as success
    front: Bool[np.ndarray, " designs"]
    knee: int  # a row of the lattice
    thresholds: reward.Thresholds | None = None  # for the paper's problem only
    inside: Bool[np.ndarray, " designs"] | None = None
    question: Question | None = None


def set_goal(
    predicted: dict[str, np.ndarray],
    data: DataSettings,
    settings: RewardSettings,
    question: Question | None = None,
) -> Goal:
    objectives = np.column_stack([predicted[name] for name in data.objectives])
    maximize = [name in data.maximize for name in data.objectives]
    front = non_dominated(objectives, maximize), knee(objectives, maximize)
    if not data.is_paper_problem:
        rewards = reward.normalized_reward(objectives, maximize)
        return Goal(rewards, reward.range_tolerance(rewards), *front)
    power, efficiency = objectives.T
    given = settings.given_thresholds(data)
    thresholds = reward.resolve_thresholds(power, efficiency, margin=settings.margin, **given)
    rewards = reward.paper_reward(power, efficiency, thresholds, settings.beta)
    inside = reward.inside(power, efficiency, thresholds)
    question = question if question and question.limits else None
    if question:
        rewards = limited_rewards(question, predicted, rewards)
    return Goal(rewards, reward.PAPER_TOLERANCE, *front, thresholds, inside, question)
