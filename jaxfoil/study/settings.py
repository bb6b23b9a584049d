"""The settings of one run of `train`. Their defaults and meanings are in conf/train.yaml."""

from dataclasses import dataclass

from jaxfoil.cluster import ClusterSettings
from jaxfoil.data.table import DataSettings
from jaxfoil.limits import Seed, Workers
from jaxfoil.search.settings import AgentSettings
from jaxfoil.study.goal import RewardSettings
from jaxfoil.surrogate.settings import SurrogateSettings


@dataclass(frozen=True)
class TrainSettings:
    out: str | None
    workers: Workers | None
    seed: Seed
    data: DataSettings
    reward: RewardSettings
    surrogate: SurrogateSettings
    agent: AgentSettings
    cluster: ClusterSettings | None = None

    def __post_init__(self) -> None:
        self.reward.given_thresholds(self.data)
