"""OpenFOAM beside the built-in solver, its refinement error, and what its options change.

python -m experiments.openfoam_comparison [PATTERN ...]

Makes the runs that the results lack and whose names match a pattern (by default all, which takes
hours), and saves after each. To repeat a run, delete its entry.
"""

import json
import os
import sys
from collections.abc import Generator
from contextlib import closing
from fnmatch import fnmatchcase
from importlib import import_module
from typing import Any
from unittest.mock import patch

from experiments.recording import RESULTS, record
from experiments.validation import DESIGNS, means, set_up
from jaxfoil.data.table import PAPER_INPUTS
from jaxfoil.solvers.openfoam.solver import mesh_for
from jaxfoil.solvers.outcome import History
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
LONG = {"solver.tolerance": 0, "solver.max_cycles": 30}  # these are read cycle by cycle
ON_ONE_DESIGN = {
    "sa_unaided": SA | LONG | {"solver.nudge": 0},
    "sa_other_way": SA | {"solver.nudge": -1},
    "ke_simulated_losses": KE | LONG | {"solver.channel_losses": "simulated"},
}


def name_of(variant: str, design: tuple[float, ...]) -> str:
    return f"{variant}:{','.join(map(str, design))}"


def planned() -> dict[str, dict[str, Any]]:
    pairs = [(variant, design) for variant in ON_EVERY_DESIGN for design in DESIGNS]
    pairs += [(variant, DESIGNS[1]) for variant in ON_ONE_DESIGN]
    return {
        name_of(variant, design): (ON_EVERY_DESIGN | ON_ONE_DESIGN)[variant]
        | {"foil": dict(zip(PAPER_INPUTS, design, strict=True))}
        for variant, design in pairs
    }


def saved() -> dict[str, Any]:
    path = RESULTS / f"{NAME}.json"
    return json.loads(path.read_text()) if path.exists() else {}


def measure(overrides: dict[str, Any]) -> dict[str, Any]:
    """A run's summary, its CPU time with that of its child processes, and each cycle's means."""
    problem, settings = set_up(**overrides)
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

    before = sum(os.times()[:4])
    with patch.object(solver, "run_cycles", watched):
        summary = solver.solve(problem, settings).summary
    summary["cpu_s"] = round(sum(os.times()[:4]) - before, 1)
    if settings.name == "openfoam":
        summary["cells"] = len(mesh_for(problem, settings).cells)
    return summary | {"by_cycle": by_cycle}


def main(patterns: list[str]) -> None:
    for pattern in patterns:
        for name, overrides in planned().items():
            if fnmatchcase(name, pattern) and name not in saved():
                print(name, flush=True)
                result = measure(overrides)
                record(NAME, saved() | {name: result})


if __name__ == "__main__":
    main(sys.argv[1:] or ["*"])
