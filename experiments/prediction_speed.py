"""Predictions from a saved run, beside the same networks in PyTorch.

uv run --group peers python -m experiments.prediction_speed
"""

import time
import timeit
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
import torch

import jaxfoil
from experiments.recording import record
from experiments.surrogate_peer import Network
from jaxfoil.train import train

DESIGN = [30.0, 15.0, 4.0, 1.0]


def best(call: Callable[[], object], number: int) -> float:
    return min(timeit.repeat(call, number=number, repeat=5)) / number


def main() -> None:
    with TemporaryDirectory() as folder:
        saved = jaxfoil.load(train(out=folder, report={"page": False}).folder)
    networks = [Network(len(DESIGN), (128, 64, 32)).eval() for _ in saved.outputs]

    @torch.inference_mode()
    def in_torch(chosen: list[Network], designs: np.ndarray) -> list[torch.Tensor]:
        """Without the checks and the scaling that ours includes. Chunks stay in the cache."""
        rows = torch.as_tensor(designs, dtype=torch.float32)
        return [
            network(part)
            for network in chosen
            for part in (rows.split(2048) if len(rows) > 1 else [rows])
        ]

    seconds = {}
    for count, number in (1, 2000), (1_000_000, 1):
        designs = np.tile(DESIGN, (count, 1))
        start = time.perf_counter()
        saved.predict(designs)
        seconds[count] = {
            "jaxfoil, first call": time.perf_counter() - start,
            "jaxfoil, three outputs": best(partial(saved.predict, designs), number),
            "PyTorch, three outputs": best(partial(in_torch, networks, designs), number),
            "PyTorch, one output": best(partial(in_torch, networks[:1], designs), number),
        }
        print(count, seconds[count])
    record("prediction_speed", seconds)


if __name__ == "__main__":
    main()
