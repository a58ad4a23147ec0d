"""For the multiscale feature: one small network judges each burst, and another the best and the sum of its findings."""

import torch
from pydantic import Field
from torch import nn

from rffactory.features.multiscale import FACTS, POINTS
from rffactory.models.base import NetworkParams, Share, Task


class Params(NetworkParams):
    width: int = Field(128, ge=2, le=4096, description="Units in each hidden layer.")
    dropout: Share = Field(0.2, description="The share of a burst's values, and of hidden units, left out in training.")
    mirror: bool = Field(True, description="Train on bursts reversed in time or in frequency too.")
    batch_size: int = Field(128, ge=2, le=65_536, description=NetworkParams.model_fields["batch_size"].description)
    learning_rate: float = Field(3e-3, gt=0, le=10, description="AdamW's peak rate.")
    weight_decay: float = Field(0.3, ge=0, le=10, description=NetworkParams.model_fields["weight_decay"].description)

    def check(self, axes: dict[str, int]) -> None:
        super().check(axes)
        if "burst" not in axes:
            raise ValueError("this model takes the feature {kind: multiscale}")


class Network(nn.Module):
    def __init__(self, params: Params, task: Task) -> None:
        super().__init__()
        values, width = task.axes["value"], params.width
        self.mirror = params.mirror
        self.norm, self.drop = nn.BatchNorm1d(values), nn.Dropout(params.dropout)
        self.each = nn.Sequential(nn.Linear(values, width), nn.GELU(), nn.Linear(width, width), nn.GELU())
        self.head = nn.Sequential(nn.Linear(2 * width, width), nn.GELU(), nn.Linear(width, task.outputs))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        if self.training and self.mirror:
            features = _mirrored(features)
        values = self.norm(features.flatten(0, 1)).view_as(features)
        values = torch.cat([values[..., : len(FACTS)], self.drop(values[..., len(FACTS) :])], dim=-1)
        findings = self.each(values) * (features[..., :1] > 0)
        return self.head(self.drop(torch.cat([findings.amax(1), findings.sum(1) / 3], dim=1)))


def _mirrored(features: torch.Tensor) -> torch.Tensor:
    """With each example's profiles in time reversed half of the time, and likewise those in frequency."""
    facts, profiles = features[..., : len(FACTS)], features[..., len(FACTS) :].unflatten(-1, (2, -1, POINTS))
    turned = torch.rand(len(features), 1, 2, 1, 1, device=features.device) < 0.5
    return torch.cat([facts, torch.where(turned, profiles.flip(-1), profiles).flatten(2)], dim=-1)


def build(params: Params, task: Task) -> nn.Module:
    return Network(params, task)
