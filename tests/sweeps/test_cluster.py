"""submitit's local executor runs everywhere. JAXFOIL_TEST_SLURM=1 adds a real SLURM."""

import os
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxfoil.cluster import split
from jaxfoil.sample import sample
from jaxfoil.train import sweep
from tests.commands.running import command, rows_of, run
from tests.sweeps.test_sweep import QUICK, QUICK_TEXT, saved

NEEDS_SLURM = pytest.mark.skipif(not os.getenv("JAXFOIL_TEST_SLURM"), reason="needs a SLURM")


@pytest.fixture(params=["local", pytest.param("slurm", marks=NEEDS_SLURM)])
def cluster(request):
    return [f"cluster={request.param}", "cluster.jobs=2", "cluster.cpus=1"]


def contents(folder, *names):
    return [Path(folder, name).read_bytes() for name in names]


def jobs_under(folder):
    processes = psutil.process_iter(["cmdline"])
    wanted = {"submitit.core._submit", str(Path(folder, "jobs").resolve())}
    return [
        p
        for p in processes
        if wanted <= set(line := p.info["cmdline"] or ()) and "python" in line[0]
    ]


def started(overrides):
    process = subprocess.Popen(command("train", *overrides), stdout=subprocess.PIPE, text=True)
    while len(saved("study")) < 2 and process.poll() is None:
        time.sleep(0.01)
    return process


@given(st.integers(1, 50), st.integers(1, 60))
def test_split_gives_every_item_to_one_job_and_the_jobs_equal_shares(count, jobs):
    parts = split(dict.fromkeys(range(count)), jobs)
    assert [item for part in parts for item in part] == list(range(count))
    assert len(parts) == min(count, jobs)
    assert max(map(len, parts)) - min(map(len, parts)) <= 1


def test_sweep_gives_the_same_files(cluster):
    done = run("train", "-m", "seed=range(5)", *QUICK_TEXT, *cluster, "out='my study'")
    assert done.returncode == 0, done.stderr
    here = sweep({"seed": range(5)}, **QUICK).folder
    files = "runs.csv", "summary.csv", "result.json"
    assert contents("my study", *files) == contents(here, *files)
    assert len(list(Path("my study/jobs").glob("*_log.out"))) == 2


def test_sample_gives_the_same_table(cluster, tmp_path, monkeypatch):
    space = ["space.pivot=[10,30]", "space.thickness=15", "space.camber=2"]
    done = run("sample", *space, "solver.refine=0.4", *cluster, "out=table")
    assert done.returncode == 0, done.stderr
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "other"))
    here = sample(space={"pivot": [10, 30], "thickness": 15, "camber": 2}, solver={"refine": 0.4})
    for there, row in zip(*map(rows_of, ("table/data.csv", here.folder / "data.csv")), strict=True):
        assert float(there["power_w"]) == pytest.approx(float(row["power_w"]), rel=1e-4)


def test_runs_of_a_killed_job_are_reported_and_then_made_up(cluster):
    overrides = ["-m", "seed=range(40)", *QUICK_TEXT, *cluster, "out=study"]
    with started(overrides) as process:
        jobs_under("study")[0].kill()
        summary = process.communicate()[0]
    lost = [row["seed"] for row in rows_of("study/runs.csv") if row["status"] == "lost"]
    assert process.returncode == 1
    assert f"{len(lost)} lost" in summary
    assert f"seed={','.join(lost)}\n" in summary
    done = run("train", *overrides)
    assert done.returncode == 0, done.stderr
    assert f"({len(lost)} run now" in done.stdout


def test_ctrl_c_cancels_the_jobs(cluster):
    with started(["-m", "seed=range(2000)", *QUICK_TEXT, *cluster, "out=study"]) as process:
        jobs = jobs_under("study")
        process.send_signal(signal.SIGINT)
    assert jobs
    assert process.returncode == 130
    psutil.wait_procs(jobs, timeout=30)
    assert not jobs_under("study")
    assert len(saved("study")) < 2000


def test_command_waits_for_the_jobs_of_a_killed_one(cluster):
    overrides = ["-m", "seed=range(40)", *QUICK_TEXT, *cluster, "out=study"]
    with started(overrides) as process:
        process.kill()
    assert run("train", *overrides).returncode == 0
    assert len(list(Path("study/jobs").glob("*_log.out"))) == 2
