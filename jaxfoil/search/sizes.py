"""The settings that shape a compiled program, and the memory that they need."""

from typing import NamedTuple

from jaxfoil.search.settings import AgentSettings

MOST_LANES = 128
BATCH_BYTES = 2 * 2**30


class Shapes(NamedTuple):
    """Static settings: each combination compiles once."""

    environments: int
    episode_steps: int
    round_steps: int
    max_rounds: int
    updates_per_step: int
    batch_size: int
    replay_size: int
    hidden_layers: int
    hidden_width: int
    sharpen_reward: bool
    reuse_policy: bool


def shapes_of(settings: AgentSettings) -> Shapes:
    return Shapes(*(getattr(settings, name) for name in Shapes._fields))


def run_bytes(shapes: Shapes, designs: int, inputs: int, actions: int) -> int:
    """A bound on one run's arrays, known before anything is compiled."""
    width, layers = shapes.hidden_width, shapes.hidden_layers
    weights = width * (inputs + actions + layers * width)
    replay = 8 * (shapes.replay_size + shapes.environments)
    draws = 16 * (shapes.environments + shapes.updates_per_step * shapes.batch_size)
    forward = max(designs, shapes.environments) * (inputs + 2 * width + 2 * actions)
    update = 3 * shapes.batch_size * (inputs + 2 * layers * width + actions)
    return 4 * (12 * weights + replay + draws + forward + update + 8 * shapes.max_rounds)


def lanes_for(platform: str, size: int) -> int:
    """How many runs of `size` bytes share a call.

    Rounding changes with the number of lanes, and learning amplifies it. So the number never
    depends on the sweep or on free memory, and a short batch is padded. One run fills a core.
    """
    return 1 if platform == "cpu" else min(max(BATCH_BYTES // size, 1), MOST_LANES)
