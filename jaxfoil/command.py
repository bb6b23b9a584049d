"""What the commands share: Hydra's entry, and errors without tracebacks."""

import gc
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from tqdm import tqdm

from jaxfoil.config import CONF, CONFIG_ERRORS, explain, read_settings
from jaxfoil.limits import InputError
from jaxfoil.output import Finished
from jaxfoil.sweeps.grid import Grid
from jaxfoil.sweeps.launcher import FusedLauncher, GridSweeper

USER_ERRORS = (InputError, OSError, *CONFIG_ERRORS)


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
        os.chdir(launch.runtime.cwd)  # hydra.job.chdir would put results in the scratch folder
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
