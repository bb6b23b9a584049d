"""Short, coarse runs of the real OpenFOAM."""

import shutil
import signal
import subprocess
import time
from contextlib import closing
from itertools import islice

import numpy as np
import psutil
import pytest

from experiments.cases import LAMINAR, set_up
from experiments.openfoam_comparison import published
from jaxfoil.sample import sample
from jaxfoil.simulate import simulate
from jaxfoil.solvers.openfoam import solver
from tests.commands.running import command, rows_of

pytestmark = pytest.mark.skipif(
    not shutil.which("pimpleFoam"), reason="OpenFOAM is not on PATH: see docs/openfoam.md"
)

COARSEST = {"solver": "openfoam", "solver.refine": 0.25}


def first_cycles(count, **overrides):
    problem, settings = set_up(**COARSEST | overrides)
    steps = solver.steps_per_cycle(problem, settings)
    with closing(solver.run_cycles(problem, settings, steps)) as cycles:
        return list(islice(cycles, count))


def test_heave_from_a_table_gives_the_published_loads():
    case = LAMINAR["Workshop heave"]
    assert published(case, refine=0.6)["openfoam"] == pytest.approx(case.values, rel=0.05)


def test_pumped_channel_agrees_with_the_builtin_solver():
    same = {
        "foil": {"pivot": 10, "thickness": 18, "camber": 2},
        "solver.turbulence": "spalart_allmaras",
        "solver.refine": 0.5,
        "solver.tolerance": 0.05,
        "frames": 0,
    }
    ours, theirs = (simulate(solver=name, **same) for name in ("builtin", "openfoam"))
    for name in ("power_w", "thrust_n", "flow_speed_m_s"):
        assert theirs.result[name] == pytest.approx(ours.result[name], rel=0.08), name
    for name in ("thrust_n", "lift_n", "moment_nm"):
        (phase, load), (other_phase, other) = (
            np.array([[float(row[key]) for row in rows] for key in ("time_s", name)])
            for rows in (rows_of(run.folder / "loads.csv") for run in (ours, theirs))
        )
        difference = np.interp(phase, other_phase, other, period=1) - load
        assert difference.std() < 0.15 * load.std(), name


def test_sample_runs_k_epsilon_designs_side_by_side():
    space = {"pivot": [0, 40], "thickness": 15, "camber": 0}
    settings = {"case.flow_speed": 0.5, "solver.tolerance": 0.05, "workers": 2}
    front, rear = rows_of(sample(space=space, **COARSEST, **settings).folder / "data.csv")
    assert (front["status"], rear["status"]) == ("ok", "ok")
    assert float(front["flow_speed_m_s"]) == pytest.approx(0.5)
    # A pivot on the nose swings the trailing edge further.
    assert float(front["power_w"]) > 1.3 * float(rear["power_w"]) > 0


def test_simulated_losses_match_the_estimate_until_the_jet_reaches_the_outlet():
    def speeds(losses):
        cycles = first_cycles(6, **{"foil.pivot": 0, "solver.channel_losses": losses})
        return [cycle.flow_speed_m_s[-1] for cycle in cycles]

    simulated = speeds("simulated")
    assert simulated[-1] > 1.1 * simulated[0]
    assert simulated == pytest.approx(speeds("estimated"), rel=0.05)


def test_stopping_and_starting_leaves_the_loads_as_they_were(monkeypatch):
    (whole,) = first_cycles(1)
    monkeypatch.setattr(solver, "LEG_STEPS", 20)
    (in_legs,) = first_cycles(1)
    assert in_legs.lift_n == pytest.approx(whole.lift_n, abs=0.02 * abs(whole.lift_n).max())


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_the_command(ending, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    arguments = command("sample", "solver=openfoam", "space.pivot=20", "workers=1")
    # A test run in the background ignores Ctrl-C, and the command would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as process:
        while not list(tmp_path.glob("jaxfoil-*/postProcessing")):
            assert process.poll() is None
            time.sleep(0.05)
        children = psutil.Process(process.pid).children()
        (running,) = (child for child in children if child.name() == "pimpleFoam")
        process.send_signal(ending)

    def is_running():
        try:
            return running.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for lingers, seconds in (is_running, 3), (lambda: list(tmp_path.glob("jaxfoil-*")), 15):
        deadline = time.monotonic() + seconds
        while lingers():
            assert time.monotonic() < deadline
            time.sleep(0.05)
