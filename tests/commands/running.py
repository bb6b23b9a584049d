import csv
import subprocess
import sys
from pathlib import Path


def command(name, *overrides):
    return [sys.executable, "-m", f"jaxfoil.{name}", *overrides]


def run(name, *overrides):
    return subprocess.run(command(name, *overrides), capture_output=True, text=True, check=False)


def rows_of(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))
