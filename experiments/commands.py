"""Time a command as a user meets it. This needs Linux."""

import os
import subprocess
import sys
import time
from pathlib import Path


def measured(folder: Path, name: str, *overrides: str, may_fail: bool = False) -> dict[str, float]:
    """The cache and the output stay in `folder`. Peak memory is never below this process's own."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", f"jaxfoil.{name}", *overrides],
        cwd=folder,
        env=os.environ | {"XDG_CACHE_HOME": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": ""},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status and not may_fail:
        raise RuntimeError(f"{name} {' '.join(overrides)} failed.")
    return {
        "seconds": time.perf_counter() - start,
        "cpu_s": usage.ru_utime + usage.ru_stime,
        "peak_mib": usage.ru_maxrss / 1024,
    }


def restart_on_one_core() -> None:
    """Thread pools take their size when they are imported, so the script starts again."""
    if len(cores := os.sched_getaffinity(0)) > 1:
        os.sched_setaffinity(0, {max(cores)})
        os.execv(sys.executable, sys.orig_argv)
