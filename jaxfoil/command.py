"""What the commands share: Hydra's entry, the output folder, and errors without tracebacks."""

import gc
import json
import os
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from tqdm import tqdm

from jaxfoil.config import CONF, CONFIG_ERRORS, explain, read_settings
from jaxfoil.limits import InputError
from jaxfoil.storage import FORMAT_VERSION, code_digest, digest, write_atomically
from jaxfoil.sweeps.grid import Grid
from jaxfoil.sweeps.launcher import FusedLauncher, GridSweeper

USER_ERRORS = (InputError, OSError, *CONFIG_ERRORS)
PLACEMENT = ("out", "workers", "cluster")  # settings for where work is done, not for what it gives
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
        self.folder = Path(out or f"outputs/{command}-{key[:8]}").expanduser()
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
            f"out={self.folder} holds a {name} that is not this run's, and nothing is "
            "overwritten. Choose another folder."
        )

    def finish(
        self, result: Mapping[str, Any], files: Mapping[str, bytes], summary: str
    ) -> Finished:
        """config.yaml goes first and claims the folder; result.json goes last and means done."""
        self._refuse_if_taken()
        result = {"format_version": FORMAT_VERSION, **result}
        if result["status"] == INCOMPLETE:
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
            write_atomically(config, self.heading + OmegaConf.to_yaml(self.config).encode())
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


def main[T](
    command: str,
    kind: type[T],
    run: Callable[[T], Finished],
    run_sweep: Callable[[Grid], Finished] | None = None,
) -> None:
    """Exit with 0, with 1 if a run failed, with 2 on bad input, or with 130 after Ctrl-C."""
    codes = [0]

    def refuse(error: Exception, job: str = "") -> None:
        message = explain(error) if isinstance(error, CONFIG_ERRORS) else error
        print(f"Error{job}: {message}", file=sys.stderr)
        codes.append(2)

    @hydra.main(config_path=str(CONF), config_name=command)
    def one_job(config: DictConfig | Grid) -> None:
        launch, job = HydraConfig.get(), ""
        if isinstance(config, DictConfig) and launch.mode == RunMode.MULTIRUN:
            config.out = (
                None if config.out is None else str(Path(str(config.out), str(launch.job.num)))
            )
            job = f" in job {launch.job.num}"
        try:
            if not isinstance(config, Grid):
                finished = run(read_settings(kind, config))
            elif run_sweep:
                finished = run_sweep(config)
            else:
                raise InputError(f"hydra/launcher=fused serves train, not {command}.")
        except USER_ERRORS as error:
            refuse(error, job)
        else:
            print(finished.summary)
            codes.append(int(finished.result["status"] != "ok"))

    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then leaves the reporting to us
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which an abrupt exit would leak
    for plugin in (FusedLauncher, GridSweeper):
        Plugins.instance().register(plugin)
    try:
        with TemporaryDirectory() as scratch:
            OmegaConf.register_resolver("scratch_folder", lambda: scratch)
            one_job()
    except USER_ERRORS as error:
        refuse(error)
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from the work that is done.", file=sys.stderr)
        sys.stdout.flush()
        os._exit(130)  # without waiting for compiled loops; all writes are atomic
    gc.freeze()  # collecting JAX's objects at exit would take a tenth of a warm run
    sys.exit(max(codes))
