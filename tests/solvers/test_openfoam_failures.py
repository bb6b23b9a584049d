"""A missing or failing OpenFOAM, played by a shell script."""

import os
import tempfile
from pathlib import Path

import pytest

from jaxfoil.sample import sample
from jaxfoil.simulate import simulate
from tests.commands.running import run

COARSE = {"solver": "openfoam", "solver.refine": 0.25}


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Returns the file that counts the script's runs."""
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def write(command, version="v2412"):
        (script := tmp_path / "pimpleFoam").write_text(
            f'#!/bin/sh\n[ "$1" = -help ] && echo "Using: OpenFOAM-{version}" && exit\n'
            f'echo run >> "{tmp_path}/calls"\n{command}\n'
        )
        script.chmod(0o755)
        return tmp_path / "calls"

    yield write
    assert not list(scratch.glob("jaxfoil-*"))


@pytest.mark.parametrize("name", ["simulate", "sample"])
def test_missing_openfoam_is_named_with_its_install_command(name, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    done = run(name, "solver=openfoam", "out=run")
    assert done.returncode == 2
    assert "conda-forge openfoam=2412" in done.stderr
    assert "Traceback" not in done.stderr
    assert not Path("run").exists()


def test_older_openfoam_is_refused(install):
    install("", version="v2012")
    done = run("simulate", "solver=openfoam")
    assert (done.returncode, "is version 2012" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo '--> FOAM FATAL ERROR: out of room'; exit 1", "out of room"),
        ("kill -KILL $$", "signal 9"),
        ("exit 0", "could not be read"),
    ],
)
def test_crash_gives_its_cause_and_is_not_kept(install, command, cause):
    calls = install(command)
    for _ in range(2):
        result = simulate(**COARSE).result
    assert (result["status"], result["power_w"]) == ("error", None)
    assert cause in result["advice"]
    assert len(calls.read_text().split()) == 2


def test_sample_tries_a_crashed_design_again(install):
    calls = install("exit 1")
    for _ in range(2):
        result, summary, _ = sample(space={"pivot": 20, "thickness": 12, "camber": 0}, **COARSE)
    assert (result["status"], len(calls.read_text().split())) == ("incomplete", 2)
    assert "exit code 1" in summary


def test_overflow_is_retried_with_smaller_steps(install):
    calls = install("kill -FPE $$")
    result = simulate(**COARSE).result
    assert (result["status"], result["steps_per_cycle"]) == ("diverged", 4 * 50)
    assert len(calls.read_text().split()) == 3
