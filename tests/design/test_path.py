from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxfoil.data.path import motion_of
from jaxfoil.design.case import Case, Channel, Problem
from jaxfoil.design.foil import Foil
from jaxfoil.design.motion import Motion, MotionSettings
from jaxfoil.design.path import MotionPath
from jaxfoil.limits import InputError

HEADER = "time_s,heave_m,pitch_deg\n"


def read(text, chord=0.5):
    Path("path.csv").write_text(text)
    return motion_of(MotionSettings(1, 0, 0, 0, path="path.csv"), chord)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "2,0,0\n2.5,0.25,90\n4,0.5,0\n",
        "My stroke\n\nPitch_Deg; Time_s; Heave_m; note\n0;2;0;\n\n90;2,5;0,25;up\n0;4;0,5;\n",
        "Time (s);Heave [m];Pitch deg\n2,000;\N{MINUS SIGN}0;0\n2,500;0,250;90\n4,000;0,500;0\n",
        HEADER + "2,0,0\n2.5,0.25,90\n2.5,0.25,90\n4,0.5,0\n",
    ],
)
def test_table_is_read_in_chords_and_radians(text):
    path = read(text)
    assert (path.start_s, path.frequency) == (2, 0.5)
    np.testing.assert_allclose(
        path.pose(np.array([0.25, 1])), [[0.5, 1], [np.pi / 2, 0]], atol=1e-12
    )


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("time_s,heave_m\n0,0\n1,0\n", "no column pitch_deg"),
        (HEADER + "0,0,0\n", "two rows"),
        (HEADER + "0,0,0\n1,,0\n", "line 3 has no heave_m"),
        (HEADER + "0,0,0\n1,up,0\n", "line 3: heave_m is 'up'"),
        (HEADER + "1,0,0\n1,0.1,0\n", "line 3: time_s is 1, not after 1"),
    ],
)
def test_bad_table_is_named(text, named):
    with pytest.raises(InputError, match=f"motion.path=path.csv: .*{named}"):
        read(text)


@given(
    st.floats(0.1, 1e3), st.integers(1, 5), st.lists(st.floats(0.01, 1), min_size=3, max_size=20)
)
def test_foil_stays_still_through_a_rest_however_it_then_moves(rest, rows, heaves):
    time = np.concatenate([np.linspace(-rest, 0, rows + 1), 0.01 * np.arange(1, len(heaves) + 1)])
    path = MotionPath(time, np.concatenate([np.zeros(rows + 1), heaves]), 0 * time)
    assert path.onset == pytest.approx(rest * path.frequency)
    assert abs(path.pose(np.linspace(0, path.onset, 50))).max() < 1e-9


def test_coarse_table_of_a_sinusoid_keeps_its_peaks_and_its_acceleration():
    time = (np.arange(73) + 0.5) / 24  # two equal rows straddle each peak
    path = MotionPath(time, np.sin(2 * np.pi * time).round(9), 0 * time)
    cycles = np.linspace(0.1, 0.9, 801)
    exact = np.sin(2 * np.pi * (path.start_s + 3 * cycles))
    assert path.pose(cycles)[0] == pytest.approx(exact, abs=1e-4)
    acceleration = np.diff(path.pose(cycles)[0], 2) / 0.003**2
    assert acceleration / (2 * np.pi) ** 2 == pytest.approx(-exact[1:-1], abs=0.01)
    assert path.strokes == pytest.approx(3, rel=0.02)


def test_a_bank_is_hit_also_between_rows_and_by_a_turned_foil():
    foil, channel = Foil(1, 0, 2, 0, 0), Case(1, 1, 1e-3, Channel(2, 8))
    time = np.arange(4.0)
    Problem(foil, MotionPath(time, np.array([0, 0.8, 0.8, 0]), 0 * time), channel)
    for motion in (
        MotionPath(time, np.array([0, 0.95, 0.95, 0]), 0 * time),
        Motion(1, 0.6, 0, 0, mean_pitch=30),
    ):
        with pytest.raises(InputError, match="hit a bank"):
            Problem(foil, motion, channel)
