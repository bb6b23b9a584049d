"""Finished runs, kept by content: no problem is solved twice."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from importlib import import_module
from typing import Any

from jaxfoil.design.case import Problem
from jaxfoil.runtime import in_parallel
from jaxfoil.solvers.openfoam.program import find_program
from jaxfoil.solvers.outcome import Fields, History, Outcome
from jaxfoil.solvers.settings import SolverSettings
from jaxfoil.storage import code_digest, digest, recall, remember

MODULES = {"builtin": "jaxfoil.solvers.builtin", "openfoam": "jaxfoil.solvers.openfoam.solver"}


def run_key(problem: Problem, settings: SolverSettings) -> str:
    """Raises InputError if the solver is not installed."""
    program = [find_program().version] if settings.name == "openfoam" else []
    code = code_digest("design", "flow", "solvers")
    return digest(asdict(problem), asdict(settings), code, *program)


def find_run(problem: Problem, settings: SolverSettings, frames: int = 0) -> Outcome | None:
    """None also if fields are wanted, and the run was kept without them."""
    key = run_key(problem, settings)
    if (entry := recall("runs", key)) is None:
        return None
    arrays, summary = entry
    outcome = Outcome(summary, History(**arrays) if arrays else None)
    if not (frames and outcome.history):
        return outcome
    pictured = recall("fields", digest(key, frames))
    return outcome._replace(fields=Fields(**pictured[0])) if pictured else None


def solve_and_keep(
    problem: Problem, settings: SolverSettings, tick: Callable[[], Any], **options: Any
) -> Outcome:
    """`options` are those of the built-in solver."""
    # Each solver is imported when it is needed: JAX alone takes a second.
    solver = import_module(MODULES[settings.name])
    outcome = solver.solve(problem, settings, tick, **options)
    if outcome.summary["status"] == "error":  # of the machine, so a repeat may succeed
        return outcome
    arrays = outcome.history._asdict() if outcome.history else {}
    remember("runs", run_key(problem, settings), arrays, outcome.summary)
    if outcome.fields:
        key = digest(run_key(problem, settings), options["frames"])
        remember("fields", key, outcome.fields._asdict(), {})
    return outcome


def found_or_solved(
    problem: Problem, settings: SolverSettings, tick: Callable[[], Any], frames: int = 0
) -> Outcome:
    options = {"frames": frames} if frames else {}
    return find_run(problem, settings, frames) or solve_and_keep(problem, settings, tick, **options)


def solve_all(
    settings: SolverSettings,
    problems: Mapping[str, Problem],
    keep: Callable[[str, dict[str, Any]], None],
    workers: int | None,
) -> None:
    """Hand each problem's name and summary to `keep` as it comes."""
    options = {}
    if settings.name == "builtin":
        from jaxfoil.solvers.builtin import batch_for

        if batch := batch_for(settings, len(problems)):
            options, workers = {"batch": batch}, batch.lanes

    def solve_one(name: str, checkpoint: Callable[[], None]) -> None:
        keep(name, solve_and_keep(problems[name], settings, checkpoint, **options).summary)

    in_parallel(solve_one, problems, workers)
