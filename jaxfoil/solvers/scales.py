"""A problem in chords and cycles, and its loads back in SI units."""

import math

import numpy as np

from jaxfoil.design.case import Problem
from jaxfoil.solvers.outcome import History


def speed_unit(problem: Problem) -> float:
    return problem.foil.chord * problem.motion.frequency


def force_unit(problem: Problem) -> float:
    return problem.case.density * problem.foil.chord * speed_unit(problem) ** 2


def viscosity(problem: Problem) -> float:
    return problem.case.viscosity / (problem.foil.chord * speed_unit(problem))


def first_stream(problem: Problem) -> float:
    """Where the foil pumps the stream, a first guess."""
    if problem.case.flow_speed is None:
        return 0.45 * problem.motion.typical_speed
    return problem.case.flow_speed / speed_unit(problem)


def typical_speed(problem: Problem) -> float:
    """Of the water past the foil."""
    return math.hypot(first_stream(problem), problem.motion.typical_speed)


def in_si_units(
    problem: Problem, time: np.ndarray, stream: np.ndarray, loads: np.ndarray
) -> History:
    motion, unit = problem.motion, speed_unit(problem)
    thrust, lift, moment = force_unit(problem) * loads
    heave_rate, pitch_rate = motion.rate_from_start(time, time[1] - time[0])
    power = -unit * (lift * heave_rate + moment * pitch_rate)
    seconds = motion.start_s + time / motion.frequency
    return History(seconds, thrust, lift, problem.foil.chord * moment, power, unit * stream)
