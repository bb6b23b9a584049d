"""Allowed values, declared beside each setting, and the error that bad input raises."""

from dataclasses import dataclass
from typing import Annotated


class InputError(ValueError):
    """The user's settings or files cannot be used. The message names the cause."""


class NoResult(InputError):
    """Settings that turn out to give no result. In a sweep, that is the run's status."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Bounds on a number, for use as `Annotated[float, Limits(above=0)]`."""

    above: float | None = None
    at_least: float | None = None
    below: float | None = None
    at_most: float | None = None

    def admits(self, value: float) -> bool:
        return (
            (self.above is None or value > self.above)
            and (self.at_least is None or value >= self.at_least)
            and (self.below is None or value < self.below)
            and (self.at_most is None or value <= self.at_most)
        )

    def __str__(self) -> str:
        bounds = ((name.replace("_", " "), bound) for name, bound in vars(self).items())
        return " and ".join(f"{name} {bound:,}" for name, bound in bounds if bound is not None)


Seed = Annotated[int, Limits(at_least=0, below=2**32)]
Workers = Annotated[int, Limits(at_least=1, at_most=1024)]
