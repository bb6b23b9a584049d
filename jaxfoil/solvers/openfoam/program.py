"""Finding pimpleFoam, and running it so that neither it nor its folder outlives this process."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections import deque
from collections.abc import Generator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jaxfoil.limits import InputError
from jaxfoil.solvers.outcome import RunFailed

OLDEST_VERSION = 2412
INSTALL = (
    "Install it with `micromamba create -y -p ~/openfoam -c conda-forge openfoam=2412`, "
    "and add ~/openfoam/bin to PATH."
)
# Waits until its input closes, as happens however this process ends. By the second try,
# pimpleFoam has stopped writing too.
JANITOR = 'read _; [ -e "$0" ] || exit; rm -rf "$0"; sleep 5; rm -rf "$0"'


class Crashed(Exception):
    """Raised with the end of OpenFOAM's log."""


class Program(NamedTuple):
    path: Path
    home: Path  # the installation, which holds etc/controlDict
    version: int

    def run(self, folder: Path) -> None:
        """Its log is a pipe: if this process is killed, the next line ends pimpleFoam too."""
        with subprocess.Popen(
            [self.path],
            cwd=folder,
            env=_environment(self.home) | {"PWD": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,  # or Ctrl-C would reach it first, and pass for a crash
        ) as process:
            try:
                log = "".join(deque(process.stdout or (), maxlen=40))
                code = process.wait()
            finally:
                process.kill()
        if code == -signal.SIGFPE:
            raise RunFailed("diverged")
        if code:
            complaint = " ".join(log.partition("FOAM FATAL")[2].split())[:300]
            cause = f"signal {-code}" if code < 0 else f"exit code {code}"
            raise Crashed(f"pimpleFoam ended with {cause}. {complaint}".strip())


def find_program() -> Program:
    if (path := shutil.which("pimpleFoam")) is None:
        raise InputError(f"solver=openfoam needs OpenFOAM, and no pimpleFoam is on PATH. {INSTALL}")
    return _examined(Path(path).resolve())


@cache
def _examined(path: Path) -> Program:
    homes = (folder for folder in path.parents if (folder / "etc/controlDict").is_file())
    home = next(homes, Path(os.environ.get("WM_PROJECT_DIR", path.parent)))
    answer = subprocess.run(
        [path, "-help"], env=_environment(home), capture_output=True, text=True, check=False
    )
    found = re.search(r"Using: OpenFOAM-v?(\d+)", answer.stdout)
    if not found or int(found[1]) < OLDEST_VERSION:
        problem = f"is version {found[1]}" if found else "does not start or gives no version"
        raise InputError(
            f"solver=openfoam needs OpenFOAM v{OLDEST_VERSION}, and {path} {problem}. {INSTALL}"
        )
    return Program(path, home, int(found[1]))


def _environment(home: Path) -> dict[str, str]:
    """All that OpenFOAM needs of an activated environment, and a stop at the first overflow."""
    return os.environ | {"WM_PROJECT_DIR": str(home), "FOAM_SIGFPE": "true"}


@contextmanager
def scratch_folder() -> Generator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="jaxfoil-openfoam-")).resolve()
    with subprocess.Popen(
        ["/bin/sh", "-c", JANITOR, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.confstr("CS_PATH") or os.defpath},
        start_new_session=True,
    ):
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
