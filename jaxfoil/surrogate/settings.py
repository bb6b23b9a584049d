"""The surrogate's settings. Their defaults and meanings are in conf/surrogate/default.yaml."""

from dataclasses import dataclass
from typing import Annotated

from jaxfoil.limits import InputError, Limits, Seed


@dataclass(frozen=True)
class SurrogateSettings:
    widths: tuple[Annotated[int, Limits(at_least=1, at_most=4096)], ...]
    steps: Annotated[int, Limits(at_least=1, at_most=10_000_000)]
    batch_size: Annotated[int, Limits(at_least=2)]
    learning_rate: Annotated[float, Limits(above=0)]
    weight_decay: Annotated[float, Limits(at_least=0)]
    huber_delta: Annotated[float, Limits(above=0)]
    validation_share: Annotated[float, Limits(above=0, at_most=0.5)]
    seed: Seed
    split_seed: Seed

    def __post_init__(self) -> None:
        if not self.widths:
            raise InputError("surrogate.widths=[]: must hold at least one layer's width.")
