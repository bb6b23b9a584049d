import json
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from jaxfoil.data.table import BUNDLED
from jaxfoil.limits import InputError
from jaxfoil.search import run as searching
from jaxfoil.surrogate import fitting
from jaxfoil.train import sweep, train
from tests.commands.running import command, rows_of, run

QUICK = {"surrogate.steps": 300, "surrogate.widths": [32, 16], "report.page": False}
QUICK_TEXT = ["surrogate.steps=300", "surrogate.widths=[32,16]", "report.page=false"]


def results_of(folder):
    """Each run's own result, without the entries that only a sweep adds."""
    paths = (Path(folder, "runs", f"{row['key']}.json") for row in rows_of(f"{folder}/runs.csv"))
    results = (json.loads(path.read_text()) for path in paths)
    return [{k: v for k, v in each.items() if k not in ("checksum", "reason")} for each in results]


def saved(folder):
    return {path: path.stat().st_mtime_ns for path in Path(folder).glob("runs/[!.]*")}


def counted(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or original(*given))
    return calls


def test_every_run_of_a_command_is_that_run_alone_to_the_last_bit():
    swept = ["reward.beta=1,10", "agent.gamma=0.8,0.95", "seed=range(2)"]
    done = run("train", "-m", *swept, "reward.power_max=120", *QUICK_TEXT, "out=study")
    assert done.returncode == 0, done.stderr
    assert "different rewards" in done.stdout
    rows = rows_of("study/runs.csv")
    assert [(row["reward.beta"], row["seed"]) for row in rows[3:5]] == [("1", "1"), ("10", "0")]
    for row, result in zip(rows, results_of("study"), strict=True):
        reward = {"beta": int(row["reward.beta"]), "power_max": int(row["reward.power_max"])}
        agent = {"gamma": float(row["agent.gamma"])}
        alone = train(seed=int(row["seed"]), reward=reward, agent=agent, **QUICK).result
        assert result == alone
        assert float(row["reward"]) == alone["best"]["reward"]
        assert float(row["success_rate"]) == alone["agent"]["success_rate"]
    assert [row["runs"] for row in rows_of("study/summary.csv")] == ["2"] * 4


def test_default_seed_study_succeeds_on_the_bundled_table():
    (setting,) = sweep({"seed": range(32)}).result["settings"]
    assert setting["success_share"] >= 30 / 32
    assert setting["regret_high"] <= 0.01


def test_a_shape_compiles_once_and_a_surrogate_is_fitted_once(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    fits = counted(monkeypatch, fitting, "fit")
    programs = counted(monkeypatch, searching.Trainer, "__init__")
    over = {"seed": [0, 1], "agent.max_rounds": [1, 2], "surrogate.split_seed": [0, 1]}
    result, _, folder = sweep(over | {"agent.tau": [0.1, 0.2]}, workers=4, **QUICK)
    assert (result["runs"], len(fits), len(programs)) == (16, 2, 2)
    assert [setting["runs"] for setting in result["settings"]] == [4] * 4
    assert len({row["exact_reward"] for row in rows_of(folder / "runs.csv")}) == 2


def test_failed_runs_are_listed_and_leave_their_neighbours_unchanged():
    swept = ["agent.learning_rate=3e-3,1e300", "surrogate.learning_rate=1e-2,1e30", "seed=0,1"]
    done = run("train", "-m", *swept, *QUICK_TEXT, "out=mixed")
    assert done.returncode == 1
    assert "Warning" not in done.stderr
    rows = rows_of("mixed/runs.csv")
    statuses = ["ok", "surrogate_diverged", "diverged", "surrogate_diverged"]
    assert [row["status"] for row in rows[::2]] == statuses
    assert {row["reward"] + row["success_rate"] for row in rows[2:]} == {""}
    assert done.stdout.count("seed=0,1") == 3
    assert results_of("mixed")[:2] == results_of(sweep({"seed": [0, 1]}, **QUICK).folder)


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_stopped_sweep_runs_only_what_is_missing(stop, code):
    overrides = ["-m", "seed=range(32)", *QUICK_TEXT, "out=study"]
    first = command("train", *overrides, "workers=1")
    with subprocess.Popen(first, stderr=subprocess.PIPE, text=True) as process:
        while len(saved("study")) < 2 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(stop)
        assert not re.search("Traceback|Warning", process.communicate()[1])
    before = saved("study")
    assert process.returncode == code
    assert 2 <= len(before) < 32
    done = run("train", *overrides)
    assert f"{32 - len(before)} run now, {len(before)} finished before" in done.stdout
    assert before.items() <= saved("study").items()
    assert results_of("study") == results_of(sweep({"seed": range(32)}, **QUICK).folder)


def test_finished_sweep_repeats_without_jax_and_a_damaged_run_is_redone(monkeypatch):
    first = sweep({"seed": [0, 1]}, out="study", **QUICK)
    damaged = next(iter(saved("study")))
    damaged.write_text(damaged.read_text().replace('"reward": 3', '"reward": 9'))
    again = sweep({"seed": [0, 1]}, out="study", **QUICK)
    assert again.result == first.result
    assert "1 run now" in again.summary

    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = run("train", "-m", "seed=0,1", *QUICK_TEXT, "out=study")
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "0 run now" in done.stdout
    assert imported & {"hydra", "jax"} == {"hydra"}


def test_crashed_run_is_tried_again_and_only_our_own_files_are_replaced(monkeypatch):
    search = searching.Trainer.search

    def crash_on_seed_1(trainer, tasks):
        if any(task.seed == 1 for task in tasks):
            raise MemoryError
        return search(trainer, tasks)

    with monkeypatch.context() as patch:
        patch.setattr(searching.Trainer, "search", crash_on_seed_1)
        for out in ("study", "edited"):
            result, summary, _ = sweep({"seed": [0, 1]}, out=out, **QUICK)
    assert (result["status"], result["failed"]) == ("incomplete", {"error": 1})
    assert "MemoryError" in summary
    assert "1 run now" in sweep({"seed": [0, 1]}, out="study", **QUICK).summary
    assert [row["status"] for row in rows_of("study/runs.csv")] == ["ok", "ok"]

    Path("edited/runs.csv").write_text("mine")
    with pytest.raises(InputError, match=r"runs\.csv"):
        sweep({"seed": [0, 1]}, out="edited", **QUICK)
    with pytest.raises(InputError, match="nothing is overwritten"):
        sweep({"seed": [0, 2]}, out="study", **QUICK)


def test_an_edited_table_meets_no_result_of_the_old_one():
    lines = BUNDLED.read_text().splitlines(keepends=True)
    for kept in (lines, lines[:-1]):
        Path("=mine.csv").write_text("".join(kept))
        finished = sweep({"seed": [0]}, data={"path": "=mine.csv"}, out="study", **QUICK)
        assert "1 run now" in finished.summary
        assert rows_of("study/runs.csv")[0]["data.path"] == "'=mine.csv"
        for path in Path("study").glob("*.*"):
            path.unlink()


def test_two_sweeps_at_once_share_a_cache_and_several_devices_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    overrides = ["-m", "seed=range(6)", *QUICK_TEXT]
    with subprocess.Popen(command("train", *overrides, "out=one")) as on_one:
        monkeypatch.setenv("JAX_NUM_CPU_DEVICES", "3")
        monkeypatch.setenv("JAX_LOG_COMPILES", "1")
        on_three = run("train", *overrides, "out=three")
    assert (on_one.returncode, on_three.returncode) == (0, 0)
    assert on_three.stderr.count("Finished XLA compilation of jit(train") == 3  # one a device
    assert results_of("one") == results_of("three")
