"""Tables as CSV at full precision, or as text."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_csv(columns: Mapping[str, Iterable[Any]]) -> bytes:
    """None becomes an empty cell."""
    text = io.StringIO()
    rows = [columns.keys(), *zip(*columns.values(), strict=True)]
    csv.writer(text, lineterminator="\n").writerows(map(_kept_as_text, row) for row in rows)
    return text.getvalue().encode()


def rows_as_csv(rows: list[dict[str, Any]]) -> bytes:
    """A row may lack some columns."""
    names = dict.fromkeys(name for row in (max(rows, key=len), *rows) for name in row)
    return as_csv({name: [row.get(name) for row in rows] for name in names})


def aligned(rows: list[list[str]]) -> list[str]:
    """Lines for the screen."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths, strict=True)) for row in rows]


def _kept_as_text(cell: Any) -> Any:
    """A spreadsheet would run a name such as =A1 as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
