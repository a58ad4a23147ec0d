"""A vote among the nearest training rows, by Euclidean distance between flattened features."""

import torch
from pydantic import Field

from rffactory.models.base import ModelParams, Task
from rffactory.models.blocks.classical import Fitted, squared_distances


class Params(ModelParams):
    neighbours: int = Field(5, ge=1, le=10_000, description="How many rows vote.")


class Neighbours(Fitted):
    rows: torch.Tensor
    targets: torch.Tensor

    def __init__(self, params: Params, task: Task) -> None:
        super().__init__(task, "rows", "targets")
        self.neighbours = params.neighbours

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        distances = squared_distances(features.flatten(1), self.rows)
        nearest = distances.topk(min(self.neighbours, len(self.rows)), largest=False).indices
        return (torch.nn.functional.one_hot(self.targets[nearest], self.outputs).sum(1) + 1e-3).log()


def build(params: Params, task: Task) -> Neighbours:
    return Neighbours(params, task)


def fit(params: Params, model: Neighbours, features: torch.Tensor, targets: torch.Tensor) -> None:
    model.rows, model.targets = features.flatten(1), targets
