"""The agent's default settings, read from the file that users get."""

from pathlib import Path

from omegaconf import OmegaConf

from jaxfoil.search.settings import AgentSettings

DEFAULTS = AgentSettings(**OmegaConf.load(Path(__file__).parents[2] / "conf/agent/default.yaml"))
