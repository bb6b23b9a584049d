"""The split into training and validation rows, and the errors on each."""

import numpy as np
from jaxtyping import Bool, Float

type Column = Float[np.ndarray, " rows"]


def validation_rows(
    designs: Float[np.ndarray, "rows inputs"], share: float, seed: int
) -> Bool[np.ndarray, " rows"]:
    """Repeats of a design stay on one side, so that validation never meets a fitted design."""
    distinct, which = np.unique(designs, axis=0, return_inverse=True)
    held = max(2, round(share * len(distinct)))
    return np.random.default_rng(seed).permutation(len(distinct))[which] < held


def errors(predicted: Column, actual: Column) -> dict[str, float | None]:
    """R² is None where the actual values do not vary."""
    miss = predicted - actual
    mse = float(np.mean(miss**2))
    return {
        "r2": 1 - mse / float(actual.var()) if np.ptp(actual) else None,
        "mae": float(np.mean(abs(miss))),
        "mse": mse,
        "max_error": float(abs(miss).max()),
    }
