"""Carry out runs, one or thousands: each fit and each compilation once, batches on every core."""

import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from jaxfoil.data.support import supported_space
from jaxfoil.data.table import DataSettings, Table
from jaxfoil.design.space import Lattice
from jaxfoil.runtime import Machine, configure_jax, in_parallel, shared
from jaxfoil.search.sizes import Shapes, shapes_of
from jaxfoil.study.goal import Goal, RewardSettings, set_goal
from jaxfoil.study.landscape import Landscape, survey
from jaxfoil.study.question import Question
from jaxfoil.study.settings import TrainSettings
from jaxfoil.surrogate.settings import SurrogateSettings

if TYPE_CHECKING:
    import jax

    from jaxfoil.search.problem import World
    from jaxfoil.search.run import SearchResult


class Fit(NamedTuple):
    """Runs with the same share a surrogate."""

    data: DataSettings
    surrogate: SurrogateSettings


class Form(NamedTuple):
    """Runs with the same share a compiled program."""

    data: DataSettings
    encode_state: bool
    shapes: Shapes


class Run(NamedTuple):
    settings: TrainSettings
    table: Table
    fitted: Landscape | None = None  # the surrogate, if it was fitted elsewhere

    @property
    def fit(self) -> Fit:
        return Fit(self.settings.data, self.settings.surrogate)

    @property
    def form(self) -> Form:
        agent = self.settings.agent
        return Form(self.settings.data, agent.encode_state, shapes_of(agent))


class Done(NamedTuple):
    landscape: Landscape
    goal: Goal
    found: SearchResult


def lattice_of(table: Table, data: DataSettings) -> Lattice:
    return supported_space(table, data.is_paper_problem).lattice()


def carry_out(
    runs: Mapping[str, Run], keep: Callable[[str, Done | Exception], None], workers: int | None
) -> None:
    """Hand each run's result, or the error that stopped it alone, to `keep` as it comes.

    Only the surrogates, rewards and programs in use are held, so memory does not grow.
    """
    configure_jax()
    from jaxfoil.search.problem import build_world  # after the checks: JAX takes a second
    from jaxfoil.search.run import Task, Trainer, batch_shape

    machine = Machine(workers)
    tables = {run.settings.data: run.table for run in runs.values()}
    fitted = {run.fit: run.fitted for run in runs.values() if run.fitted}
    remembered = partial(shared, latest=machine.workers + 1)

    @remembered
    def lattice(data: DataSettings) -> Lattice:
        return lattice_of(tables[data], data)

    @remembered
    def world(data: DataSettings, encode_state: bool) -> World:
        return build_world(lattice(data), encode_state)

    @remembered
    def trainer(form: Form, device: jax.Device) -> Trainer:
        return Trainer(world(form.data, form.encode_state), form.shapes, device)

    @remembered
    def landscape(fit: Fit) -> Landscape:
        return fitted.get(fit) or survey(tables[fit.data], lattice(fit.data), fit.surrogate)

    @remembered
    def goal(fit: Fit, reward: RewardSettings, question: Question) -> Goal:
        return set_goal(landscape(fit).on_lattice, fit.data, reward, question)

    def lanes_and_bytes(form: Form) -> tuple[int, int]:
        return batch_shape(world(form.data, form.encode_state), form.shapes)

    def batches() -> Iterator[tuple[str, ...]]:
        for form, keys in _grouped(runs, lambda run: run.form).items():
            lanes, _ = lanes_and_bytes(form)
            yield from itertools.batched(keys, lanes, strict=False)

    def prepare(key: str) -> tuple[Landscape, Goal] | None:
        run = runs[key]
        try:
            return landscape(run.fit), goal(run.fit, run.settings.reward, run.settings.ask)
        except Exception as error:
            return keep(key, error)

    def train(keys: tuple[str, ...], checkpoint: Callable[[], None]) -> None:
        form = runs[keys[0]].form
        ready = {key: parts for key in keys if (parts := prepare(key))}
        tasks = [
            Task(aim.rewards, aim.tolerance, runs[key].settings.agent, runs[key].settings.seed)
            for key, (_, aim) in ready.items()
        ]
        if not tasks:
            return
        try:
            with machine.device_with(lanes_and_bytes(form)[1]) as device:
                found = trainer(form, device).search(tasks)
        except Exception as error:
            found = [error] * len(tasks)
        for (key, parts), each in zip(ready.items(), found, strict=True):
            keep(key, each if isinstance(each, Exception) else Done(*parts, each))

    in_parallel(train, batches(), machine.workers)


def carry_out_one(run: Run) -> Done:
    outcomes: dict[str, Done | Exception] = {}
    carry_out({"": run}, outcomes.__setitem__, workers=1)
    if isinstance(done := outcomes[""], Exception):
        raise done
    return done


def in_surrogate_order(runs: Mapping[str, Run]) -> dict[str, Run]:
    """Runs that share a surrogate become neighbours."""
    groups = _grouped(runs, lambda run: run.fit).values()
    return {key: runs[key] for key in itertools.chain.from_iterable(groups)}


def with_shared_fits(parts: list[dict[str, Run]]) -> list[dict[str, Run]]:
    """Fit here what several jobs need. Nodes round differently, so each would get its own."""
    configure_jax()
    jobs_using = Counter(fit for part in parts for fit in {run.fit for run in part.values()})
    fitted: dict[Fit, Landscape | None] = {}
    for run in (run for part in parts for run in part.values()):
        if jobs_using[run.fit] > 1 and run.fit not in fitted:
            try:
                fitted[run.fit] = survey(
                    run.table, lattice_of(run.table, run.fit.data), run.fit.surrogate
                )
            except Exception:
                fitted[run.fit] = None  # the jobs will find the same, and record it
    return [
        {key: run._replace(fitted=fitted.get(run.fit)) for key, run in part.items()}
        for part in parts
    ]


def _grouped[T: Hashable](runs: Mapping[str, Run], by: Callable[[Run], T]) -> dict[T, list[str]]:
    groups = {}
    for key, run in runs.items():
        groups.setdefault(by(run), []).append(key)
    return groups
