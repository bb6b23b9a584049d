"""A finished run as result.json and the files beside it."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from jaxfoil.data.writing import as_csv
from jaxfoil.storage import pack
from jaxfoil.study.goal import Goal
from jaxfoil.study.landscape import Landscape

if TYPE_CHECKING:
    from jaxfoil.search.run import SearchResult

FILES = (
    "data.csv",
    "validation.csv",
    "front.csv",
    "inside_thresholds.csv",
    "surrogate.safetensors",
    "agent.safetensors",
)


def as_result(landscape: Landscape, goal: Goal, found: SearchResult) -> dict[str, Any]:
    def describe(row: int) -> dict[str, Any]:
        return {
            "design": landscape.lattice.design(row),
            "predicted": {name: float(v[row]) for name, v in landscape.on_lattice.items()},
            "reward": float(goal.rewards[row]),
        }

    table, thresholds = landscape.table, None
    if goal.thresholds and goal.inside is not None:
        thresholds = {**goal.thresholds._asdict(), "designs_inside": int(goal.inside.sum())}
    return {
        "status": str(found.status),
        "best": None if found.pick is None else describe(found.pick),
        "exact": describe(found.exact),
        "knee": describe(goal.knee),
        "question": goal.question and str(goal.question),
        "agent": {
            "success_rate": found.success_rate,
            "env_steps": found.env_steps,
            "updates": found.updates,
            "tolerance": goal.tolerance,
            "settled": found.settled,
            "device": found.device,
            "curve": [asdict(point) for point in found.curve],
        },
        "surrogate": landscape.scores(),
        "thresholds": thresholds,
        "space": {
            "designs": len(goal.rewards),
            "levels": {v.name: len(v.levels) for v in landscape.lattice.variables},
            "designs_on_front": int(goal.front.sum()),
            "attainable": {n: [v.min(), v.max()] for n, v in landscape.on_lattice.items()},
        },
        "data": {
            "origin": table.origin,
            "rows": len(landscape.held_out),
            "validation_rows": int(landscape.held_out.sum()),
            "left_out": [{"line": line, "reason": why} for line, why in table.left_out.items()],
        },
    }


def as_files(landscape: Landscape, goal: Goal, found: SearchResult) -> dict[str, bytes]:
    table, lattice = landscape.table, landscape.lattice
    rows = table.inputs | table.outputs
    predicted = {f"predicted_{name}": values for name, values in landscape.on_table.items()}
    designs = dict(zip(table.inputs, lattice.values.T, strict=True)) | landscape.on_lattice
    # A user's column of that name keeps it.
    designs["search_reward" if "reward" in designs else "reward"] = goal.rewards
    order = np.argsort(next(iter(landscape.on_lattice.values())), kind="stable")

    def selection(columns: dict[str, np.ndarray], chosen: np.ndarray) -> bytes:
        return as_csv({name: column[chosen] for name, column in columns.items()})

    names: dict[str, Any] = {"inputs": list(table.inputs), "outputs": list(table.outputs)}
    names["ranges"] = [[column.min(), column.max()] for column in table.inputs.values()]
    files = {
        "data.csv": as_csv(rows),
        "validation.csv": selection(rows | predicted, landscape.held_out),
        "front.csv": selection(designs, order[goal.front[order]]),
        "surrogate.safetensors": pack(landscape.models, names),
    }
    if goal.inside is not None:
        files["inside_thresholds.csv"] = selection(designs, order[goal.inside[order]])
    if found.parameters is not None:
        files["agent.safetensors"] = pack(_named_leaves(found.parameters), {})
    return files


def _named_leaves(tree: Any) -> dict[str, np.ndarray]:
    import jax

    leaves = jax.tree.leaves_with_path(tree)
    return {jax.tree_util.keystr(path, simple=True, separator="/"): leaf for path, leaf in leaves}
