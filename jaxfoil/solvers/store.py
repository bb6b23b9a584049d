"""Finished runs, kept by content: no problem is solved twice."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from importlib import import_module
from typing import Any

from jaxfoil.design.case import Problem
from jaxfoil.runtime import in_parallel
from jaxfoil.solvers.outcome import History, Outcome
from jaxfoil.solvers.settings import SolverSettings
from jaxfoil.storage import code_digest, digest, recall, remember

MODULES = {"builtin": "jaxfoil.solvers.builtin", "openfoam": "jaxfoil.solvers.openfoam.solver"}


def run_key(problem: Problem, settings: SolverSettings) -> str:
    return digest(asdict(problem), asdict(settings), code_digest("design", "flow", "solvers"))


def find_run(problem: Problem, settings: SolverSettings) -> Outcome | None:
    if (entry := recall("runs", run_key(problem, settings))) is None:
        return None
    arrays, summary = entry
    return Outcome(summary, History(**arrays) if arrays else None)


def solve_and_keep(problem: Problem, settings: SolverSettings, tick: Callable[[], Any]) -> Outcome:
    # Each solver is imported when it is needed: JAX alone takes a second.
    solver = import_module(MODULES[settings.name])
    outcome = solver.solve(problem, settings, tick)
    arrays = outcome.history._asdict() if outcome.history else {}
    remember("runs", run_key(problem, settings), arrays, outcome.summary)
    return outcome


def solve_all(
    settings: SolverSettings,
    problems: Mapping[str, Problem],
    keep: Callable[[str, dict[str, Any]], None],
    workers: int | None,
) -> None:
    """Hand each problem's name and summary to `keep` as it comes."""

    def solve_one(name: str, checkpoint: Callable[[], None]) -> None:
        keep(name, solve_and_keep(problems[name], settings, checkpoint).summary)

    in_parallel(solve_one, problems, workers)
