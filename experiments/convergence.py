"""The solver's own error in the paper's channel: a finer grid, longer runs, and observed orders.

    uv run python -m experiments.convergence

It takes about 40 minutes of CPU time, and goes on from what its result file holds. Delete that
file after a change to the solver.
"""

import itertools
import math
from collections.abc import Sequence
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np

from experiments.cases import set_up, workshop
from experiments.recording import resume
from jaxfoil.data.table import PAPER_INPUTS
from jaxfoil.design.case import Problem
from jaxfoil.solvers import schedule
from jaxfoil.solvers.builtin import run_cycles, solve
from jaxfoil.solvers.outcome import History
from jaxfoil.solvers.settings import BuiltinSettings

type Design = tuple[float, ...]  # pivot, thickness, camber position, camber

COMPARED = ("power_w", "thrust_n", "efficiency")
# The paper's three designs, then the space's far ends.
DESIGNS = [
    (20, 6, 0, 0),
    (30, 15, 4, 1),
    (49.8, 18, 4, 4),
    (0, 24, 4, 2),
    (50, 6, 4, 4),
    (50, 24, 0, 0),
]
SECTIONS = itertools.product((6, 9, 12, 18, 24), ((0, 0), (4, 4)), (50, 0))
ACROSS = [(pivot, thickness, *camber) for thickness, camber, pivot in SECTIONS]
ACROSS += [(26, 6, 4, 4), (40, 6, 4, 2), (26, 9, 4, 1), (40, 12, 4, 2), (26, 24, 4, 4)]
ACROSS += [(50, 15, 4, 4)]  # the best design's nearest rival
NEAR_STALL = [(50, 12, 4, 4), (50, 9, 4, 4)]


def in_channel(design: Design, **solver: Any) -> tuple[Problem, BuiltinSettings]:
    return set_up(foil=dict(zip(PAPER_INPUTS, design, strict=True)), solver=solver)


def numerical_error(design: Design) -> dict[str, Any]:
    """Changes from the default run, in percent."""
    default, refined = (solve(*in_channel(design, refine=refine)).summary for refine in (1, 2))
    cycles = list(itertools.islice(run_cycles(*in_channel(design), default["steps_per_cycle"]), 40))
    others = {
        "refined": refined,
        "cycles_19_20": means(cycles[18:20]),
        "cycles_21_40": means(cycles[20:]),
    }
    kept = (*COMPARED, "flow_speed_m_s", "cycles", "cycles_averaged")
    return {"default": {name: default[name] for name in kept}} | {
        title: {
            name: other[name] and round(100 * (other[name] / default[name] - 1), 2)
            for name in COMPARED
        }
        for title, other in others.items()
    }


def observed_order(values: Sequence[float]) -> dict[str, Any]:
    """From three runs, each twice as fine as the last. Changes of mixed sign have no order."""
    ratio = (values[1] - values[0]) / (values[2] - values[1])
    return {"values": values, "order": round(math.log2(ratio), 2) if ratio > 0 else None}


def orders(flow: str, direction: str) -> dict[str, Any]:
    """In space at a fixed step, or in time on the default grid."""
    if direction == "space":
        runs = [{"refine": x, "step_travel": 0.005 * x} for x in (0.5, 1, 2)]
    else:
        runs = [{"step_travel": x} for x in (0.02, 0.01, 0.005)]
    if flow == "laminar":
        results, names = [workshop(**run) for run in runs], ("impulse", "work")
    else:
        results, names = [solve(*in_channel(DESIGNS[2], **run)).summary for run in runs], COMPARED
    return {name: observed_order([result[name] for result in results]) for name in names}


def shorter_steps(design: Design) -> dict[str, Any]:
    """On the default grid: the default step, half of it and a quarter."""
    runs = [solve(*in_channel(design, step_travel=0.01 / x)).summary for x in (1, 2, 4)]
    return {name: observed_order([run[name] for run in runs]) for name in COMPARED}


def bent_wake(design: Design) -> dict[str, Any]:
    """What the start-up nudge changes: with it, without it, and to the other side."""
    run = in_channel(design)
    found = {}
    for name, sign in {"nudged": 1, "unaided": 0, "nudged_the_other_way": -1}.items():
        with patch.object(schedule, "NUDGE", sign * schedule.NUDGE):
            result = solve(*run).summary
        found[name] = {key: result.get(key) for key in ("status", *COMPARED, "lift_n", "cycles")}
    with patch.object(schedule, "NUDGE", 0):
        *_, fifth = itertools.islice(run_cycles(*run, result["steps_per_cycle"]), 5)
    return {**found, "unaided_fifth_cycle": means([fifth])}


def means(cycles: Sequence[History]) -> dict[str, float]:
    joined = History(*np.concatenate(cycles, axis=1))
    power, thrust = joined.power_w.mean(), joined.thrust_n.mean()
    efficiency = thrust * joined.flow_speed_m_s.mean() / power
    values = power, thrust, efficiency, joined.lift_n.mean()
    return dict(zip((*COMPARED, "lift_n"), values, strict=True))


def main() -> None:
    jobs = {f"error {list(x)}": partial(numerical_error, x) for x in (*DESIGNS, *ACROSS)}
    for flow, direction in itertools.product(("laminar", "turbulent"), ("space", "time")):
        jobs[f"order {flow} {direction}"] = partial(orders, flow, direction)
    jobs |= {f"steps {list(design)}": partial(shorter_steps, design) for design in NEAR_STALL}
    jobs |= {f"wake {list(design)}": partial(bent_wake, design) for design in DESIGNS[1:3]}
    resume("convergence", jobs)


if __name__ == "__main__":
    main()
