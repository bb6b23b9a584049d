"""The speed at which the foil pumps the channel, found between cycles. Units: chords and cycles."""

import math
from typing import NamedTuple

from jaxfoil.design.case import Problem
from jaxfoil.solvers.schedule import balanced_stream


class Pumped(NamedTuple):
    """What one cycle showed."""

    stream: float  # at its end
    gain: float  # of the stream, since its start
    thrust: float  # mean
    inlet_pressure: float  # mean, above the outlet's


def balance(problem: Problem, losses: str, cycle: Pumped) -> float:
    if losses == "simulated":
        return _simulated_balance(problem, cycle)
    return balanced_stream(problem, cycle.stream, cycle.thrust)


def _simulated_balance(problem: Problem, cycle: Pumped) -> float:
    """Where the inlet would have the total pressure of still water, which is the outlet's.

    An inlet held at that pressure aims at the same speed, but the channel's water is so heavy
    that it takes many more cycles.
    """
    channel, chord = problem.case.channel, problem.foil.chord
    assert channel is not None
    head = max(cycle.thrust, 0) * chord / channel.width
    excess = cycle.inlet_pressure + cycle.stream**2 / 2 - cycle.gain * channel.length / chord
    return cycle.stream * math.sqrt(head / max(head + excess, cycle.stream**2 / 4))
