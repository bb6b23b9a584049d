"""One small plot. A page sets panels side by side where it has the width."""

import io
import warnings
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from html import escape
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, RED, PINK, SKY = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#56b4e9",
)
GREY = "#b4b9bf"
COLOURS = (BLUE, ORANGE, GREEN, RED, PINK, SKY, "#000000", GREY)
MOST_DOTS = 2000
POINTS_AN_INCH = 72
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 5),
    "legend.fontsize": 8,
    "legend.framealpha": 0.7,
    "lines.linewidth": 1.3,
    "text.parse_math": False,  # a column's name may hold dollar signs
    "svg.fonttype": "none",
    "svg.hashsalt": "jaxfoil",
    "pdf.fonttype": 42,
}
UNDATED = {
    "svg": dict.fromkeys(("Date", "Creator", "Type", "Format")),
    "pdf": {"CreationDate": None},
}


@contextmanager
def drawing() -> Generator[None]:
    """Our style alone, whatever the user's matplotlibrc or notebook has set."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        warnings.filterwarnings("ignore", "Glyph")  # the browser has more fonts
        yield


class Panel:
    def __init__(self, x: str, y: str, title: str = "", *, large: bool = False) -> None:
        width, height = (5.2, 3.9) if large else (3.6, 2.8)
        self.figure, self.large = Figure((width, height)), large
        # Fixed margins, in inches: a layout engine would double the time.
        left, bottom, right, top = 0.8, 0.5, 0.15, 0.28
        box = left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + top) / height
        self.axes = self.figure.add_axes(box, xlabel=x, ylabel=y, title=title)
        self.axes.locator_params(nbins=5)
        self._tips: list[tuple[float, float, str]] = []

    def dots(self, x: np.ndarray, y: np.ndarray, **style: Any) -> None:
        """Of a large table, an even selection."""
        every = -(-len(x) // MOST_DOTS) or 1
        style.setdefault("markersize", 3)
        self.axes.plot(x[::every], y[::every], "o", markeredgewidth=0, **style)

    def logarithmic(self) -> None:
        self.axes.set_yscale("log")
        low, high = self.axes.get_ylim()
        self.axes.yaxis.set_major_locator(LogLocator(subs=(1, 3) if high < 1000 * low else (1,)))
        self.axes.yaxis.set_major_formatter("{x:g}")
        self.axes.yaxis.set_minor_formatter("")

    def legend(self) -> None:
        self.axes.legend()

    def tips(self, x: np.ndarray, y: np.ndarray, texts: Sequence[str]) -> None:
        """What the page shows when the pointer is over these points."""
        self._tips += zip(x, y, texts, strict=True)

    def saved(self, kind: str) -> bytes:
        file = io.BytesIO()
        self.figure.savefig(file, format=kind, metadata=UNDATED[kind])
        return file.getvalue()

    def inline(self) -> str:
        svg = self.saved("svg").decode()
        scale, height = POINTS_AN_INCH / self.figure.dpi, self.figure.bbox.height
        spots = ((self.axes.transData.transform((x, y)), text) for x, y, text in self._tips)
        circles = "".join(
            f'<circle cx="{scale * x:.1f}" cy="{scale * (height - y):.1f}" r="4" '
            f'data-tip="{escape(text)}"/>'
            for (x, y), text in spots
        )
        return svg[svg.index("<svg") :].replace("</svg>", f"{circles}</svg>")
