"""Where the studies keep what they measured."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

RESULTS = Path(__file__).parent / "results"


def record(name: str, result: Any) -> None:
    (RESULTS / f"{name}.json").write_text(json.dumps(result, indent=1) + "\n")
    print(f"Saved in experiments/results/{name}.json")


def resume(name: str, jobs: Mapping[str, Callable[[], Any]]) -> None:
    """Run the jobs that the result file lacks, and save after each."""
    path = RESULTS / f"{name}.json"
    results = json.loads(path.read_text()) if path.exists() else {}
    for title, job in jobs.items():
        if title not in results:
            results[title] = job()
            print(title, results[title])
            record(name, results)
