"""The same network, loss, optimiser and schedule in PyTorch, for `surrogate_speed`."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from torch import nn

from jaxfoil.surrogate.fitting import SECOND_MOMENT_DECAY, WARM_UP_SHARE
from jaxfoil.surrogate.model import Scale
from jaxfoil.surrogate.settings import SurrogateSettings


class Network(nn.Module):
    def __init__(self, inputs: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.hidden = nn.Sequential()
        for before, after in pairwise((inputs, *widths)):
            normalise = nn.BatchNorm1d(after, momentum=1)
            self.hidden.extend([nn.Linear(before, after, bias=False), normalise, nn.SiLU()])
        self.projection = nn.Linear(inputs, widths[-1], bias=False)
        self.head = nn.Linear(widths[-1], 1)
        nn.init.zeros_(self.head.weight)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.head(self.hidden(inputs) + self.projection(inputs))[:, 0]


def warm_up(threads: int) -> None:
    """The first optimiser of a process imports much of PyTorch, and imports are not timed."""
    torch.set_num_threads(threads)
    torch.optim.AdamW([torch.zeros(1, requires_grad=True)], fused=True)


def fit(
    designs: np.ndarray, actual: np.ndarray, settings: SurrogateSettings
) -> Callable[[np.ndarray], np.ndarray]:
    torch.manual_seed(settings.seed)
    input_scale, output_scale = Scale.of(designs), Scale.of(actual)
    inputs = torch.from_numpy(input_scale.standardise(designs))
    targets = torch.from_numpy(output_scale.standardise(actual))
    network = Network(inputs.shape[1], settings.widths)
    optimiser = torch.optim.AdamW(
        network.parameters(),
        betas=(0.9, SECOND_MOMENT_DECAY),
        weight_decay=settings.weight_decay,
        fused=True,
    )
    order, size = torch.randperm(len(inputs)), min(settings.batch_size, len(inputs))
    for step in range(settings.steps):
        done = (step + 0.5) / settings.steps
        rows = slice(None)
        if size < len(order):
            rows = order[torch.arange(step * size, (step + 1) * size) % len(order)]
        optimiser.param_groups[0]["lr"] = settings.learning_rate * min(
            done / WARM_UP_SHARE, 1 - done
        )
        optimiser.zero_grad()
        nn.functional.huber_loss(
            network(inputs[rows]), targets[rows], delta=settings.huber_delta
        ).backward()
        optimiser.step()
    network(inputs)
    network.eval()

    @torch.no_grad()
    def predict(rows: np.ndarray) -> np.ndarray:
        standard = network(torch.from_numpy(input_scale.standardise(rows))).numpy()
        return output_scale.mean + output_scale.spread * standard

    return predict
