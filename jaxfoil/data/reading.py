"""Named columns of a CSV file, as people save it."""

import csv
import io
import math
import re
from collections.abc import Iterator
from pathlib import Path

from jaxfoil.limits import InputError

MOST_BYTES = 200_000_000
MISSING = ("", "na", "n/a", "#n/a")
TYPED = str.maketrans(",\N{MINUS SIGN}", ".-")
HEADER_SEARCH = 50  # lines
# A cell such as 0,125 or 1,5, in which the comma cannot mark thousands.
DECIMAL_COMMA = re.compile(r"(?m)(^|[;\t])[ +-]*(0,\d+|\d+,(\d{1,2}|\d{4,})) *($|[;\t])")

type Rows = Iterator[tuple[int, dict[str, str]]]


def read_rows(
    path: Path, needed: tuple[str, ...], optional: tuple[str, ...] = (), advice: str = ""
) -> Rows:
    """Each row's line, and its cells by `plain` name. `advice` follows a missing column's error."""
    text = _text(path)
    header_line, delimiter, header = _find_header(text, needed, advice)
    for name in (*needed, *optional):
        if header.count(plain(name)) > 1:
            raise InputError(f"line {header_line} has the column {name} twice.")

    if delimiter != "," and DECIMAL_COMMA.search(text):  # that settles a cell such as 1,625
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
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
        yield line, dict(zip(header, map(str.strip, cells), strict=False))


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"the file is larger than the limit of {MOST_BYTES // 10**6} MB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text. Save the table as CSV UTF-8.") from None


def _find_header(text: str, needed: tuple[str, ...], advice: str) -> tuple[int, str, list[str]]:
    """The line and the separator that give the most of the needed names."""
    candidates = [
        (number, delimiter, list(map(plain, next(csv.reader([line], delimiter=delimiter), []))))
        for number, line in enumerate(text.split("\n", HEADER_SEARCH)[:HEADER_SEARCH], 1)
        for delimiter in ",;\t"
    ]
    best = max(candidates, key=lambda found: sum(plain(name) in found[2] for name in needed))
    if missing := [name for name in needed if plain(name) not in best[2]]:
        found = ", ".join(best[2])[:300]
        raise InputError(f"no column {', '.join(missing)}. Line {best[0]} has: {found}.{advice}")
    return best


def plain(name: str) -> str:
    """Time (s) is time_s."""
    return re.sub(r"[\s()\[\]]+", " ", name).strip().replace(" ", "_").casefold()


def number(cell: str, name: str, line: int) -> float:
    whole, _, decimals = cell.partition(",")
    if len(decimals) == 3 and decimals.isdigit() and 0 < len(whole.lstrip("+-0")) <= 3:
        raise InputError(
            f"line {line}: {name} is '{cell}', and that comma could mark decimals or thousands. "
            "Save the table with decimal points."
        )
    try:
        return math.nan if cell.casefold() in MISSING else float(cell.translate(TYPED))
    except ValueError:
        raise InputError(f"line {line}: {name} is '{cell}', which is not a number.") from None
