"""The surrogate's view of a table's whole design space, fitted once and then cached."""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from jaxfoil.data.table import Table
from jaxfoil.design.space import Lattice
from jaxfoil.limits import NoResult
from jaxfoil.storage import code_digest, digest, recall, remember
from jaxfoil.surrogate.scoring import errors, validation_rows
from jaxfoil.surrogate.settings import SurrogateSettings

type Arrays = dict[str, np.ndarray]

WATCHED_ROWS = 512  # of each side, for the loss curves


class Landscape(NamedTuple):
    table: Table
    lattice: Lattice
    held_out: Bool[np.ndarray, " rows"]
    on_table: Arrays  # each output's predictions for the table's rows
    on_lattice: Arrays  # and for the lattice's designs
    models: Arrays  # from `surrogate.model.to_arrays`
    # The step, and the mean squared error over the variance on training and validation rows.
    losses: Float[np.ndarray, "outputs checks 3"]

    def scores(self) -> dict[str, dict[str, dict[str, float | None]]]:
        sides = {"train": ~self.held_out, "validation": self.held_out}
        return {
            name: {side: errors(self.on_table[name][r], actual[r]) for side, r in sides.items()}
            for name, actual in self.table.outputs.items()
        }


def survey(table: Table, lattice: Lattice, settings: SurrogateSettings) -> Landscape:
    held_out = validation_rows(table.designs, settings.validation_share, settings.split_seed)
    content = table.designs, list(table.outputs.values()), lattice.values, asdict(settings)
    key = digest(content, code_digest("surrogate", "study"))
    if entry := recall("surrogates", key):
        arrays = entry[0]
    else:
        arrays = _fit_and_predict(table, lattice, ~held_out, settings)
        remember("surrogates", key, arrays, {})
    predicted, losses, rows = arrays.pop("predicted"), arrays.pop("losses"), len(held_out)
    if not np.isfinite(predicted).all():
        raise NoResult(
            "surrogate_diverged",
            f"The surrogate's fit diverged at surrogate.learning_rate={settings.learning_rate:g} "
            f"and surrogate.weight_decay={settings.weight_decay:g}. Lower them.",
        )
    on_table, on_lattice = (
        dict(zip(table.outputs, part, strict=True)) for part in np.split(predicted, [rows], axis=1)
    )
    return Landscape(table, lattice, held_out, on_table, on_lattice, arrays, losses)


def _fit_and_predict(
    table: Table, lattice: Lattice, training: np.ndarray, settings: SurrogateSettings
) -> Arrays:
    from jaxfoil.surrogate.fitting import fit  # a cached fit needs neither Flax nor Optax
    from jaxfoil.surrogate.model import to_arrays

    shuffled = np.random.default_rng(0).permutation(len(training))
    sides = [shuffled[side[shuffled]][:WATCHED_ROWS] for side in (training, ~training)]
    watched, designs = np.concatenate(sides), table.designs
    losses = {name: [] for name in table.outputs}

    def watch(name: str, step: int, model: Any) -> None:
        with np.errstate(all="ignore"):  # a diverging fit is reported at its end
            miss = model.predict(designs[watched]) - table.outputs[name][watched]
            squares = np.split((miss / model.output_scale.spread) ** 2, [len(sides[0])])
            losses[name].append([step, *(side.mean() for side in squares)])

    outputs = {name: column[training] for name, column in table.outputs.items()}
    models = list(fit(designs[training], outputs, settings, watch).values())
    predicted = np.block([[x.predict(designs), x.predict(lattice.values)] for x in models])
    return {"predicted": predicted, "losses": np.array(list(losses.values()))} | to_arrays(models)
