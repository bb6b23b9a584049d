"""The speed at which the foil pumps the channel, found between cycles. Units: chords and cycles."""

import math
from typing import NamedTuple

from jaxfoil.design.case import Problem
from jaxfoil.solvers.openfoam.scales import first_stream, force_unit, speed_unit
from jaxfoil.solvers.outcome import RunFailed


class Pumped(NamedTuple):
    """What one cycle showed."""

    stream: float  # at its end
    gain: float  # of the stream, since its start
    thrust: float  # mean
    inlet_pressure: float  # mean, above the outlet's


def next_stream(problem: Problem, losses: str, cycle: Pumped) -> float:
    """Half-way to the balance: thrust falls as speed rises, and would overshoot."""
    cycle = cycle._replace(thrust=max(cycle.thrust, 0))
    balance = _simulated_balance if losses == "simulated" else _estimated_balance
    stream = (cycle.stream + balance(problem, cycle)) / 2
    if stream < first_stream(problem) / 50:
        raise RunFailed("no_thrust")
    return stream


def _estimated_balance(problem: Problem, cycle: Pumped) -> float:
    unit = speed_unit(problem)
    return problem.case.pumped_speed(cycle.thrust * force_unit(problem), cycle.stream * unit) / unit


def _simulated_balance(problem: Problem, cycle: Pumped) -> float:
    """Where the inlet would have the total pressure of still water, which is the outlet's.

    An inlet held at that pressure aims at the same speed, but the channel's water is so heavy
    that it takes many more cycles.
    """
    channel, chord = problem.case.channel, problem.foil.chord
    assert channel is not None
    head = cycle.thrust * chord / channel.width
    excess = cycle.inlet_pressure + cycle.stream**2 / 2 - cycle.gain * channel.length / chord
    return cycle.stream * math.sqrt(head / max(head + excess, cycle.stream**2 / 4))
