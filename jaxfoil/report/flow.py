"""The report of a simulated foil, and the exhibits that `verify` shares with it."""

from collections.abc import Mapping

from jaxfoil.report.page import Exhibit, Picture
from jaxfoil.report.panel import COLOURS, Panel
from jaxfoil.solvers.outcome import History

LOADS = {
    "thrust_n": "Thrust (N)",
    "lift_n": "Lift (N)",
    "moment_nm": "Moment about the pivot (N m)",
    "power_w": "Power (W)",
}


def loads(histories: Mapping[str, History]) -> Exhibit:
    """Runs settle at different times, so several are shown from their own starts."""
    several, panels = len(histories) > 1, []
    for name, label in LOADS.items() if histories else ():
        panel = Panel("Time in the averaged cycles (s)" if several else "Time (s)", label)
        for (title, history), colour in zip(histories.items(), COLOURS, strict=False):
            time = history.time_s - several * (2 * history.time_s[0] - history.time_s[1])
            panel.axes.plot(time, getattr(history, name), color=colour, label=title)
        panels.append(panel)
    if several:
        panels[0].legend()
    return Exhibit("loads", "The loads on the foil, for a metre of span.", panels)


def wake(name: str, title: str, animation: bytes) -> Exhibit:
    caption = f"{title}: vorticity through the last cycle. The grid coarsens away from the foil."
    return Exhibit(name, caption, [Picture("gif", animation)])
