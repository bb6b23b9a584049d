"""Tables as CSV, at full precision."""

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


def _kept_as_text(cell: Any) -> Any:
    """A spreadsheet would run a name such as =A1 as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
