import numpy as np
import pytest

from jaxfoil.design.case import Case, Channel, Problem
from jaxfoil.design.foil import Foil
from jaxfoil.design.motion import Motion
from jaxfoil.design.sampling import SpaceSettings
from jaxfoil.limits import InputError

CHANNEL = Case(None, 998.2, 1.004e-6, Channel(0.9, 8))


def test_section_has_the_thickness_and_camber_of_its_digits():
    outline = Foil(1, 25, 12, 4, 2).outline(1000)
    upper, lower = outline[1000::-1], outline[1000:]
    thickness, mean_line = abs(upper - lower), (upper + lower) / 2
    assert thickness.max() == pytest.approx(0.12, rel=1e-3)
    assert mean_line[thickness.argmax()].real == pytest.approx(0.3, abs=0.005)
    assert mean_line[mean_line.imag.argmax()] == pytest.approx(0.4 + 0.02j, abs=1e-3)
    assert outline[0] == pytest.approx(outline[-1])


def test_nose_is_up_while_the_foil_rises():
    heave, pitch = Motion(1, 0.5, 30, 90).pose(np.array([0, 0.01]))
    assert heave[1] > heave[0]
    assert pitch[0] == pytest.approx(np.radians(30))


@pytest.mark.parametrize(("frequency", "pitch", "swept"), [(0.14, 76.33, 2.56), (0.18, 60, 2.40)])
def test_swept_height_is_kinsey_and_dumas(frequency, pitch, swept):
    motion, water = Motion(frequency, 1, pitch, 90), Case(1, 1, 1, None)
    heights = Problem(Foil(1, 100 / 3, 15, 0, 0), motion, water).swept_heights()
    assert np.ptp(heights) == pytest.approx(swept, abs=0.005)


def test_foil_that_would_hit_a_bank_is_refused():
    with pytest.raises(InputError, match="hit a bank"):
        Problem(Foil(0.3, 0, 12, 0, 0), Motion(1, 1.45, 30, 90), CHANNEL)


def test_pumped_speed_balances_entry_loss_and_bank_friction():
    # At 0.5 m/s the banks' Reynolds number is 4e6, where a turbulent plate's Cf is 0.0035.
    losses = 998.2 * 0.5**2 / 2 * (0.9 + 2 * 8 * 0.0035)
    assert CHANNEL.pumped_speed(losses, 0.5) == pytest.approx(0.5, rel=1e-3)


def test_sampled_space_holds_only_naca_sections():
    designs = SpaceSettings("0:50:2", (6, 9, 12, 15, 18, 24), (0, 4), (0, 1, 2, 4)).designs()
    sections = {(design["camber"], design["camber_position"]) for design in designs}
    assert (len(designs), sections) == (624, {(0, 0), (1, 4), (2, 4), (4, 4)})


@pytest.mark.parametrize("pivot", ["5:0:1", "0:5:0", "0:5", "a:b:c", "0:inf:1", "0:50:1e-9", ()])
def test_impossible_range_is_refused(pivot):
    with pytest.raises(InputError, match="space"):
        SpaceSettings(pivot, (12,), (0,), (0,)).designs()


def test_symmetric_section_is_sampled_whatever_the_positions():
    designs = SpaceSettings((30,), (12,), (4,), (0, 2)).designs()
    assert [(d["camber_position"], d["camber"]) for d in designs] == [(0, 0), (4, 2)]
