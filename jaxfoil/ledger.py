"""Long work as many small results, each on disk as soon as it is known, so that none is lost."""

import json
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from jaxfoil.cluster import Cluster, ClusterSettings, split
from jaxfoil.output import INCOMPLETE
from jaxfoil.storage import FORMAT_VERSION, digest, write_atomically

RETRIED = {"error", "lost"}  # statuses that come from the machine, not from the settings

type Result = dict[str, Any]
type Keep = Callable[[str, Result], None]


class Work[Item](NamedTuple):
    title: str
    unit: str
    # do(items by key, keep, workers) calls keep(key, result) for each item.
    do: Callable[[dict[str, Item], Keep, int | None], None]
    # The last step before the parts go to a cluster's jobs.
    prepare: Callable[[list[dict[str, Item]]], list[dict[str, Item]]] = list


class Ledger:
    """A file in `out/runs` for each result. Its key covers all that the result depends on."""

    def __init__(self, out: Path) -> None:
        self.out, self.folder = out, out.absolute() / "runs"

    def keep(self, key: str, result: Result) -> None:
        entry = {"format_version": FORMAT_VERSION, "checksum": digest(key, result), **result}
        write_atomically(self._path(key), json.dumps(entry, allow_nan=False).encode())

    def result(self, key: str) -> Result:
        try:
            entry = json.loads(self._path(key).read_bytes())
            del entry["format_version"]
            if entry.pop("checksum") == digest(key, entry):
                return entry
        except FileNotFoundError, ValueError, KeyError, TypeError:
            pass
        logs = self.out / "jobs"
        reason = f"The job ended early; see its log in {logs}. Repeat the command to go on."
        return {"status": "lost", "reason": reason}

    def missing[Item](self, items: dict[str, Item]) -> dict[str, Item]:
        return {key: item for key, item in items.items() if self.result(key)["status"] in RETRIED}

    def discard(self, keys: Iterable[str]) -> None:
        for key in self.present(keys):
            self._path(key).unlink(missing_ok=True)

    def present(self, keys: Iterable[str]) -> set[str]:
        """From one listing, which spares a shared file system."""
        return {path.stem for path in self.folder.glob("*.json")}.intersection(keys)

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.json"


def overall_status(failures: Collection[str]) -> str:
    return INCOMPLETE if RETRIED.intersection(failures) else "some_failed" if failures else "ok"


def complete[Item](
    work: Work[Item],
    items: dict[str, Item],
    ledger: Ledger,
    workers: int | None,
    cluster: ClusterSettings | None,
) -> int:
    """Do the items that the ledger lacks, here or on a cluster. Returns how many it held."""
    missing = ledger.missing(items)
    reused = len(items) - len(missing)
    if not missing:
        return reused
    jobs = Cluster(cluster, ledger.out / "jobs", digest(list(items))) if cluster else None
    with tqdm(desc=work.title, unit=f" {work.unit}", total=len(items), initial=reused) as bar:

        def keep(key: str, result: Result) -> None:
            ledger.keep(key, result)
            with bar.get_lock():
                bar.update()

        def count(states: str) -> None:
            bar.set_postfix_str(states, refresh=False)
            bar.update(len(ledger.present(items)) - bar.n)

        if not jobs:
            work.do(missing, keep, workers)
            return reused
        jobs.wait(count)  # for those of a command that was killed
        if missing := ledger.missing(missing):
            ledger.discard(missing)
            parts = work.prepare(split(missing, jobs.settings.jobs))
            workers = workers or (None if jobs.settings.gpus else jobs.settings.cpus)
            jobs.run(partial(_job, work, ledger, workers), parts, count)
    return reused


def _job[Item](
    work: Work[Item], ledger: Ledger, workers: int | None, part: dict[str, Item]
) -> None:
    # A job that was pre-empted starts again with the same part.
    if missing := ledger.missing(part):
        work.do(missing, ledger.keep, workers)
