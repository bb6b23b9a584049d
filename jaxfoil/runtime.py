"""How JAX is set up, and how independent jobs share the cores, the GPUs and the memory."""

import os
import threading
from collections.abc import Callable, Generator, Hashable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from jaxfoil.limits import InputError
from jaxfoil.storage import cache_folder

if TYPE_CHECKING:
    import jax

WORKERS_A_GPU = 2  # one prepares and saves a batch while the other's runs


@cache
def configure_jax() -> None:
    # JAX would claim three quarters of a GPU, and a second command would find no room.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    import jax

    # Each thread then runs its own call, instead of queueing it behind the others'.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    if jax.config.jax_compilation_cache_dir is None:
        jax.config.update("jax_compilation_cache_dir", str(cache_folder() / "compiled"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


def in_parallel[Item, Result](
    job: Callable[[Item, Callable[[], None]], Result], items: Iterable[Item], workers: int | None
) -> list[Result]:
    """Run `job(item, checkpoint)` on threads, which share one compilation; results in order.

    A long job calls `checkpoint` now and then, and ends there after Ctrl-C or another's error.
    """
    stopped = threading.Event()

    def checkpoint() -> None:
        if stopped.is_set():
            raise CancelledError

    pool = ThreadPoolExecutor(workers or os.process_cpu_count())
    try:
        futures = [pool.submit(job, item, checkpoint) for item in items]
        for future in as_completed(futures):
            future.result()
        return [future.result() for future in futures]
    finally:
        stopped.set()
        pool.shutdown(wait=False, cancel_futures=True)  # a compiled loop cannot be interrupted


def shared[Value](function: Callable[..., Value], latest: int) -> Callable[..., Value]:
    """Keep the `latest` values. Threads that ask for the same one wait for a single call."""
    cached, locks = lru_cache(latest)(function), {}

    def call(*arguments: Hashable) -> Value:
        with locks.setdefault(arguments, threading.Lock()):
            return cached(*arguments)

    return call


class Machine:
    """JAX's devices. Each batch goes to the least busy, as soon as there is memory for it."""

    def __init__(self, workers: int | None) -> None:
        import jax
        import psutil

        self.devices = jax.local_devices()
        count = len(self.devices)
        if self.devices[0].platform == "cpu":
            self.workers = workers or max(os.process_cpu_count() or 1, count)
            memory = psutil.virtual_memory()
            granted = 2**20 * int(os.environ.get("SLURM_MEM_PER_NODE") or 0) or memory.total
            self._most, self._room = granted, min(memory.available, granted) // count
        else:
            self.workers = workers or WORKERS_A_GPU * count
            self._most = self._room = self.devices[0].memory_stats()["bytes_limit"]
        self._used: dict[Any, int] = dict.fromkeys(self.devices, 0)
        self._freed = threading.Condition()

    @contextmanager
    def device_with(self, size: int) -> Generator[jax.Device]:
        if size > self._most:
            raise InputError(
                f"The agent needs about {size / 2**30:,.0f} GiB, and this machine has "
                f"{self._most / 2**30:,.0f}. Lower agent.environments, agent.replay_size, "
                "agent.batch_size or agent.hidden_width."
            )
        with self._freed:
            self._freed.wait_for(lambda: min(self._used.values()) <= max(self._room - size, 0))
            device = min(self.devices, key=self._used.__getitem__)
            self._used[device] += size
        try:
            yield device
        finally:
            with self._freed:
                self._used[device] -= size
                self._freed.notify_all()
