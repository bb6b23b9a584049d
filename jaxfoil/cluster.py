"""Jobs on SLURM, or as local processes, through submitit."""

import itertools
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import psutil

from jaxfoil.limits import InputError, Limits
from jaxfoil.storage import code_digest, digest

LONGEST_PAUSE = 30  # seconds between two questions to the scheduler


@dataclass(frozen=True)
class ClusterSettings:
    scheduler: Literal["slurm", "local"]
    jobs: Annotated[int, Limits(at_least=1, at_most=1000)]
    cpus: Annotated[int, Limits(at_least=1, at_most=1024)]
    gpus: Annotated[int, Limits(at_least=0, at_most=64)]
    memory_gb: Annotated[float, Limits(at_least=0.5)] | None
    minutes: Annotated[int, Limits(at_least=1)]
    partition: str | None
    account: str | None
    qos: str | None
    constraint: str | None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            # A line break would end a comment in the job's script, and start a command.
            if not str(value).isprintable():
                raise InputError(f"cluster.{name}={value!r}: must be one line of text.")


def split[Item](items: dict[str, Item], parts: int) -> list[dict[str, Item]]:
    """Stretches of neighbours, of nearly equal length and none empty."""
    pairs, parts = list(items.items()), min(parts, len(items))
    bounds = [len(pairs) * part // parts for part in range(parts + 1)]
    return [dict(pairs[start:end]) for start, end in itertools.pairwise(bounds)]


class Cluster:
    """The jobs of one piece of work. SLURM knows them by a name that the same work repeats."""

    def __init__(self, settings: ClusterSettings, folder: Path, work_key: str) -> None:
        self.settings, self.folder = settings, folder.resolve()
        self.name = f"jaxfoil-{digest(str(self.folder), work_key)[:8]}"
        self.on_slurm = settings.scheduler == "slurm"
        if (
            "%" in str(self.folder)
            or "\\" in str(self.folder)
            or not str(self.folder).isprintable()
        ):
            raise InputError(
                f"out={str(self.folder.parent)!r}: a job's path cannot hold %, \\ or a line break."
            )
        if self.on_slurm:
            if absent := [
                x for x in ("sbatch", "squeue", "scancel", "srun") if not shutil.which(x)
            ]:
                raise InputError(f"cluster=slurm needs SLURM's {absent[0]}, which is not on PATH.")
            if (answer := self._ask("squeue", "--noheader")).returncode:
                raise InputError(f"cluster=slurm: {' '.join(answer.stderr.split())}")

    def run[Part](
        self, job: Callable[[Part], None], parts: Sequence[Part], tick: Callable[[str], None]
    ) -> None:
        """Submit a job for each part, and wait for their end, whatever it is."""
        from submitit.core.utils import FailedJobError

        try:
            self._executor().map_array(_Job(job, code_digest(".")), parts)
        except FailedJobError as error:
            raise InputError(f"SLURM refused the jobs: {' '.join(str(error).split())}") from None
        except KeyboardInterrupt:
            self._cancel()
            raise
        self.wait(tick)

    def wait(self, tick: Callable[[str], None]) -> None:
        """Ctrl-C cancels the jobs. A kill leaves them running, and the next command waits."""
        start = time.monotonic()
        try:
            while states := self._states():
                tick(", ".join(sorted(states)))
                time.sleep(min(0.2 + (time.monotonic() - start) / 20, LONGEST_PAUSE))
        except KeyboardInterrupt:
            self._cancel()
            raise
        tick("")

    def _executor(self) -> Any:
        import submitit

        asked = self.settings
        if not self.on_slurm:
            executor = submitit.LocalExecutor(self.folder)
            executor.update_parameters(timeout_min=asked.minutes, gpus_per_node=asked.gpus)
            return executor
        executor = submitit.SlurmExecutor(self.folder)
        executor.update_parameters(
            job_name=self.name,
            time=asked.minutes,
            cpus_per_task=asked.cpus,
            gpus_per_node=asked.gpus or None,
            mem=asked.memory_gb and f"{round(1024 * asked.memory_gb)}M",
            partition=asked.partition,
            account=asked.account,
            qos=asked.qos,
            constraint=asked.constraint,
            wckey=None,
            use_srun=True,
            srun_args=[f"--cpus-per-task={asked.cpus}"],  # SLURM 22.05 does not hand it on
            signal_delay_s=0,  # results are saved as they come, so a warning only costs time
        )
        return executor

    def _states(self) -> set[str]:
        """Of the jobs that have not ended, with the reason for any wait."""
        if not self.on_slurm:
            return {"RUNNING" for _ in self._local_jobs()}
        # submitit asks sacct, which needs an accounting database.
        answer = self._ask("squeue", "--noheader", "--format=%T (%r)")
        if answer.returncode:
            return {"no answer from SLURM"}
        return {line.removesuffix(" (None)") for line in answer.stdout.splitlines()}

    def _cancel(self) -> None:
        if self.on_slurm:
            self._ask("scancel")
        else:
            for process in self._local_jobs():
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    def _local_jobs(self) -> list[psutil.Process]:
        """submitit's processes for this folder, also those of a command that was killed."""
        modules = "submitit.local._local", "submitit.core._submit"
        ours = [["-m", module, str(self.folder)] for module in modules]
        return [
            p for p in psutil.process_iter(["cmdline"]) if (p.info["cmdline"] or [])[-3:] in ours
        ]

    def _ask(self, *command: str) -> subprocess.CompletedProcess[str]:
        named = [*command, f"--name={self.name}"]
        return subprocess.run(named, capture_output=True, text=True, check=False)


@dataclass(frozen=True)
class _Job[Part]:
    job: Callable[[Part], None]
    code: str

    def __call__(self, part: Part) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # submitit would ignore a cancellation
        if code_digest(".") != self.code:
            raise RuntimeError("jaxfoil's code has changed since this job was submitted.")
        self.job(part)
