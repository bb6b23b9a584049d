"""The agent's default settings, read from the file that users get, and a batch of one."""

from pathlib import Path

import jax
from omegaconf import OmegaConf

from jaxfoil.search.ddqn import train
from jaxfoil.search.settings import AgentSettings

DEFAULTS = AgentSettings(**OmegaConf.load(Path(__file__).parents[2] / "conf/agent/default.yaml"))


def train_one(world, shapes, numbers):
    trained = train(world, shapes, jax.tree.map(lambda leaf: leaf[None], numbers))
    return jax.tree.map(lambda leaf: leaf[0], jax.device_get(trained))
