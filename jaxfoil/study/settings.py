"""The settings of one run of `train`. Their defaults and meanings are in conf/train.yaml."""

from dataclasses import dataclass

from jaxfoil.cluster import ClusterSettings
from jaxfoil.data.table import DataSettings
from jaxfoil.limits import InputError, Seed, Workers
from jaxfoil.report.settings import ReportSettings
from jaxfoil.search.settings import AgentSettings
from jaxfoil.study.goal import RewardSettings
from jaxfoil.study.question import Question
from jaxfoil.surrogate.settings import SurrogateSettings


@dataclass(frozen=True)
class TrainSettings:
    out: str | None
    workers: Workers | None
    report: ReportSettings
    seed: Seed
    data: DataSettings
    reward: RewardSettings
    ask: Question
    surrogate: SurrogateSettings
    agent: AgentSettings
    cluster: ClusterSettings | None = None

    def __post_init__(self) -> None:
        self.reward.given_thresholds(self.data)
        if self.ask.limits and not self.data.is_paper_problem:
            raise InputError(
                "ask.* needs the paper's columns in data.inputs, data.minimize and data.maximize."
            )
