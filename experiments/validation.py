"""The solver against published values, a finer grid and longer runs (about 5 minutes).

python -m experiments.validation
"""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from experiments.recording import record
from jaxfoil.config import compose_settings
from jaxfoil.data.table import PAPER_INPUTS
from jaxfoil.design.case import Problem
from jaxfoil.runtime import configure_jax, in_parallel
from jaxfoil.simulate import SimulateSettings
from jaxfoil.solvers import builtin
from jaxfoil.solvers.builtin import run_cycles, solve
from jaxfoil.solvers.outcome import History
from jaxfoil.solvers.settings import BuiltinSettings

COMPARED = ("power_w", "thrust_n", "efficiency")
LONG_RUN = 60  # cycles
# Pivot, thickness, camber position, camber: the paper's three designs, then the space's far ends.
DESIGNS = [
    (20, 6, 0, 0),
    (30, 15, 4, 1),
    (49.8, 18, 4, 4),
    (0, 24, 4, 2),
    (50, 6, 4, 4),
    (50, 24, 0, 0),
]


class Harvester(NamedTuple):
    frequency: float  # f c / U
    pitch: float
    published: dict[str, float]


# Kinsey and Dumas (2008), as quoted in the GitHub repository zain4366/Cfd_project-.
KINSEY_DUMAS = [
    Harvester(
        0.14,
        76.33,
        {"efficiency": 0.337, "mean_drag": 2.014, "peak_lift": 1.910, "peak_moment": 0.646},
    ),
    Harvester(
        0.18,
        60,
        {"efficiency": 0.114, "mean_drag": 0.690, "peak_lift": 1.256, "peak_moment": 0.299},
    ),
]


def set_up(**overrides: Any) -> tuple[Problem, BuiltinSettings]:
    settings = compose_settings(SimulateSettings, "simulate", overrides)
    return Problem(settings.foil, settings.motion, settings.case), settings.solver


def kinsey_dumas(case: Harvester) -> dict[str, float]:
    """With unit chord and speed and a density of 2, loads are their own coefficients."""
    result, history = solve(
        *set_up(
            case="open_water",
            foil={"chord": 1, "pivot": 100 / 3, "thickness": 15},
            motion={"frequency": case.frequency, "heave": 1, "pitch": case.pitch},
            solver={"turbulence": "none"},
            **{"case.flow_speed": 1, "case.density": 2, "case.viscosity": 1 / 1100},
        )
    )
    return {
        "efficiency": result["efficiency"],
        "mean_drag": -result["thrust_n"],
        "peak_lift": result["peak_lift_n"],
        "peak_moment": float(abs(history.moment_nm).max()),
    }


def numerical_error(design: tuple[float, ...], runs: list[tuple[Problem, BuiltinSettings]]) -> dict:
    default, refined = (solve(*run).summary for run in runs)
    cycles = run_cycles(*runs[0], default["steps_per_cycle"])
    long_run = means(list(islice(cycles, LONG_RUN - 10, LONG_RUN)))
    return {
        "design": design,
        "default": {name: default[name] for name in (*COMPARED, "flow_speed_m_s", "cycles")},
        "refined_percent": {n: round(100 * (refined[n] / default[n] - 1), 2) for n in COMPARED},
        "long_run_percent": {n: round(100 * (long_run[n] / default[n] - 1), 2) for n in COMPARED},
    }


def bent_wake(design: tuple[float, ...]) -> dict[str, Any]:
    """What the start-up nudge changes: with it, without it, and to the other side."""
    run = set_up(foil=dict(zip(PAPER_INPUTS, design, strict=True)))
    found = {}
    for name, sign in {"nudged": 1, "unaided": 0, "nudged_the_other_way": -1}.items():
        with patch.object(builtin, "NUDGE", sign * builtin.NUDGE):
            result = solve(*run).summary
        found[name] = {key: result.get(key) for key in ("status", *COMPARED, "lift_n", "cycles")}
    with patch.object(builtin, "NUDGE", 0):
        *_, fifth = islice(run_cycles(*run, result["steps_per_cycle"]), 5)
    return {"design": design, **found, "unaided_fifth_cycle": means([fifth])}


def means(cycles: Sequence[History]) -> dict[str, float]:
    joined = History(*np.concatenate(cycles, axis=1))
    power, thrust = joined.power_w.mean(), joined.thrust_n.mean()
    efficiency = thrust * joined.flow_speed_m_s.mean() / power
    values = power, thrust, efficiency, joined.lift_n.mean()
    return dict(zip((*COMPARED, "lift_n"), values, strict=True))


def main() -> None:
    configure_jax()
    published = [{**case._asdict(), "ours": kinsey_dumas(case)} for case in KINSEY_DUMAS]
    jobs = []
    for design in DESIGNS:
        foil = dict(zip(PAPER_INPUTS, design, strict=True))
        jobs.append((design, [set_up(foil=foil, solver={"refine": refine}) for refine in (1, 2)]))
    channel = in_parallel(lambda job, _: numerical_error(*job), jobs, None)
    wakes = [bent_wake(design) for design in DESIGNS[1:3]]
    record("validation", {"kinsey_dumas": published, "channel": channel, "wake": wakes})


if __name__ == "__main__":
    main()
