"""The tables on which agents are compared."""

import numpy as np

from jaxfoil.config import compose_settings
from jaxfoil.data.table import read_table
from jaxfoil.study.goal import set_goal
from jaxfoil.study.landscape import survey
from jaxfoil.study.settings import TrainSettings
from tests.search.tables import FIRST_FRESH_TABLE, LATTICE, table


def bundled_rewards(seed: int) -> np.ndarray:
    """What `python -m jaxfoil.train` searches by default, whatever the agent's seed."""
    settings = compose_settings(TrainSettings, "train", {})
    landscape = survey(read_table(settings.data), LATTICE, settings.surrogate)
    return set_goal(landscape.on_lattice, settings.data, settings.reward).rewards


def two_peak_rewards(seed: int) -> np.ndarray:
    return table("two_peaks", FIRST_FRESH_TABLE + seed)
