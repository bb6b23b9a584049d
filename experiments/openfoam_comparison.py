"""OpenFOAM beside the built-in solver, its refinement error, and what its options change.

python -m experiments.openfoam_comparison [PATTERN ...]

Makes the runs that the results lack and whose names match a pattern (by default all, which takes
hours), and saves after each. To repeat a run, delete its entry.
"""

import os
import sys
from collections.abc import Callable, Generator
from contextlib import closing
from fnmatch import fnmatchcase
from functools import partial
from importlib import import_module
from typing import Any
from unittest.mock import patch

from experiments import cases
from experiments.convergence import DESIGNS, means
from experiments.recording import resume
from jaxfoil.data.table import PAPER_INPUTS
from jaxfoil.design.case import Problem
from jaxfoil.solvers.openfoam import solver as openfoam
from jaxfoil.solvers.outcome import History, Outcome
from jaxfoil.solvers.settings import BuiltinSettings
from jaxfoil.solvers.store import MODULES

NAME = "openfoam_comparison"
SA = {"solver": "openfoam", "solver.turbulence": "spalart_allmaras"}
KE = {"solver": "openfoam"}
REFINED = {"solver.refine": 2}
ON_EVERY_DESIGN = {
    "builtin": {},
    "sa": SA,
    "ke": KE,
    "ke_refined": KE | REFINED,
    "sa_refined": SA | REFINED,
}
EARLY = {"solver.tolerance": 0, "solver.max_cycles": 14}  # ends unsettled: read it cycle by cycle
ON_ONE_DESIGN = {
    "ke_refined_early": KE | REFINED | EARLY,
    "ke_simulated_losses": KE
    | EARLY
    | {"solver.channel_losses": "simulated", "solver.max_cycles": 26},
    "sa_unaided_early": SA | EARLY | {"solver.nudge": 0},
    "sa_unaided": SA | {"solver.nudge": 0},
    "sa_other_way": SA | {"solver.nudge": -1},
}


def name_of(variant: str, design: tuple[float, ...]) -> str:
    return f"{variant}:{','.join(map(str, design))}"


def planned() -> dict[str, Callable[[], Any]]:
    pairs = [(variant, design) for variant in ON_EVERY_DESIGN for design in DESIGNS]
    pairs += [(variant, DESIGNS[1]) for variant in ON_ONE_DESIGN]
    variants = ON_EVERY_DESIGN | ON_ONE_DESIGN
    jobs = {
        name_of(variant, design): partial(
            measure, foil=dict(zip(PAPER_INPUTS, design, strict=True)), **variants[variant]
        )
        for variant, design in pairs
    }
    return jobs | {f"published:{name}": partial(published, x) for name, x in cases.LAMINAR.items()}


def cpu_seconds() -> float:
    """User and system time, with that of finished child processes."""
    return sum(os.times()[:4])


def published(case: cases.Published, **solver: Any) -> dict[str, Any]:
    def solve(problem: Problem, builtin: BuiltinSettings) -> Outcome:
        same = {"solver.turbulence": builtin.turbulence, "solver.refine": builtin.refine}
        return openfoam.solve(problem, cases.set_up(solver="openfoam", **same)[1])

    before = cpu_seconds()
    with patch.object(cases, "solve", solve):
        found = case.simulate(**solver)
    return {"published": case.values, "openfoam": found, "cpu_s": round(cpu_seconds() - before, 1)}


def measure(**overrides: Any) -> dict[str, Any]:
    """A run's summary, its CPU time, and each cycle's means."""
    problem, settings = cases.set_up(**overrides)
    solver, by_cycle = import_module(MODULES[settings.name]), {}
    run_cycles = solver.run_cycles

    def watched(*arguments: Any) -> Generator[History]:
        by_cycle.clear()
        with closing(run_cycles(*arguments)) as cycles:
            for cycle in cycles:
                row = means([cycle]) | {"flow_speed_m_s": cycle.flow_speed_m_s.mean()}
                print(*(f"{value:9.4f}" for value in row.values()), flush=True)
                for name, value in row.items():
                    by_cycle.setdefault(name, []).append(round(float(value), 4))
                yield cycle

    before = cpu_seconds()
    with patch.object(solver, "run_cycles", watched):
        summary = solver.solve(problem, settings).summary
    summary["cpu_s"] = round(cpu_seconds() - before, 1)
    if settings.name == "openfoam":
        summary["cells"] = len(openfoam.mesh_for(problem, settings).cells)
    return summary | {"by_cycle": by_cycle}


def main(patterns: list[str]) -> None:
    for pattern in patterns:
        resume(NAME, {name: job for name, job in planned().items() if fnmatchcase(name, pattern)})


if __name__ == "__main__":
    main(sys.argv[1:] or ["*"])
