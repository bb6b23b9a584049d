"""The folder that a command writes, and what it returns."""

import json
import os
import platform
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import OmegaConf

from jaxfoil.limits import InputError
from jaxfoil.storage import FORMAT_VERSION, code_digest, digest, write_atomically

# Settings for where work is done and how it is shown, not for what it gives.
PLACEMENT = ("out", "workers", "cluster", "report")
INCOMPLETE = "incomplete"  # the status of a result that a repeat of the command may replace


class Finished(NamedTuple):
    result: dict[str, Any]  # as in result.json
    summary: str
    folder: Path


class Output:
    """A run's folder. It takes no file that another run, or the user, has put there."""

    def __init__(
        self, command: str, config: Mapping[str, Any], files: Iterable[str], *inputs: Any
    ) -> None:
        self.config = dict(config)
        out = self.config.pop("out")
        decisive = {name: value for name, value in config.items() if name not in PLACEMENT}
        key = digest(command, decisive, inputs, code_digest("."))
        self.folder = Path(out or _hydras_folder() or f"outputs/{command}-{key[:8]}").expanduser()
        self.heading = f"# jaxfoil.{command} {key}\n".encode()
        self.names = ["result.json", "config.yaml", *files]
        self._refuse_if_taken()
        nearest = next(path for path in (self.folder, *self.folder.parents) if path.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise InputError(f"out={self.folder}: {nearest} is not a folder that can be written.")

    def _refuse_if_taken(self) -> None:
        config = self.folder / "config.yaml"
        taken = [name for name in self.names if (self.folder / name).exists()]
        if taken and not (config.is_file() and config.read_bytes().startswith(self.heading)):
            raise self._taken(taken[0])

    def _taken(self, name: str) -> InputError:
        return InputError(
            f"out={self.folder} holds a {name} that was edited or is another run's, and nothing is "
            "overwritten. Choose another folder."
        )

    def lacks(self, name: str) -> bool:
        """Whether a file is still to be made. Pictures take time, so a repeat skips them."""
        return not (self.folder / name).exists() or name in self._provisional()

    def finish(
        self, result: Mapping[str, Any], files: Mapping[str, bytes], summary: str
    ) -> Finished:
        """config.yaml goes first and claims the folder; result.json goes last and means done."""
        self._refuse_if_taken()
        result = {"format_version": FORMAT_VERSION, **result}
        if result["status"] in (INCOMPLETE, "error"):
            result["provisional"] = {name: digest(file) for name, file in files.items()}
        contents = {
            **files,
            "result.json": (json.dumps(result, indent=2, allow_nan=False) + "\n").encode(),
        }
        provisional = self._provisional()
        changes = {}
        for name, content in contents.items():
            path = self.folder / name
            if (old := path.read_bytes() if path.exists() else None) == content:
                continue
            # The same run made the file, but the user may have edited it since.
            if old is not None and provisional.get(name) != digest(old):
                raise self._taken(name)
            changes[path] = content
        if not (config := self.folder / "config.yaml").exists():
            write_atomically(
                config, self.heading + (_provenance() + OmegaConf.to_yaml(self.config)).encode()
            )
        for path, content in changes.items():
            write_atomically(path, content)
        return Finished(result, f"{summary}\n\nSaved in {self.folder}", self.folder)

    def _provisional(self) -> dict[str, str]:
        """The digests of an incomplete result's files, as they were written."""
        try:
            content = (self.folder / "result.json").read_bytes()
            return json.loads(content)["provisional"] | {"result.json": digest(content)}
        except FileNotFoundError, ValueError, KeyError, TypeError:
            return {}


def _provenance() -> str:
    """As comments: they describe the result, and decide nothing."""
    libraries = ", ".join(f"{name} {version(name)}" for name in ("jaxfoil", "jax", "flax", "optax"))
    lines = [f"{libraries}, Python {platform.python_version()}, {platform.machine()}"]
    if HydraConfig.initialized():
        lines.append(
            f"overrides: {json.dumps(OmegaConf.to_container(HydraConfig.get().overrides.task))}"
        )
    return "".join(f"# {line}\n" for line in lines)


def _hydras_folder() -> str | None:
    """Hydra's own way to name the output folder, if the user took it."""
    if not HydraConfig.initialized():
        return None
    launch = HydraConfig.get()
    mode = "sweep" if launch.mode == RunMode.MULTIRUN else "run"
    if not any(text.startswith(f"hydra.{mode}.dir=") for text in launch.overrides.hydra):
        return None
    # Hydra gives a folder to each job, but none to a fused sweep.
    is_fused = OmegaConf.is_missing(launch.runtime, "output_dir")
    return launch.sweep.dir if is_fused else launch.runtime.output_dir
