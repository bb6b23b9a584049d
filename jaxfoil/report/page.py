"""A report as one file that opens offline: the answer, and then the evidence."""

import base64
from collections.abc import Callable, Iterable, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import NamedTuple

from jaxfoil.report.panel import Panel, drawing
from jaxfoil.report.settings import PAGE, ReportSettings


class Picture(NamedTuple):
    kind: str  # gif or png
    content: bytes


class Exhibit(NamedTuple):
    name: str  # of its files
    caption: str
    parts: Sequence[Panel | Picture]


class Report(NamedTuple):
    answer: str
    warnings: Sequence[str]
    table: Sequence[Sequence[str]]  # the header first
    notes: Sequence[str]
    exhibits: Iterable[Exhibit]


def as_files(make: Callable[[], Report], settings: ReportSettings) -> dict[str, bytes]:
    with drawing():
        report = make()
        exhibits = [exhibit for exhibit in report.exhibits if exhibit.parts]
        files = {PAGE: _page(report, exhibits).encode()} if settings.page else {}
        if kind := settings.figures:
            for name, _, parts in exhibits:
                for number, part in enumerate(parts, 1):
                    if isinstance(part, Panel):
                        files[f"figures/{name}_{number}.{kind}"] = part.saved(kind)
    return files


def _page(report: Report, exhibits: list[Exhibit]) -> str:
    header, *rows = report.table
    body = [
        *(f'<p class="warning">{escape(text)}</p>' for text in report.warnings),
        '<div class="scrolls"><table>',
        _row("th", header),
        *(_row("td", row + [""] * (len(header) - len(row))) for row in map(list, rows)),
        "</table></div>",
        *(f"<p>{escape(text)}</p>" for text in report.notes),
        *map(_figure, exhibits),
    ]
    template = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return template.substitute(answer=escape(report.answer), body="\n".join(body))


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"


def _figure(exhibit: Exhibit) -> str:
    def shown(part: Panel | Picture) -> str:
        if isinstance(part, Panel):
            return f'<div class="{"large" if part.large else "small"}">{part.inline()}</div>'
        source = f"data:image/{part.kind};base64,{base64.b64encode(part.content).decode()}"
        return f'<div class="large"><img alt="{escape(exhibit.caption)}" src="{source}"></div>'

    parts = "".join(map(shown, exhibit.parts))
    caption = f"<figcaption>{escape(exhibit.caption)}</figcaption>"
    return f'<figure id="{exhibit.name}"><div class="parts">{parts}</div>{caption}</figure>'
