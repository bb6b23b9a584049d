"""From Hydra's sweep syntax to each run's configuration, without composing each one."""

import itertools
import math
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, cast

from hydra import compose
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import ChoiceSweep, Override, OverrideType, RangeSweep
from omegaconf import DictConfig, OmegaConf

from jaxfoil.config import as_overrides, as_text, composing, flattened, nested
from jaxfoil.limits import InputError

MOST_RUNS = 100_000

type Flat = dict[str, Any]  # by dotted key


def combinations(overrides: list[Override]) -> list[list[str]]:
    """The overrides of each run, in Hydra's order."""
    sweeps = [each for each in overrides if each.is_sweep_override() and each.is_discrete_sweep()]
    for each in sweeps:
        values = each.value()
        if isinstance(values, RangeSweep) and not values.step:
            raise InputError(f"{each.input_line}: the step must not be 0.")
        if isinstance(values, ChoiceSweep | RangeSweep):
            values.shuffle = False  # order changes no result, and a repeat must find its runs
    _bounded({each.key_or_group: each.sweep_iterator() for each in sweeps})
    return BasicSweeper.split_arguments(overrides, max_batch_size=None)[0]


def _bounded(over: Mapping[str, Iterable[Any]]) -> dict[str, list[Any]]:
    lists = {key: list(itertools.islice(values, MOST_RUNS + 1)) for key, values in over.items()}
    if empty := [key for key, values in lists.items() if not values]:
        raise InputError(f"The sweep over {empty[0]} holds no values.")
    if math.prod(map(len, lists.values())) > MOST_RUNS:
        raise InputError(f"This sweep has more than the limit of {MOST_RUNS:,} runs. Split it.")
    return lists


@contextmanager
def python_grid(
    command: str, over: Mapping[str, Iterable[Any]], fixed: Mapping[str, Any]
) -> Generator[Grid]:
    over = flattened(over)
    for key, values in over.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"The sweep over {key} needs a list of values, not {values!r}.")
    if twice := over.keys() & flattened(fixed).keys():
        raise InputError(f"{min(twice)} is both swept and given one value.")
    shared, lists = as_overrides(fixed), _bounded(over)
    texts = [[f"{key}={as_text(x)}" for x in values] for key, values in lists.items()]
    with composing():
        yield Grid(
            [(*shared, *run) for run in itertools.product(*texts)], partial(compose, command)
        )


class Grid:
    """Hydra takes a tenth of a second to compose a run, which is as long as the run itself.

    So it composes once for each choice of groups, and plain values are put in afterwards.
    """

    def __init__(
        self, runs: Sequence[Sequence[str]], compose: Callable[[list[str]], DictConfig]
    ) -> None:
        self.runs, self._compose = runs, compose
        parser = OverridesParser.create()

        @cache
        def parse(text: str) -> tuple[str, Any, bool]:
            override = parser.parse_override(text)
            key, value = override.key_or_group, override.value()
            sets_value = override.type in (OverrideType.CHANGE, OverrideType.FORCE_ADD)
            return key, value, sets_value and not override.package and not isinstance(value, dict)

        self._parse = parse
        self.overridden = [parse(text)[0] for text in runs[0]]

    def __iter__(self) -> Iterator[Flat]:
        """Each run's resolved configuration."""
        first = self._compose(list(self.runs[0]))
        leaves, templates = _flat_settings(first), {}
        for run in self.runs:
            parsed = [self._parse(text) for text in run]
            # Where a dictionary or a deletion reaches a key, order matters: Hydra decides.
            reached = tuple(f"{key}." for key, _, sets_value in parsed if not sets_value)
            plain = {k: x for k, x, _ in parsed if k in leaves and not f"{k}.".startswith(reached)}
            form = tuple(
                key if key in plain else text for (key, _, _), text in zip(parsed, run, strict=True)
            )
            if form not in templates:
                templates[form] = _flat_settings(self._compose(list(run))) if templates else leaves
            yield _resolved(templates[form] | plain, first)


def _flat_settings(config: DictConfig) -> Flat:
    values = cast("dict[str, Any]", OmegaConf.to_container(config))
    values.pop("hydra", None)
    return flattened(values)


def _resolved(values: Flat, first: DictConfig) -> Flat:
    if not any("${" in str(value) for value in values.values()):
        return values
    for key, value in values.items():
        if re.search(r"\$\{hydra:job\.(num|id)", str(value)):
            raise InputError(f"{key}={value}: a sweep's runs are one job. Sweep over {key} itself.")
    config = OmegaConf.create(nested(values))
    OmegaConf.set_cache(config, OmegaConf.get_cache(first))  # ${now:...} is the same in all runs
    resolved = flattened(cast("dict[str, Any]", OmegaConf.to_container(config, resolve=True)))
    OmegaConf.copy_cache(config, first)
    return resolved
