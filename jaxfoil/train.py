"""`python -m jaxfoil.train`: fit a surrogate to a table, and search it for the best design."""

import signal
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from jaxfoil.command import Finished, Output, main
from jaxfoil.config import compose_settings
from jaxfoil.data.support import supported_space
from jaxfoil.data.table import DataSettings, read_table
from jaxfoil.limits import Seed
from jaxfoil.runtime import configure_jax
from jaxfoil.search.settings import AgentSettings
from jaxfoil.study.goal import RewardSettings, set_goal
from jaxfoil.study.landscape import survey
from jaxfoil.study.record import FILES, as_files, as_result
from jaxfoil.study.summary import summarise
from jaxfoil.surrogate.settings import SurrogateSettings


@dataclass(frozen=True)
class TrainSettings:
    out: str | None
    seed: Seed
    data: DataSettings
    reward: RewardSettings
    surrogate: SurrogateSettings
    agent: AgentSettings

    def __post_init__(self) -> None:
        self.reward.given_thresholds(self.data)


def train(**overrides: Any) -> Finished:
    """The command, from Python: `train(seed=1, reward={"power_max": 140})`."""
    return run(compose_settings(TrainSettings, "train", overrides))


def run(settings: TrainSettings) -> Finished:
    table = read_table(settings.data)
    lattice = supported_space(table, settings.data.is_paper_problem).lattice()
    output = Output("train", settings, FILES, table)
    # Shown on a terminal only: two stages are no use in a log.
    with tqdm(desc="Fitting the surrogate", bar_format="{desc}", leave=False, disable=None) as bar:
        configure_jax()
        from jaxfoil.search.run import search  # after the checks: JAX takes a second to import

        landscape = survey(table, lattice, settings.surrogate)
        bar.set_description_str("Training the agent")
        goal = set_goal(landscape.on_lattice, settings.data, settings.reward)
        found = search(lattice, goal.rewards, goal.tolerance, settings.agent, settings.seed)
    result = as_result(landscape, goal, found)
    summary = summarise(result, landscape, bundled=settings.data.path is None)
    return output.finish(result, as_files(landscape, goal, found), summary)


if __name__ == "__main__":
    # Python cannot interrupt the agent's compiled loop, and all writes are atomic.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    main("train", TrainSettings, run)
