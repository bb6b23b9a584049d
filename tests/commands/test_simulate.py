"""Motions from a table, and the fields."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from jaxfoil.data.writing import as_csv
from jaxfoil.design.case import Case, Problem
from jaxfoil.design.foil import Foil
from jaxfoil.design.motion import Motion
from jaxfoil.limits import InputError
from jaxfoil.simulate import simulate
from jaxfoil.solvers.builtin import solve
from jaxfoil.solvers.settings import BuiltinSettings
from tests.commands.running import rows_of

OPEN = {"case": "open_water", "solver": {"refine": 0.5}, "frames": 0, "report": {"page": False}}


def column(folder, name):
    return np.array([float(row[name]) for row in rows_of(folder / "loads.csv")])


def test_stroke_as_a_table_after_a_rest_gives_the_strokes_loads():
    time = np.arange(8 * 40 + 1) / 40
    heave, pitch = Motion(1, 0.5, 30, 90).pose_from_start(time)
    table = {
        "time_s": [7, *(10 + time)],
        "heave_m": [0, *0.3 * heave],
        "pitch_deg": [0, *np.degrees(pitch)],
    }
    Path("path.csv").write_bytes(as_csv(table))
    result, summary, folder = simulate(motion={"path": "path.csv"}, **OPEN)
    stroke, seconds = simulate(**OPEN).result, column(folder, "time_s")
    assert result["averaged_s"] == pytest.approx([10, 18])
    assert (seconds[0], seconds[-1]) == pytest.approx((7, 18), abs=0.01)
    assert "from 10 s to 18 s" in summary
    for name in ("power_w", "thrust_n"):
        assert column(folder, name)[seconds > 16].mean() == pytest.approx(stroke[name], rel=0.01)
        assert column(folder, name)[seconds > 10].mean() == pytest.approx(result[name], rel=0.002)


def test_edited_path_is_simulated_again_and_needs_a_stream():
    lifts = []
    for angle in (4, -4):
        Path("path.csv").write_text(f"time_s,heave_m,pitch_deg\n0,0,{angle}\n2,0,{angle}\n")
        lifts.append(simulate(motion={"path": "path.csv"}, **OPEN).result["lift_n"])
    assert lifts[0] == pytest.approx(-lifts[1], rel=0.01)
    assert lifts[0] > 1
    with pytest.raises(InputError, match=r"case\.flow_speed"):
        simulate(motion={"path": "path.csv"})


def test_fields_are_where_the_foil_is_and_carry_its_loads():
    problem = Problem(Foil(0.3, 0, 12, 4, 2), Motion(2, 0.2, 10, 90), Case(1.5, 1000, 1e-6, None))
    settings = BuiltinSettings("builtin", "spalart_allmaras", 0.5, 0.01, 0.002, 150)
    result, history, fields = solve(problem, settings, frames=7)
    assert result == solve(problem, settings).summary
    assert np.diff(fields.time_s) == pytest.approx(0.5 / 7, rel=0.05)
    assert fields.time_s[-1] == history.time_s[-1]
    for time, (x, y), (u, v), pressure, vorticity in zip(*fields, strict=True):
        assert y[0, x[0].argmin()] == pytest.approx(0.06 * np.sin(4 * np.pi * time), abs=0.003)
        lift = (pressure[0] * np.diff(x[0])).sum()
        assert lift == pytest.approx(
            np.interp(time, history.time_s, history.lift_n), abs=0.02 * result["peak_lift_n"]
        )
        assert u[-1] == pytest.approx(1.5, rel=0.01)
        # Stokes: the vorticity between two rings is the difference of their circulations.
        node, speed = x + 1j * y, (u + 1j * v)[1:] / 2 + (u + 1j * v)[:-1] / 2
        circulation = (speed.conj() * np.diff(node[1:-1])).real.sum(axis=1)
        area = ((node[1:, :-1] - node[:-1, 1:]).conj() * (node[1:, 1:] - node[:-1, :-1])).imag / 2
        between = (vorticity * area)[9:26].sum()
        assert between == pytest.approx(circulation[25] - circulation[8], rel=0.05, abs=0.002)


def test_simulate_writes_a_series_for_paraview_and_an_animation():
    folder = simulate(**OPEN | {"frames": 5}, out="run").folder
    series = ElementTree.parse(folder / "fields/flow.pvd").findall(".//DataSet")
    assert float(series[-1].get("timestep")) == column(folder, "time_s")[-1]
    for frame in series:
        head = (folder / "fields" / frame.get("file")).read_bytes()[:2000]
        assert all(name in head for name in (b"velocity_m_s", b"pressure_pa", b"vorticity_1_s"))
    with Image.open(folder / "wake.gif") as animation:
        assert animation.n_frames == len(series) == 5
    simulate(**OPEN | {"frames": 5}, out="run")  # the same bytes from the cache, or it is refused
