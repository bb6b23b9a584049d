"""The surrogate's view of a table's whole design space, fitted once and then cached."""

from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool

from jaxfoil.data.table import Table
from jaxfoil.design.space import Lattice
from jaxfoil.limits import InputError
from jaxfoil.storage import code_digest, digest, recall, remember
from jaxfoil.surrogate.scoring import errors, validation_rows
from jaxfoil.surrogate.settings import SurrogateSettings

type Arrays = dict[str, np.ndarray]


class FitDiverged(InputError):
    """The same settings would diverge again."""


class Landscape(NamedTuple):
    table: Table
    lattice: Lattice
    held_out: Bool[np.ndarray, " rows"]
    on_table: Arrays  # each output's predictions for the table's rows
    on_lattice: Arrays  # and for the lattice's designs
    models: Arrays  # `Model.to_arrays`, each key behind the output's position and a slash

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
    predicted, rows = arrays.pop("predicted"), len(held_out)
    if not np.isfinite(predicted).all():
        raise FitDiverged(
            f"The surrogate's fit diverged at surrogate.learning_rate={settings.learning_rate:g} "
            f"and surrogate.weight_decay={settings.weight_decay:g}. Lower them."
        )
    on_table, on_lattice = (
        dict(zip(table.outputs, part, strict=True)) for part in np.split(predicted, [rows], axis=1)
    )
    return Landscape(table, lattice, held_out, on_table, on_lattice, arrays)


def _fit_and_predict(
    table: Table, lattice: Lattice, training: np.ndarray, settings: SurrogateSettings
) -> Arrays:
    from jaxfoil.surrogate.fitting import fit  # a cached fit needs neither Flax nor Optax

    outputs = {name: column[training] for name, column in table.outputs.items()}
    models = fit(table.designs[training], outputs, settings).values()
    designs = np.concatenate([table.designs, lattice.values])
    predicted = np.stack([model.predict(designs) for model in models])
    return {"predicted": predicted} | {
        f"{position}/{key}": array
        for position, model in enumerate(models)
        for key, array in model.to_arrays().items()
    }
