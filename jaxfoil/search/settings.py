"""The agent's settings. Their defaults and meanings are in conf/agent/default.yaml."""

from dataclasses import dataclass
from typing import Annotated

from jaxfoil.limits import Limits


@dataclass(frozen=True, kw_only=True)
class AgentSettings:
    learning_rate: Annotated[float, Limits(above=0)]
    gamma: Annotated[float, Limits(at_least=0, below=1)]
    tau: Annotated[float, Limits(above=0, at_most=1)]
    epsilon_start: Annotated[float, Limits(at_least=0, at_most=1)]
    epsilon_end: Annotated[float, Limits(at_least=0, at_most=1)]
    exploration_rounds: Annotated[int, Limits(at_least=1, at_most=100_000)]

    environments: Annotated[int, Limits(at_least=1, at_most=1_000_000)]
    episode_steps: Annotated[int, Limits(at_least=1, at_most=1_000_000)]
    round_steps: Annotated[int, Limits(at_least=1, at_most=10_000)]
    max_rounds: Annotated[int, Limits(at_least=1, at_most=100_000)]
    updates_per_step: Annotated[int, Limits(at_least=1, at_most=1000)]
    batch_size: Annotated[int, Limits(at_least=1, at_most=65_536)]
    replay_size: Annotated[int, Limits(at_least=1, at_most=100_000_000)]
    hidden_layers: Annotated[int, Limits(at_least=1, at_most=16)]
    hidden_width: Annotated[int, Limits(at_least=1, at_most=4096)]

    encode_state: bool
    sharpen_reward: bool
    reuse_policy: bool
    restart_share: Annotated[float, Limits(at_least=0, below=1)]
    stop_when_settled: bool
    resolution: Annotated[float, Limits(above=0, at_most=1)]
