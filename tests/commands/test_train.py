import json
from pathlib import Path

import numpy as np
import pytest

from jaxfoil.data.table import BUNDLED, PAPER_INPUTS
from jaxfoil.data.writing import as_csv
from jaxfoil.design.space import paper_space
from jaxfoil.limits import InputError
from jaxfoil.storage import unpack
from jaxfoil.surrogate.model import Model
from jaxfoil.train import train
from tests.commands.running import rows_of, run

QUICK = {"surrogate": {"steps": 300, "widths": [32, 16]}, "report": {"page": False}}


def columns_of(path):
    rows = rows_of(path)
    return {n: np.array([float(row[n]) for row in rows]) for n in rows[0] if n != "status"}


def save(columns, name="table.csv"):
    Path(name).write_bytes(as_csv(columns))
    return name


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    return train(out=tmp_path_factory.mktemp("default"))


def test_bundled_table_is_the_papers_624_designs_all_settled():
    rows = rows_of(BUNDLED)
    designs = [[float(row[name]) for name in PAPER_INPUTS] for row in rows]
    assert designs == paper_space(pivot_step=2).lattice().values.tolist()
    assert {row["status"] for row in rows} == {"ok"}


def test_defaults_meet_their_figures(default):
    result = default.result
    assert result["surrogate"]["power_w"]["validation"]["r2"] >= 0.999
    assert result["surrogate"]["efficiency"]["validation"]["r2"] >= 0.995
    assert result["agent"]["success_rate"] >= 0.99
    assert 0 <= result["exact"]["reward"] - result["best"]["reward"] <= 0.01
    assert len(default.summary.splitlines()) <= 24


def test_saved_models_give_the_reported_front_thresholds_and_optimum(default):
    arrays, notes = unpack(default.folder / "surrogate.safetensors")
    designs = paper_space().lattice().values
    power, efficiency = (
        Model.from_arrays({k[2:]: v for k, v in arrays.items() if k[0] == n}).predict(designs)
        for n in "01"
    )
    assert notes["outputs"] == ["power_w", "efficiency", "thrust_n"]
    limits = default.result["thresholds"]
    inside = (power < limits["power_max"]) & (efficiency > limits["efficiency_min"])
    reward = 100 * efficiency - power / 10 + 5 * inside
    assert default.result["exact"]["reward"] == pytest.approx(reward.max(), abs=1e-4)
    assert len(rows_of(default.folder / "inside_thresholds.csv")) == inside.sum() > 0

    by_power = efficiency[power.argsort()]
    expected = by_power[by_power == np.maximum.accumulate(by_power)]
    front = columns_of(default.folder / "front.csv")
    np.testing.assert_allclose(front["efficiency"], expected, atol=1e-6)


def test_command_repeats_the_result_from_an_empty_cache(default, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    done = run("train", "out=again")
    assert done.returncode == 0, done.stderr
    assert json.loads(Path("again/result.json").read_text()) == default.result
    assert train(seed=1).result["agent"]["curve"] != default.result["agent"]["curve"]


def test_validation_rows_do_not_shape_the_fit():
    first = train(**QUICK)
    table, held = columns_of(BUNDLED), columns_of(first.folder / "validation.csv")
    table["power_w"][np.isin(table["power_w"], held["power_w"])] *= 3
    second = train(data={"path": save(table)}, **QUICK)
    assert second.result["exact"] == first.result["exact"]
    assert second.summary.startswith("The surrogate is too poor")


def test_inner_optimum_beside_a_second_peak():
    table = dict(zip(PAPER_INPUTS, paper_space(pivot_step=2).lattice().values.T, strict=True))
    pivot, thickness, _, camber = table.values()
    first = np.exp(-(((pivot - 17) / 9) ** 2) - ((thickness - 12) / 6) ** 2 - (camber - 2) ** 2 / 8)
    second = np.exp(-(((pivot - 42) / 12) ** 2) - ((thickness - 24) / 8) ** 2 - camber**2 / 8)
    table |= {"power_w": 150 - pivot / 10, "efficiency": 0.3 + 0.1 * first + 0.085 * second}
    result = train(data={"path": save(table)}, reward={"beta": 0}).result
    assert list(result["best"]["design"].values()) == pytest.approx([17, 12, 4, 2], abs=1)
    assert result["agent"]["success_rate"] >= 0.95
    assert result["exact"]["reward"] - result["best"]["reward"] <= 0.01


def test_other_columns_get_a_reward_without_units():
    x, y = np.random.default_rng(0).uniform(size=(2, 200))
    picks = []
    for unit in (1, 1024):
        path = save({"x": x, "y": y, "cost": unit * (x - 0.3) ** 2, "gain": -((y - 0.6) ** 2)})
        data = {"path": path, "inputs": ["x", "y"], "minimize": ["cost"], "maximize": ["gain"]}
        picks.append(train(data=data).result["best"]["design"])
    assert picks[0] == picks[1] == pytest.approx({"x": 0.3, "y": 0.6}, abs=0.05)


def test_thresholds_that_nothing_meets_give_the_attainable_range():
    result, summary, _ = train(reward={"power_max": 10, "efficiency_min": 0.9}, **QUICK)
    best = result["best"]["predicted"]
    assert result["best"]["reward"] == 100 * best["efficiency"] - best["power_w"] / 10
    assert "Attainable" in summary


def test_diverged_agent_has_no_pick():
    result = train(agent={"learning_rate": 1e6}, **QUICK).result
    assert (result["status"], result["best"]) == ("diverged", None)


def test_nothing_is_overwritten(default):
    before = (default.folder / "result.json").read_bytes()
    with pytest.raises(InputError, match="nothing is overwritten"):
        train(seed=1, out=default.folder)
    assert train(out=default.folder).result == default.result
    assert (default.folder / "result.json").read_bytes() == before

    Path("data.csv").write_bytes(BUNDLED.read_bytes())
    with pytest.raises(InputError, match=r"data\.csv"):
        train(data={"path": "data.csv"}, out=".")


def test_hydras_own_launcher_gives_each_job_a_folder():
    overrides = "hydra/launcher=basic", "reward.beta=1,9", "surrogate.steps=50", "out=sweep"
    done = run("train", "-m", *overrides, "hydra.job.chdir=true")
    assert done.returncode == 0, done.stderr
    low, high = (json.loads(Path(f"sweep/{job}/result.json").read_text()) for job in (0, 1))
    assert sorted(path.name for path in Path("sweep").iterdir()) == ["0", "1"]
    assert high["exact"]["reward"] > low["exact"]["reward"]


@pytest.mark.parametrize("given", [["hydra.run.dir=mine"], ["-m", "hydra.sweep.dir=mine"]])
def test_hydras_folder_serves_as_out_and_records_the_overrides(given):
    done = run("train", *given, "surrogate.steps=50")
    assert done.returncode == 0, done.stderr
    assert '# overrides: ["surrogate.steps=50"]' in Path("mine/config.yaml").read_text()
