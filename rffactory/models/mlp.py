"""A small fully connected network, for features that are a list of measurements."""

import math

from pydantic import Field
from torch import nn

from rffactory.models.base import LearningRate, NetworkParams, Task
from rffactory.models.blocks.size import Size, stage


class Params(NetworkParams):
    width: int = Field(64, ge=2, le=4096, description="Units in each hidden layer.")
    depth: int = Field(2, ge=0, le=16, description="Hidden layers.")
    learning_rate: LearningRate = 1e-2

    def stages(self, axes: dict[str, int]) -> list[Size]:
        weights = self.width * (math.prod(axes.values()) + (self.depth - 1) * self.width)
        return [stage(weights, places=1, width=self.width)] if self.depth else []


def build(params: Params, task: Task) -> nn.Module:
    size = math.prod(task.axes.values())
    layers: list[nn.Module] = [nn.Flatten(), nn.BatchNorm1d(size, momentum=None)]
    for _ in range(params.depth):
        layers += [nn.Linear(size, params.width), nn.GELU()]
        size = params.width
    return nn.Sequential(*layers, nn.Linear(size, task.outputs))
