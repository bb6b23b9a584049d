"""Questions, `verify`, and a run opened from Python."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import pandas as pd
import pytest

import jaxfoil
from jaxfoil.data.table import BUNDLED
from jaxfoil.design.space import paper_space
from jaxfoil.limits import InputError
from jaxfoil.sample import sample
from jaxfoil.saved import OutsideRangeWarning
from jaxfoil.train import train
from jaxfoil.verify import verify
from tests.commands.running import rows_of

NO_PAGE = {"report": {"page": False}}
QUICK = {"surrogate": {"steps": 300, "widths": [32, 16]}} | NO_PAGE


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return jaxfoil.load(train(out=tmp_path_factory.mktemp("run"), **NO_PAGE).folder)


def test_saved_run_predicts_the_same_in_a_new_process(saved):
    best = saved.result["best"]
    opened = f"jaxfoil.load({str(saved.folder)!r})"
    code = f"import jaxfoil; print({opened}.predict({best['design']})['power_w'])"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert float(printed) == pytest.approx(best["predicted"]["power_w"], rel=1e-6)


def test_frames_mappings_and_arrays_give_the_fronts_values(saved):
    front = pd.read_csv(saved.folder / "front.csv").iloc[::-1, ::-1]
    many = np.tile(front[saved.inputs].to_numpy(), (40, 1, 1))
    from_frame = saved.predict(front)
    assert from_frame.index.equals(front.index)
    for found in from_frame, saved.predict(front.to_dict("list")), saved.predict(many):
        np.testing.assert_allclose(
            np.reshape(found["efficiency"], (-1, len(front)))[-1], front["efficiency"], rtol=1e-6
        )
        assert not np.any(found["outside_range"])
    assert saved.predict(np.empty((0, 4)))["power_w"].shape == (0,)


def test_designs_beyond_the_table_are_flagged_and_a_symmetric_foil_has_no_position(saved):
    designs = [[50, 18, 0, 0], [50, 18, 4, 0], [51, 18, 4, 4], [30, 5, 4, 4], [30, 18, 0, 2]]
    with pytest.warns(OutsideRangeWarning, match="3 of"):
        found = saved.predict(designs)
    assert found["outside_range"].tolist() == [False, False, True, True, True]
    assert found["power_w"][0] == found["power_w"][1]


@pytest.mark.parametrize(
    ("designs", "named"),
    [
        ([1, 2], "each of pivot"),
        ([30, 15, 4, np.nan], "finite"),
        ({"pivot": 1}, "lack thickness"),
        ("abc", "cannot be used"),
    ],
)
def test_unusable_designs_are_named(saved, designs, named):
    with pytest.raises(InputError, match=named):
        saved.predict(designs)


def test_gradient_matches_differences_of_predictions(saved):
    design, step = np.array([30.0, 15, 3, 2]), 0.02 * np.eye(4)
    differences = saved.predict(design + step)["power_w"] - saved.predict(design - step)["power_w"]
    gradient = jax.grad(lambda x: saved.function(x)["power_w"])(design)
    np.testing.assert_allclose(gradient, differences / 0.04, atol=0.005)


def test_search_of_a_saved_run_is_the_command_with_those_settings(saved):
    changes = {"seed": 3, "reward": {"beta": 1}}
    fresh = train(**changes, **NO_PAGE).result
    assert saved.search(**changes) | {"format_version": 1} == fresh
    with pytest.raises(InputError, match=r"surrogate\.steps"):
        saved.search(surrogate={"steps": 1})


@pytest.mark.parametrize(
    ("ask", "allowed", "score"),
    [
        ({"power_max": 105}, "power_w <= 105", "efficiency"),
        ({"power_target": 130}, "abs(power_w - 130) <= 0.325", "efficiency"),
        ({"efficiency_min": 0.418}, "efficiency >= 0.418", "-power_w"),
        (
            {"efficiency_min": 0.39, "thrust_min": 120},
            "efficiency >= 0.39 and thrust_n >= 120",
            "-power_w",
        ),
        ({"power_max": 170, "thrust_min": 120}, "power_w <= 170 and thrust_n >= 120", "efficiency"),
    ],
)
def test_questions_get_the_answer_that_a_filter_and_a_sort_give(saved, ask, allowed, score):
    designs = pd.DataFrame(paper_space().lattice().values, columns=saved.inputs)
    within = saved.predict(designs).query(allowed)
    result = saved.search(ask=ask)
    assert result["exact"]["design"] == designs.loc[within.eval(score).idxmax()].to_dict()
    assert len(pd.DataFrame([result["best"]["predicted"]]).query(allowed)) == 1
    assert result["agent"]["success_rate"] >= 0.95


def test_question_that_nothing_meets_gets_the_attainable_range(saved):
    least, most = saved.result["space"]["attainable"]["power_w"]
    with pytest.raises(
        InputError, match=f"at most 90.00 W. Attainable: {least:.1f} W to {most:.1f} W"
    ):
        saved.search(ask={"power_max": 90})
    with pytest.raises(InputError, match="within the other limits"):
        saved.search(ask={"power_max": 110, "thrust_min": 150})


def test_picks_between_sampled_pivots_are_within_half_a_percent_of_the_solver():
    trained = train(ask={"power_target": 130}, **NO_PAGE)
    result, summary, folder = verify(run=trained.folder, frames=2)
    assert result["picks"][0]["design"] == trained.result["best"]["design"]
    assert result["picks"][0]["design"]["pivot"] % 2
    for pick, row in zip(result["picks"], rows_of(folder / "picks.csv"), strict=True):
        for name in ("power_w", "efficiency"):
            assert pick["predicted"][name] == pytest.approx(pick["simulated"][name], rel=0.005)
            assert float(row[f"simulated.{name}"]) == pick["simulated"][name]
    assert "errors include" not in summary
    assert (folder / "report.html").read_text().count("<img") == len(result["picks"])


def test_verify_takes_the_flow_that_made_the_table_and_guesses_no_other():
    flow = {
        "case": "open_water",
        "motion": {"pitch": 20},
        "solver": {"refine": 0.3, "tolerance": 0.02},
    }
    table = (
        sample(space={"pivot": "0:50:5", "thickness": 15, "camber": 0}, **flow).folder / "data.csv"
    )
    run = train(data={"path": table}, **QUICK).folder
    checked = {"solver": flow["solver"], "frames": 0} | NO_PAGE
    (pick, *_) = verify(run=run, **checked).result["picks"]
    (row,) = (
        row
        for row in rows_of(table)
        if float(row["pivot"]) == 5 * round(pick["design"]["pivot"] / 5)
    )
    assert pick["simulated"]["flow_speed_m_s"] == pytest.approx(0.5)
    assert pick["simulated"]["power_w"] == pytest.approx(float(row["power_w"]), rel=0.05)

    shutil.copy(BUNDLED, table)
    run = train(data={"path": table}, **QUICK).folder
    with pytest.raises(InputError, match="are unknown"):
        verify(run=run, **checked)
    given = verify(run=run, case="open_water", motion="paper", chord=0.3, **checked)
    assert "as you gave them" in given.summary


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("", "no result.json"),
        (json.dumps({"format_version": 9}), "newer"),
        (json.dumps({"format_version": 1}), "single run"),
    ],
)
def test_folder_that_is_no_run_is_named(content, named):
    Path("result.json").write_text(content)
    for open_it in (lambda: jaxfoil.load(".")), (lambda: verify(run=".")):
        with pytest.raises(InputError, match=named):
            open_it()
