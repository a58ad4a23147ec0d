"""For the multiscale feature: one small network judges each burst, and another the best and the sum of its findings."""

import torch
from pydantic import Field
from torch import nn
from torch.nn.functional import dropout

from rffactory.features.multiscale import FACTS, POINTS, PROFILE_VALUES
from rffactory.models.base import BatchSize, LearningRate, NetworkParams, Share, Task, WeightDecay


class Params(NetworkParams):
    width: int = Field(128, ge=2, le=4096, description="Units in each hidden layer.")
    dropout: Share = Field(
        0.2, description="The share of a burst's values left out in training. Half as many findings are."
    )
    mirror: bool = Field(True, description="Train on bursts reversed in time or in frequency too.")
    batch_size: BatchSize = 128
    learning_rate: LearningRate = 3e-3
    weight_decay: WeightDecay = 0.3

    def check(self, axes: dict[str, int]) -> None:
        super().check(axes)
        if "burst" not in axes:
            raise ValueError("this model takes the feature {kind: multiscale}")


class Network(nn.Module):
    def __init__(self, params: Params, task: Task) -> None:
        super().__init__()
        values, width = task.axes["value"], params.width
        self.mirror = params.mirror
        self.norm, self.dropout = nn.BatchNorm1d(values), params.dropout
        self.each = nn.Sequential(nn.Linear(values, width), nn.SiLU(), nn.Linear(width, width), nn.SiLU())
        self.head = nn.Sequential(nn.Linear(2 * width, width), nn.SiLU(), nn.Linear(width, task.outputs))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        if self.training and self.mirror:
            features = _mirrored(features)
        values, scores = self.norm(features.flatten(0, 1)).view_as(features), features[..., :1]
        if self.training:
            values = torch.cat([values[..., : len(FACTS)], dropout(values[..., len(FACTS) :], self.dropout)], dim=-1)
        findings = self.each(values) * (scores > 0)
        pooled = torch.cat([findings.amax(1), findings.sum(1) / 3], dim=1)
        return self.head(dropout(pooled, self.dropout / 2, self.training))


def _mirrored(features: torch.Tensor) -> torch.Tensor:
    """With each example's profiles in time reversed half of the time, and likewise those in frequency."""
    rest, profiles = features[..., :-PROFILE_VALUES], features[..., -PROFILE_VALUES:].unflatten(-1, (2, -1, POINTS))
    turned = torch.rand(len(features), 1, 2, 1, 1, device=features.device) < 0.5
    return torch.cat([rest, torch.where(turned, profiles.flip(-1), profiles).flatten(2)], dim=-1)


def build(params: Params, task: Task) -> nn.Module:
    return Network(params, task)
