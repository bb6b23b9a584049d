from dataclasses import replace

import numpy as np
import pytest
from scipy.special import hankel2

from experiments.cases import ANDERSON, LAMINAR
from jaxfoil.design.case import Case, Channel, Problem
from jaxfoil.design.foil import Foil
from jaxfoil.design.motion import Motion
from jaxfoil.solvers import builtin, stepping
from jaxfoil.solvers.outcome import MEANS
from jaxfoil.solvers.settings import BuiltinSettings
from jaxfoil.solvers.store import solve_all

COARSE = BuiltinSettings("builtin", "spalart_allmaras", 0.5, 0.01, 0.002, 150)
DEFAULT = replace(COARSE, refine=1)
CHANNEL = Case(None, 998.2, 1.004e-6, Channel(0.9, 8))
PAPER = Problem(Foil(0.3, 20, 15, 4, 2), Motion(1, 0.5, 30, 90), CHANNEL)
VIOLENT = Problem(Foil(1, 200, 2, 0, 0), Motion(1, 5, 90, 0), Case(50, 1, 1e-7, None))
THIN = replace(PAPER, foil=Foil(0.3, 0, 6, 0, 0))


@pytest.mark.parametrize("name", LAMINAR)
def test_laminar_cases_agree_with_published_values_within_five_percent(name):
    ours = LAMINAR[name].simulate()
    assert {key: ours[key] for key in LAMINAR[name].values} == pytest.approx(
        LAMINAR[name].values, rel=0.05
    )


def test_propulsion_follows_the_trends_of_andersons_experiment():
    slow, fast = (ANDERSON[strouhal].simulate(refine=0.5) for strouhal in (0.213, 0.360))
    assert fast["power"] / slow["power"] > fast["thrust"] / slow["thrust"] > 2


def test_small_heave_gives_theodorsens_lift_and_garricks_thrust():
    """Theory has no thickness and no boundary layer. These and the grid each cost some lift."""
    reduced, heave = 0.5, 0.05  # omega c / 2U, and chords
    theodorsen = hankel2(1, reduced) / (hankel2(1, reduced) + 1j * hankel2(0, reduced))
    foil, water = Foil(1, 25, 4, 0, 0), Case(1, 2, 1e-7, None)
    settings = replace(DEFAULT, step_travel=0.02, tolerance=0.01)
    moving, still = (
        builtin.solve(Problem(foil, Motion(reduced / np.pi, h, 0, 0), water), settings)
        for h in (heave, 0)
    )
    # With heave as sin(omega t), the lift is the imaginary part of this times exp(i omega t).
    exact = 2 * np.pi * heave * (reduced**2 - 2j * reduced * theodorsen)
    lift = 2j * np.mean(moving.history.lift_n * np.exp(-2j * reduced * moving.history.time_s))
    assert 0.92 < abs(lift / exact) < 1
    assert abs(np.angle(lift / exact, deg=True)) < 3
    thrust = moving.summary["thrust_n"] - still.summary["thrust_n"]
    assert thrust == pytest.approx(np.pi * abs(2 * reduced * heave * theodorsen) ** 2, rel=0.15)


def test_channel_speed_balances_thrust_and_history_gives_the_means():
    result, history, _ = builtin.solve(PAPER, COARSE)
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
    compiled = stepping._advance._cache_size()
    other = Problem(Foil(1, 50, 6, 0, 0), Motion(2, 0.2, 10, 75), Case(1, 1, 1e-4, None))
    builtin.solve(other, replace(short, step_travel=0.005))
    assert stepping._advance._cache_size() == compiled


def assert_failed(outcome, status):
    assert outcome.summary["status"] == status
    assert [outcome.summary[name] for name in MEANS] == [None] * 4
    assert outcome.history is None


def test_unsettled_run_gives_no_number():
    assert_failed(builtin.solve(PAPER, replace(COARSE, max_cycles=6)), "not_settled")


def test_diverged_run_gives_no_number():
    assert_failed(builtin.solve(VIOLENT, replace(COARSE, step_travel=1)), "diverged")


def test_blow_up_is_retried_with_a_smaller_step():
    result = builtin.solve(THIN, replace(COARSE, step_travel=0.08)).summary
    assert (result["status"], result["steps_per_cycle"] > 50) == ("ok", True)


def test_designs_in_one_batch_give_what_they_give_alone(monkeypatch):
    """As on a GPU. More designs than lanes, and one that blows up among them."""
    monkeypatch.setattr(builtin, "batch_lanes", lambda cells: 3)
    settings = replace(COARSE, step_travel=1, tolerance=0.01)
    gentle = Motion(1, 0.1, 5, 90), replace(CHANNEL, flow_speed=0.3)
    problems = {"violent": VIOLENT} | {
        x: Problem(Foil(0.3, x, 18, 4, 2), *gentle) for x in (0, 20, 40)
    }
    together, compiled = {}, stepping._advance_all._cache_size()
    solve_all(settings, problems, together.__setitem__, None)
    assert stepping._advance_all._cache_size() == compiled + 1
    assert [together[name]["status"] for name in problems] == ["diverged", "ok", "ok", "ok"]
    for name, problem in list(problems.items())[1:]:
        alone = builtin.solve(problem, settings).summary
        assert [together[name][x] for x in MEANS] == pytest.approx(
            [alone[x] for x in MEANS], rel=1e-3
        )
