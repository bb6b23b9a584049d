from dataclasses import replace

import pytest

from experiments.validation import KINSEY_DUMAS, kinsey_dumas
from jaxfoil.design.case import Case, Channel, Problem
from jaxfoil.design.foil import Foil
from jaxfoil.design.motion import Motion
from jaxfoil.flow.step import run_steps
from jaxfoil.solvers import builtin
from jaxfoil.solvers.outcome import MEANS
from jaxfoil.solvers.settings import BuiltinSettings

COARSE = BuiltinSettings("builtin", "spalart_allmaras", 0.5, 0.01, 0.002, 150)
CHANNEL = Case(None, 998.2, 1.004e-6, Channel(0.9, 8))
PAPER = Problem(Foil(0.3, 20, 15, 4, 2), Motion(1, 0.5, 30, 90), CHANNEL)


@pytest.mark.parametrize("case", KINSEY_DUMAS)
def test_kinsey_and_dumas_within_five_percent(case):
    ours = kinsey_dumas(case)
    for name in ("efficiency", "mean_drag", "peak_lift"):
        assert ours[name] == pytest.approx(case.published[name], rel=0.05), name


def test_channel_speed_balances_thrust_and_history_gives_the_means():
    result, history = builtin.solve(PAPER, COARSE)
    speed, thrust = result["flow_speed_m_s"], result["thrust_n"]
    assert speed == pytest.approx(CHANNEL.pumped_speed(thrust, speed), rel=0.002)
    assert result["efficiency"] == pytest.approx(thrust * speed / history.power_w.mean())
    heave, pitch = PAPER.motion.pose(history.time_s)
    work = -(0.3 * history.lift_n[1:-1] * (heave[2:] - heave[:-2])).sum() / 2
    work -= (history.moment_nm[1:-1] * (pitch[2:] - pitch[:-2])).sum() / 2
    assert work / result["cycles_averaged"] == pytest.approx(result["power_w"], rel=0.015)


def test_stopping_rule_agrees_with_a_long_run():
    result = builtin.solve(PAPER, COARSE).summary
    cycles = builtin.run_cycles(PAPER, COARSE, result["steps_per_cycle"])
    *_, last = (next(cycles) for _ in range(60))
    assert result["cycles"] < 40
    assert result["power_w"] == pytest.approx(last.power_w.mean(), rel=0.003)
    assert result["thrust_n"] == pytest.approx(last.thrust_n.mean(), rel=0.003)


def test_other_units_give_the_same_coefficients():
    larger = Problem(
        replace(PAPER.foil, chord=3),
        replace(PAPER.motion, frequency=0.5),
        Case(None, 1.0, 1.004e-6 * 50, Channel(9, 80)),
    )
    small, large = (builtin.solve(problem, COARSE).summary for problem in (PAPER, larger))
    assert large["efficiency"] == pytest.approx(small["efficiency"], rel=1e-3)
    assert large["power_w"] == pytest.approx(small["power_w"] * 1e4 / 8 / 998.2, rel=1e-3)


def test_one_compilation_serves_every_design_case_and_step():
    short = replace(COARSE, max_cycles=1)
    builtin.solve(PAPER, short)
    compiled = run_steps._cache_size()
    other = Problem(Foil(1, 50, 6, 0, 0), Motion(2, 0.2, 10, 75), Case(1, 1, 1e-4, None))
    builtin.solve(other, replace(short, step_travel=0.005))
    assert run_steps._cache_size() == compiled


def assert_failed(outcome, status):
    assert outcome.summary["status"] == status
    assert [outcome.summary[name] for name in MEANS] == [None] * 4
    assert outcome.history is None


def test_unsettled_run_gives_no_number():
    assert_failed(builtin.solve(PAPER, replace(COARSE, max_cycles=6)), "not_settled")


def test_diverged_run_gives_no_number():
    violent = Problem(Foil(1, 200, 2, 0, 0), Motion(1, 5, 90, 0), Case(50, 1, 1e-7, None))
    assert_failed(builtin.solve(violent, replace(COARSE, step_travel=1)), "diverged")
