"""A finished run of `train`, opened from its folder: predict, differentiate, search, simulate."""

import csv
import warnings
from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float
from omegaconf import OmegaConf
from safetensors import SafetensorError

from jaxfoil.config import compose_settings, flattened
from jaxfoil.data.table import Table
from jaxfoil.limits import InputError
from jaxfoil.runtime import configure_jax
from jaxfoil.simulate import SimulateSettings
from jaxfoil.solvers.store import found_or_solved
from jaxfoil.storage import unpack
from jaxfoil.study.batch import Run, carry_out_one, lattice_of
from jaxfoil.study.landscape import Landscape
from jaxfoil.study.record import as_result
from jaxfoil.study.settings import TrainSettings
from jaxfoil.study.stored import problem_of, read_result
from jaxfoil.surrogate.model import Scale, apply_all, from_arrays, in_chunks
from jaxfoil.surrogate.scoring import validation_rows


class OutsideRangeWarning(UserWarning):
    """A prediction that the table does not support."""


class SavedRun:
    def __init__(self, folder: str | Path) -> None:
        configure_jax()
        self.folder = Path(folder).expanduser()
        self.result = read_result(self.folder)
        try:
            self._arrays, names = unpack(self.folder / "surrogate.safetensors")
        except (OSError, SafetensorError) as error:
            raise InputError(f"{self.folder / 'surrogate.safetensors'}: {error}") from None
        self.inputs: list[str] = names["inputs"]
        self.outputs: list[str] = names["outputs"]
        self._least, self._most = np.array(names["ranges"]).T
        self._models = from_arrays(self._arrays)
        self._input_scale = self._models[0].input_scale
        self._output_scale = Scale(*np.hstack([model.output_scale for model in self._models]))
        self._compiled = jax.jit(partial(apply_all, self._models))

    def predict(self, designs: Any) -> Any:
        """Each output, and `outside_range`, for one design or many.

        Give a data frame, a mapping of names to numbers or arrays, or an array whose last axis
        follows `inputs`. A pandas frame gives a frame, and the others a dictionary.
        """
        values = self._as_array(designs)
        outside = ((values < self._least) | (values > self._most)).any(axis=-1)
        if self.result["thresholds"]:
            position, camber = (
                values[..., self.inputs.index(x)] for x in ("camber_position", "camber")
            )
            position *= camber != 0  # as the table was read: without camber it means nothing
            outside |= (camber != 0) & (position == 0)
        if outside.any():
            message = f"{outside.sum():,} of the designs lie outside the table's range."
            warnings.warn(message, OutsideRangeWarning, stacklevel=2)
        rows = self._input_scale.standardise(values).reshape(-1, len(self.inputs))
        standard = self._compiled(rows) if len(rows) == 1 else in_chunks(self._compiled, rows)
        found = self._output_scale.restore(np.asarray(standard)).T.reshape(
            len(self.outputs), *outside.shape
        )
        columns = dict(zip(self.outputs, found, strict=True), outside_range=outside)
        return designs[[]].assign(**columns) if hasattr(designs, "assign") else columns

    def function(self, design: Float[ArrayLike, " inputs"]) -> dict[str, Float[Array, ""]]:
        """One design's outputs as a JAX function, for `grad` and `vmap`. It flags nothing."""
        standard = (jnp.asarray(design) - self._input_scale.mean) / self._input_scale.spread
        found = self._output_scale.restore(self._compiled(standard[None])[0])
        return dict(zip(self.outputs, found, strict=True))

    def search(self, **overrides: Any) -> dict[str, Any]:
        """Search the saved surrogate again, with another `seed`, `reward`, `ask` or `agent`."""
        changes = flattened(overrides)
        if fixed := [
            key for key in changes if key.split(".")[0] not in ("seed", "reward", "ask", "agent")
        ]:
            raise InputError(f"search takes seed, reward, ask and agent, and not {fixed[0]}.")
        settings = compose_settings(TrainSettings, "train", self._config | changes)
        return as_result(*carry_out_one(Run(settings, self._landscape.table, self._landscape)))

    def simulate(self, design: Mapping[str, float], **solver: Any) -> dict[str, Any]:
        """The design in the case and motion that made the table. Keywords are `solver.*`."""
        choice = {"solver": solver.pop("name", "builtin")}
        settings = compose_settings(
            SimulateSettings, "simulate", choice | flattened(solver, "solver.")
        )
        problem = problem_of(
            self.result, dict(zip(self.inputs, self._as_array(design).tolist(), strict=True))
        )
        return found_or_solved(problem, settings.solver, lambda: None).summary

    def _as_array(self, designs: Any) -> Float[np.ndarray, "... inputs"]:
        try:
            if isinstance(designs, Mapping) or hasattr(designs, "columns"):
                if missing := [name for name in self.inputs if name not in designs]:
                    raise InputError(f"they lack {', '.join(missing)}")
                columns = [designs[name] for name in self.inputs]
                if all(isinstance(column, int | float) for column in columns):
                    values = np.array(columns, float)
                else:
                    values = np.stack(np.broadcast_arrays(*columns), axis=-1).astype(float)
            else:
                values = np.array(designs, float)
        except (ValueError, TypeError) as error:
            raise InputError(f"These designs cannot be used: {error}.") from None
        if values.shape[-1:] != (len(self.inputs),) or not np.isfinite(values).all():
            raise InputError(
                f"A design needs a finite number for each of {', '.join(self.inputs)}."
            )
        return values

    @cached_property
    def _config(self) -> dict[str, Any]:
        saved: Any = OmegaConf.to_container(OmegaConf.load(self.folder / "config.yaml"))
        return flattened(
            {x: saved[x] for x in ("seed", "data", "reward", "ask", "surrogate", "agent")}
        )

    @cached_property
    def _landscape(self) -> Landscape:
        settings = compose_settings(TrainSettings, "train", self._config)
        with (self.folder / "data.csv").open(newline="", encoding="utf-8") as file:
            columns = iter(np.array(list(csv.reader(file))[1:], float).T)
        inputs, outputs = (
            {x: next(columns) for x in names} for names in (self.inputs, self.outputs)
        )
        left_out = {row["line"]: row["reason"] for row in self.result["data"]["left_out"]}
        table = Table(inputs, outputs, left_out, self.result["data"]["origin"])
        lattice, split = lattice_of(table, settings.data), settings.surrogate
        on_table, on_lattice = (
            {
                name: model.predict(designs)
                for name, model in zip(outputs, self._models, strict=True)
            }
            for designs in (table.designs, lattice.values)
        )
        held_out = validation_rows(table.designs, split.validation_share, split.split_seed)
        return Landscape(table, lattice, held_out, on_table, on_lattice, self._arrays, np.empty(0))
