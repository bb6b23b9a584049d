"""Whole steps of the solver against exact solutions and conservation laws."""

import jax
import numpy as np
import pytest

from jaxfoil.design.foil import Foil
from jaxfoil.flow.conformal import fit_map
from jaxfoil.flow.frame import Drive, place
from jaxfoil.flow.grid import build_grid
from jaxfoil.flow.step import Constants, run_steps, start

RINGS, SPOKES, STEPS = 48, 96, 400
TIME = np.arange(1, STEPS + 1) / STEPS
ANGLE = 2 * np.pi * TIME


def ellipse(thickness):
    return lambda zeta: ((1 + thickness) * zeta + (1 - thickness) / zeta) / 4


def naca(thickness, camber=0):
    return fit_map(Foil(1, 0, thickness, 4, camber).outline())


def stroke(heave=0.0, pitch=0.0, stream=0.0, angle=ANGLE):
    """One cycle that starts from rest."""
    shape, rate, zero = 1 - np.cos(angle), 2 * np.pi * np.sin(angle), 0 * angle
    return Drive(heave * shape, pitch * shape, heave * rate, pitch * rate, stream + zero, zero)


def run(grid, drives, viscosity, half_width=1e3, reach=20.0, time_step=1 / STEPS):
    constants = Constants(*np.float32([time_step, viscosity, half_width, reach]))
    flow = start(grid, constants, Drive(*np.float32([0, 0, 0, 0, drives.stream[0], 0])))
    return run_steps(grid, constants, flow, drives, len(drives.heave), turbulent=False)


def inertia(load, amplitude):
    """The part of the load that opposes the stroke's acceleration, for a unit of it."""
    return -2 * np.mean(load * np.cos(ANGLE)) / (amplitude * 4 * np.pi**2)


def test_ellipse_has_its_added_mass_and_inertia():
    grid = build_grid(ellipse(0.2), 0, RINGS, SPOKES, 0.005, 20)
    heaving, pitching = (run(grid, s, 1e-6)[1] for s in (stroke(heave=1e-3), stroke(pitch=1e-3)))
    assert inertia(heaving.lift, 1e-3) == pytest.approx(np.pi * 0.5**2, rel=0.015)
    assert inertia(pitching.moment, 1e-3) == pytest.approx(np.pi / 8 * 0.24**2, rel=0.015)


def test_spinning_circle_feels_couettes_torque():
    grid = build_grid(ellipse(1), 0, RINGS, SPOKES, 0.01, 20)
    rate, viscosity, time_step = 0.05, 0.2, 0.05
    time = time_step * STEPS * TIME
    drives = stroke()._replace(pitch=rate * time, pitch_rate=rate + 0 * time)
    _, loads = run(grid, drives, viscosity, time_step=time_step)
    assert loads.moment[-1] == pytest.approx(-4 * np.pi * viscosity * rate * 0.5**2, rel=0.02)


def test_mirrored_foil_and_stroke_give_mirrored_loads():
    loads = {}
    for side in (1, -1):
        grid = build_grid(naca(12, 4 * side), 0.3, RINGS, SPOKES, 0.01, 20)
        loads[side] = np.array(run(grid, stroke(0.2 * side, 0.1 * side, 2), 2e-3)[1])[:, 10:]
    np.testing.assert_allclose(loads[1], loads[-1] * [[1], [-1], [-1]], atol=0.01)
    assert np.ptp(loads[1][1]) > 5


def test_thin_heaving_foil_has_smooth_lift():
    grid = build_grid(naca(6), 0.3, RINGS, SPOKES, 0.01, 20)
    lift = run(grid, stroke(heave=0.1, stream=3), 3e-3)[1].lift
    energy = abs(np.fft.rfft(lift * np.hanning(STEPS))) ** 2
    assert energy[12:].sum() < 1e-5 * energy.sum()


def momentum_gap(refine):
    """Wall force against the momentum balance of the water within a chord of the foil."""
    grid = build_grid(naca(12, 2), 0.3, RINGS * refine, SPOKES * refine, 0.01 / refine, 20)
    drives, viscosity, step = stroke(0.2, 0.15, 2, ANGLE / refine), 4e-3, 130 * refine
    time_step = 1 / STEPS / refine
    first_steps = [jax.tree.map(lambda x, n=n: x[:n], drives) for n in (step - 1, step)]
    (earlier, _), (flow, loads) = (
        run(grid, part, viscosity, time_step=time_step) for part in first_steps
    )
    frame = place(grid, jax.tree.map(lambda x: x[step - 1], drives))
    ring = int(np.argmax(grid.wall_distance.min(axis=1) > 0.5))

    def on_ring(values):
        return (values[..., ring - 1, :] + values[..., ring, :]) / 2

    velocity = flow.now.velocity
    change = 1.5 * velocity - 2 * earlier.now.velocity + 0.5 * earlier.before.velocity
    stored = (change / time_step * grid.volume)[:, :ring].sum(axis=(1, 2))
    leaving = (
        flow.flux.outward[ring] * on_ring(velocity)
        + on_ring(flow.pressure) * on_ring(frame.outward)
        - viscosity * grid.laplacian.outward[ring] * (velocity[:, ring] - velocity[:, ring - 1])
    ).sum(axis=1)
    wall = np.array([-loads.thrust[-1], loads.lift[-1]])
    return np.linalg.norm(wall + stored + leaving) / np.linalg.norm(wall)


def test_wall_force_balances_the_momentum_around_it():
    coarse, fine = momentum_gap(1), momentum_gap(2)
    assert coarse < 0.02
    assert fine < coarse / 2


def test_channel_holds_its_flow_rate():
    grid = build_grid(naca(12), 0.3, RINGS, SPOKES, 0.01, 20)
    drives = stroke(heave=0.3, pitch=0.2, stream=1.5)

    def extra_flow_rate(half_width):
        """The disturbance's stream function jumps by it from one bank to the other."""
        flow, _ = run(grid, drives, 1e-3, half_width)
        frame = place(grid, jax.tree.map(lambda x: x[-1], drives))
        disturbance = flow.flux.around - frame.stream_flux().around
        stream_function = np.cumsum(disturbance[::-1], axis=0)[::-1]
        x, y = frame.arm
        beside = (abs(x) < 1) & (abs(y) > 2.2) & (abs(y) < 2.8)
        return stream_function[beside & (y > 0)].mean() - stream_function[beside & (y < 0)].mean()

    assert abs(extra_flow_rate(half_width=1.5)) < 0.001 * 1.5 * 3
    assert abs(extra_flow_rate(half_width=1e3)) > 0.005 * 1.5 * 3
