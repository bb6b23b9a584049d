import json
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from jaxfoil.data.table import BUNDLED, PAPER_INPUTS
from jaxfoil.limits import InputError
from jaxfoil.sample import sample
from jaxfoil.simulate import simulate
from jaxfoil.solvers.outcome import MEANS
from jaxfoil.storage import cache_folder
from tests.commands.running import command, rows_of, run

COARSE = {"refine": 0.4}


@pytest.mark.parametrize("row", [7, 330, 619])
def test_bundled_row_comes_back_from_the_solver(row):
    shipped = rows_of(BUNDLED)[row]
    result, _, folder = simulate(foil={x: float(shipped[x]) for x in PAPER_INPUTS}, frames=0)
    for name in MEANS:
        assert result[name] == pytest.approx(float(shipped[name]), rel=0.005), name
    power = [float(step["power_w"]) for step in rows_of(folder / "loads.csv")]
    assert np.mean(power) == pytest.approx(result["power_w"])


def test_failed_run_says_so_in_every_way():
    done = run("simulate", "solver.refine=0.4", "solver.max_cycles=2", "out=run")
    result = json.loads(Path("run/result.json").read_text())
    assert (done.returncode, result["status"], result["power_w"]) == (1, "not_settled", None)
    assert "solver.max_cycles" in done.stdout
    assert not Path("run/loads.csv").exists()


def test_failed_design_leaves_its_row_empty():
    space = {"pivot": [20], "thickness": [12], "camber": [0]}
    result, _, folder = sample(space=space, solver=COARSE | {"max_cycles": 2})
    (row,) = rows_of(folder / "data.csv")
    assert (result["status"], row["status"], row["power_w"]) == ("some_failed", "not_settled", "")


def test_damaged_cache_entry_is_solved_again(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    first = simulate(solver=COARSE).result
    (entry,) = (cache_folder() / "runs").iterdir()
    entry.write_bytes(entry.read_bytes().replace(b'power_w\\": 1', b'power_w\\": 9'))
    assert b'power_w\\": 9' in entry.read_bytes()
    assert simulate(solver=COARSE).result == first


def test_killed_sample_resumes_without_redoing_designs(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    overrides = ["space.pivot=0:45:5", "space.thickness=15", "space.camber=2", "solver.refine=0.4"]

    def finished():
        return {path: path.stat().st_mtime_ns for path in cache_folder().glob("runs/[!.]*")}

    first = command("sample", *overrides, "workers=1", "out=table")
    with subprocess.Popen(first, stderr=subprocess.DEVNULL) as process:
        while len(finished()) < 2 and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    before = finished()
    assert 2 <= len(before) < 10
    done = run("sample", *overrides, "out=table")
    assert f"{10 - len(before)} simulated now, {len(before)} finished before" in done.stdout
    assert before.items() <= finished().items()

    rows = rows_of("table/data.csv")
    assert [float(row["pivot"]) for row in rows] == list(range(0, 50, 5))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "other"))
    alone = simulate(foil={"pivot": 45, "thickness": 15, "camber": 2}, solver=COARSE).result
    assert float(rows[-1]["power_w"]) == pytest.approx(alone["power_w"], rel=1e-4)


def test_section_without_a_grid_fails_alone():
    space = {"pivot": 30, "thickness": 12, "camber_position": [0.01, 4], "camber": 4}
    folder = sample(space=space, solver=COARSE).folder
    assert [row["status"] for row in rows_of(folder / "data.csv")] == ["no_grid", "ok"]


def test_rerun_keeps_a_file_that_the_user_edited():
    loads = simulate(solver=COARSE, out="run").folder / "loads.csv"
    simulate(solver=COARSE, out="run")
    loads.write_text("mine")
    with pytest.raises(InputError, match=r"loads\.csv"):
        simulate(solver=COARSE, out="run")
    assert loads.read_text() == "mine"
