"""Design a flapping hydrofoil: simulate, fit a surrogate and search it."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jaxfoil.saved import SavedRun


def load(folder: str | Path) -> SavedRun:
    """Open the folder that `train` wrote."""
    from jaxfoil.saved import SavedRun  # commands that need no JAX do not import it

    return SavedRun(folder)
