"""How the paper's columns are shown. The units of other tables are unknown."""

from typing import NamedTuple


class Shown(NamedTuple):
    title: str
    unit: str = ""
    factor: float = 1

    @property
    def label(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title


KNOWN = {
    "pivot": Shown("Pivot", "% of chord"),
    "thickness": Shown("Thickness", "% of chord"),
    "camber_position": Shown("Camber position", "tenths of chord"),
    "camber": Shown("Camber", "% of chord"),
    "power_w": Shown("Power", "W"),
    "thrust_n": Shown("Thrust", "N"),
    "efficiency": Shown("Efficiency", "%", 100),
}


def shown(name: str, known: bool = True) -> Shown:
    return KNOWN[name] if known else Shown(name)


def amount(name: str, value: float, known: bool = True, digits: int = 4) -> str:
    _, unit, factor = shown(name, known)
    return f"{f'{factor * value:#.{digits}g}'.rstrip('.')} {unit}".rstrip()
