"""The solver beside published values, by default and refined (about 10 minutes of CPU time).

uv run python -m experiments.validation
"""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from experiments.cases import ANDERSON, LAMINAR, Published
from experiments.recording import record

FIGURE = Path(__file__).parents[1] / "docs" / "anderson.svg"


def compared(name: str, case: Published) -> dict[str, Any]:
    found = {
        "published": case.values,
        "default": case.simulate(),
        "refined": case.simulate(refine=2),
    }
    for key, value in case.values.items():
        ours = (found[grid][key] for grid in ("default", "refined"))
        cells = (f"{x:.4g} ({100 * (x / value - 1):+.1f} %)" for x in ours)
        print(name, key, f"{value:g}", *cells, sep=" | ", flush=True)
    return found


def plot(propulsion: dict[float, dict[str, Any]]) -> None:
    figure = Figure(figsize=(9, 2.8), layout="constrained")
    titles = {
        "thrust": "Thrust coefficient",
        "power": "Power coefficient",
        "efficiency": "Efficiency",
    }
    for axes, (key, title) in zip(figure.subplots(1, 3), titles.items(), strict=True):
        for source, label, style in ("published", "Experiment", "ks"), ("default", "jaxfoil", "o-"):
            values = [case[source][key] for case in propulsion.values()]
            axes.plot(list(propulsion), values, style, label=label)
        axes.set(xlabel="Strouhal number", ylabel=title, ylim=(0, 1.2))
    figure.axes[0].legend()
    figure.savefig(FIGURE, metadata={"Date": None})


def main() -> None:
    laminar = {name: compared(name, case) for name, case in LAMINAR.items()}
    propulsion = {st: compared(f"Anderson {st}", case) for st, case in ANDERSON.items()}
    plot(propulsion)
    record("validation", {"laminar": laminar, "anderson": propulsion})


if __name__ == "__main__":
    main()
