"""The designs that `sample` simulates."""

import math
from dataclasses import dataclass

from jaxfoil.design.space import Space, Variable, is_naca_section
from jaxfoil.limits import InputError

MOST_DESIGNS = 1_000_000

Values = tuple[float, ...] | str  # a list, or 'low:high:step'


@dataclass(frozen=True)
class SpaceSettings:
    pivot: Values
    thickness: Values
    camber_position: Values
    camber: Values

    def designs(self) -> list[dict[str, float]]:
        variables = {name: _variable(name, values) for name, values in vars(self).items()}
        # A symmetric section stands at position 0, whichever positions were asked for.
        positions = (0.0, *variables["camber_position"].levels)
        variables["camber_position"] = _variable("camber_position", positions)
        space = Space(tuple(variables.values()), is_naca_section)
        if space.combinations > MOST_DESIGNS:
            raise _too_large("space")
        lattice = space.lattice()
        if not len(lattice.values):
            raise InputError(
                "space holds no design. Each variable needs a value, and a camber needs a "
                "space.camber_position above 0."
            )
        return [lattice.design(row) for row in range(len(lattice.values))]


def _variable(name: str, values: Values) -> Variable:
    if isinstance(values, tuple):
        return Variable(name, tuple(sorted(set(values))), listed=True)
    try:
        low, high, step = map(float, values.split(":"))
        if not (low <= high and 0 < step < math.inf):
            raise ValueError
    except ValueError:
        raise InputError(
            f"space.{name}={values}: must be a list such as [0,10], or low:high:step."
        ) from None
    if not (high - low) / step <= MOST_DESIGNS:
        raise _too_large(f"space.{name}")
    return Variable.stepped(name, low, high, step)


def _too_large(key: str) -> InputError:
    return InputError(f"{key} has more than the {MOST_DESIGNS:,} designs that can be sampled.")
