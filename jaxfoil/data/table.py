"""A table of simulated or measured designs, read from CSV."""

import csv
import io
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from jaxfoil.limits import InputError

BUNDLED = Path(__file__).parent / "paper" / "data.csv"
PAPER_INPUTS = ("pivot", "thickness", "camber_position", "camber")
FEWEST_DESIGNS = 10
MOST_BYTES = 200_000_000
MISSING = ("", "na", "n/a", "#n/a")
HEADER_SEARCH = 50  # lines


@dataclass(frozen=True)
class DataSettings:
    path: str | None
    inputs: tuple[str, ...]
    minimize: tuple[str, ...]
    maximize: tuple[str, ...]

    def __post_init__(self) -> None:
        if not self.inputs or not self.objectives:
            raise InputError("data.inputs needs a column, and so does data.minimize or .maximize.")
        known = (*PAPER_INPUTS, "power_w", "efficiency")
        for key in ("inputs", "minimize", "maximize"):  # Power_W is the paper's column too
            names = (_plain(n) if _plain(n) in known else n for n in getattr(self, key))
            object.__setattr__(self, key, tuple(names))
        name, uses = Counter(map(_plain, self.inputs + self.objectives)).most_common(1)[0]
        if uses > 1:
            raise InputError(f"data.inputs, data.minimize and data.maximize name {name} twice.")

    @property
    def objectives(self) -> tuple[str, ...]:
        return self.minimize + self.maximize

    @property
    def is_paper_problem(self) -> bool:
        objectives = (self.minimize, self.maximize) == (("power_w",), ("efficiency",))
        return objectives and set(self.inputs) == set(PAPER_INPUTS)


class Table(NamedTuple):
    inputs: dict[str, Float[np.ndarray, " rows"]]
    outputs: dict[str, Float[np.ndarray, " rows"]]  # the objectives, then thrust if it is there
    left_out: dict[int, str]  # line of the file: reason

    @property
    def designs(self) -> Float[np.ndarray, "rows inputs"]:
        return np.column_stack(list(self.inputs.values()))


def read_table(settings: DataSettings) -> Table:
    path = Path(settings.path).expanduser() if settings.path else BUNDLED
    try:
        return _parse(_text(path), settings)
    except (InputError, csv.Error) as error:
        raise InputError(f"data.path={path}: {error}") from None


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"the file is larger than the limit of {MOST_BYTES // 10**6} MB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text. Save the table as CSV UTF-8.") from None


def _parse(text: str, settings: DataSettings) -> Table:
    needed = settings.inputs + settings.objectives
    header_line, delimiter, header = _find_header(text, needed)
    # The paper's objectives say nothing of thrust, so it is always shown beside them.
    shown = ("thrust_n",) if settings.is_paper_problem and "thrust_n" in header else ()
    for name in (*needed, *shown):
        if header.count(_plain(name)) > 1:
            raise InputError(f"line {header_line} has the column {name} twice.")

    rows, left_out = [], {}
    reader = csv.reader(io.StringIO(text), delimiter=delimiter)
    for cells in reader:
        line = reader.line_num
        if line <= header_line or not "".join(cells).strip():
            continue
        if "".join(cells[len(header) :]).strip():
            raise InputError(
                f"line {line} has {len(cells)} cells under a header of {len(header)}. "
                "Decimal commas need semicolons or tabs between the columns."
            )
        named = dict(zip(header, map(str.strip, cells), strict=False))
        if (status := named.get("status") or "ok").lower() != "ok":
            left_out[line] = f"its status is {status}"
            continue
        row = {name: _number(named.get(_plain(name), ""), name, line) for name in (*needed, *shown)}
        if absent := [name for name in needed if not math.isfinite(row[name])]:
            left_out[line] = f"it has no {absent[0]}"
        elif settings.is_paper_problem and (fault := _paper_fault(row, line)):
            left_out[line] = fault
        else:
            rows.append(row)

    if (count := len({tuple(row[n] for n in settings.inputs) for row in rows})) < FEWEST_DESIGNS:
        first = [f" Line {line} is left out: {reason}." for line, reason in left_out.items()][:1]
        raise InputError(f"{count} usable designs; {FEWEST_DESIGNS} are needed.{''.join(first)}")
    columns = {name: np.array([row[name] for row in rows]) for name in (*needed, *shown)}
    if settings.is_paper_problem:  # without camber, every position is the same section
        columns["camber_position"][columns["camber"] == 0] = 0
    inputs = {name: columns.pop(name) for name in settings.inputs}
    return Table(inputs, {n: c for n, c in columns.items() if np.isfinite(c).all()}, left_out)


def _find_header(text: str, needed: tuple[str, ...]) -> tuple[int, str, list[str]]:
    """The line and the separator that give the most of the needed names."""
    candidates = [
        (number, delimiter, list(map(_plain, next(csv.reader([line], delimiter=delimiter), []))))
        for number, line in enumerate(text.split("\n", HEADER_SEARCH)[:HEADER_SEARCH], 1)
        for delimiter in ",;\t"
    ]
    best = max(candidates, key=lambda found: sum(_plain(name) in found[2] for name in needed))
    if missing := [name for name in needed if _plain(name) not in best[2]]:
        raise InputError(
            f"no column {', '.join(missing)}. Line {best[0]} has: {', '.join(best[2])[:300]}. Name "
            "your columns in data.inputs, data.minimize and data.maximize ([] for none)."
        )
    return best


def _plain(name: str) -> str:
    return name.strip().casefold()


def _number(cell: str, name: str, line: int) -> float:
    whole, _, decimals = cell.partition(",")
    if len(decimals) == 3 and decimals.isdigit() and 0 < len(whole.lstrip("+-0")) <= 3:
        raise InputError(
            f"line {line}: {name} is '{cell}', and that comma could mark decimals or thousands. "
            "Save the table with decimal points."
        )
    try:
        return math.nan if cell.casefold() in MISSING else float(cell.replace(",", "."))
    except ValueError:
        raise InputError(f"line {line}: {name} is '{cell}', which is not a number.") from None


def _paper_fault(row: dict[str, float], line: int) -> str | None:
    """Why the paper's reward cannot rank this row."""
    if row["power_w"] <= 0:
        return "its power is not positive, so the foil does not propel"
    if row["efficiency"] > 1:
        raise InputError(
            f"line {line}: efficiency is {row['efficiency']:g}, but must be a fraction, 1 at most "
            "(0.38 for 38 %)."
        )
    if row["camber"] and not row["camber_position"]:
        return "camber at position 0 is no NACA section"
    return None
