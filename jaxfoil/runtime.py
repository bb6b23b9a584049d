"""How JAX is set up, and how independent jobs share the cores."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from functools import cache

from jaxfoil.storage import cache_folder


@cache
def configure_jax() -> None:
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
        pool.shutdown(cancel_futures=True)
