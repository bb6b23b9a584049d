"""The built-in solver's cost for a cell and a step, and for a settled design beside OpenFOAM's.

    uv run python -m experiments.solver_speed

It runs on one core, and counts CPU time with start-up. OpenFOAM must be on PATH.
"""

import itertools
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from experiments.cases import set_up
from experiments.commands import measured, restart_on_one_core
from experiments.recording import record
from jaxfoil.solvers.builtin import grid_size, run_cycles, steps_per_cycle

FOIL = ["foil.pivot=30", "foil.thickness=15", "foil.camber=1"]
COARSE = [*FOIL, "solver.refine=0.5", "frames=0"]
NEIGHBOURS = ["space.pivot=20.5:42.5:2", "space.thickness=15", "space.camber=1"]  # 12 designs
COMMANDS = {
    "simulate, empty cache": ["simulate", *FOIL],
    "simulate, finished before": ["simulate", *FOIL],
    "simulate, compiled": ["simulate", *FOIL, "foil.pivot=31"],
    "simulate, compiled, no fields": ["simulate", *FOIL, "foil.pivot=29", "frames=0"],
    "coarse, empty cache": ["simulate", *COARSE],
    "coarse, 15 cycles": ["simulate", *COARSE, "solver.tolerance=0", "solver.max_cycles=15"],
    "coarse, 150 cycles": ["simulate", *COARSE, "solver.tolerance=0"],
    "simulate, refine=2": ["simulate", *FOIL, "solver.refine=2"],
    "sample, 12 designs": ["sample", *NEIGHBOURS],
    "OpenFOAM": ["simulate", *FOIL, "solver=openfoam", "solver.turbulence=spalart_allmaras"],
}


def nanoseconds_a_cell_and_step(refine: float) -> float:
    problem, settings = set_up(solver={"refine": refine})
    steps = steps_per_cycle(problem, settings)
    cycles = itertools.islice(run_cycles(problem, settings, steps), 5)
    ends = [time.process_time() for _ in cycles]
    rings, spokes = grid_size(refine)
    return 1e9 * min(b - a for a, b in itertools.pairwise(ends)) / (steps * rings * spokes)


def main() -> None:
    figures = {}
    with TemporaryDirectory() as folder:
        for title, command in COMMANDS.items():
            never_settles = "solver.tolerance=0" in command
            figures[title] = measured(Path(folder), *command, may_fail=never_settles)
            print(title, figures[title], flush=True)
    figures["ns a cell and step"] = {x: nanoseconds_a_cell_and_step(x) for x in (0.5, 1, 2)}
    print(figures["ns a cell and step"])
    record("solver_speed", figures)


if __name__ == "__main__":
    restart_on_one_core()
    main()
