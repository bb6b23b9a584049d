"""The non-dominated front of a table of objectives, and its knee."""

from collections.abc import Sequence

import moocore
import numpy as np
from jaxtyping import Bool, Float

type Objectives = Float[np.ndarray, "designs objectives"]


def non_dominated(objectives: Objectives, maximize: Sequence[bool]) -> Bool[np.ndarray, " designs"]:
    """Mark the rows that no other row matches in every objective and beats in one.

    Equal rows stay on the front together. A row with a NaN or an infinity is a failed design:
    it is never on the front and dominates nothing.
    """
    gains = _gains(objectives, maximize)
    finite = np.isfinite(gains).all(axis=1)
    front = np.zeros(len(gains), bool)
    front[finite] = moocore.is_nondominated(gains[finite], maximise=True, keep_weakly=True)
    return front


def normalized(objectives: Objectives, maximize: Sequence[bool]) -> Objectives:
    """Scale each objective from 0 at its worst to 1 at its best.

    An objective that never varies is 1. Failed rows set no scale and come back as NaN.
    """
    gains = _gains(objectives, maximize)
    finite = np.isfinite(gains).all(axis=1)
    if not finite.any():
        raise ValueError("No design has finite values for all objectives.")
    best, spread = gains[finite].max(axis=0), np.ptp(gains[finite], axis=0)
    scaled = 1 - (best - gains) / np.where(spread > 0, spread, 1)
    return np.where(finite[:, None], scaled, np.nan)


def knee(objectives: Objectives, maximize: Sequence[bool]) -> int:
    """The row at the knee: the front's largest sum of objectives, each scaled over the front.

    With two objectives, that is the point that bulges furthest beyond the line between the
    front's ends. Among equal sums, as on a straight front, the most balanced point wins.
    """
    rows = np.flatnonzero(non_dominated(objectives, maximize))
    scaled = normalized(np.asarray(objectives)[rows], maximize)
    bulge = scaled.sum(axis=1)
    furthest = bulge >= bulge.max() - 1e-9  # rounding must not break a tie
    return int(rows[np.argmax(np.where(furthest, scaled.min(axis=1), -np.inf))])


def _gains(objectives: Objectives, maximize: Sequence[bool]) -> Objectives:
    """The objectives with signs turned so that more is always better."""
    values = np.asarray(objectives, np.float64)
    if values.ndim != 2 or values.shape[1] != len(maximize):
        raise ValueError(f"Expected a column for each of {len(maximize)} senses: {values.shape}.")
    return np.where(maximize, values, -values)
