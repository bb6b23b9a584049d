"""Hydra's plugins for a fused sweep."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, JobStatus
from hydra.plugins.launcher import Launcher
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig

from jaxfoil.sweeps.grid import Grid, combinations


class FusedLauncher(Launcher):
    """Calls the task once, with a `Grid` of all runs in place of one run's configuration."""

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self.compose = partial(hydra_context.config_loader.load_sweep_config, config)
        self.task = task_function

    def launch(
        self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int
    ) -> Sequence[JobReturn]:
        self.task(Grid(job_overrides, self.compose))
        return [JobReturn(overrides=each, status=JobStatus.COMPLETED) for each in job_overrides]


class GridSweeper(Sweeper):
    """Hydra's basic sweep, less its trial composition of every run."""

    def __init__(self, params: Mapping[str, Any] | None) -> None:
        self.in_file = [f"{key}={values}" for key, values in (params or {}).items()]

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self.parser = OverridesParser.create(config_loader=hydra_context.config_loader)
        self.launcher = Plugins.instance().instantiate_launcher(
            hydra_context=hydra_context, task_function=task_function, config=config
        )

    def sweep(self, arguments: list[str]) -> Any:
        assert self.launcher is not None
        runs = combinations(self.parser.parse_overrides(self.in_file + arguments))
        return [job.return_value for job in self.launcher.launch(runs, initial_job_idx=0)]
