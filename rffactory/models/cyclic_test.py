"""The cyclic autocorrelation test: the strongest line names the class, and none over a threshold is empty air.

Training only decides whose each line is: the class in which it is strongest on average.
"""

import math
from typing import ClassVar

import torch
from pydantic import Field

from rffactory.models.base import ModelParams, Task
from rffactory.models.blocks.classical import Fitted

SHARPNESS = 100.0  # a test has no doubt, so the logits are set far apart


class Params(ModelParams):
    rejects: ClassVar[bool] = True

    false_alarm: float = Field(0.1, gt=0, lt=1, description="How often white noise passes the threshold, at each line.")

    def check(self, axes: dict[str, int]) -> None:
        if list(axes) != ["line"]:
            raise ValueError("this model takes the feature {kind: cyclic_lines}")


class Test(Fitted):
    owners: torch.Tensor
    """(lines + 1, outputs), with the threshold as the last line."""

    def __init__(self, params: Params, task: Task) -> None:
        super().__init__(task, "owners")
        self.threshold = -math.log(params.false_alarm)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        lines = torch.nn.functional.pad(features, (0, 1), value=self.threshold)
        return SHARPNESS * (lines[..., None] * self.owners).amax(1).log1p()


def build(params: Params, task: Task) -> Test:
    return Test(params, task)


def fit(params: Params, model: Test, features: torch.Tensor, targets: torch.Tensor) -> None:
    means = torch.stack([features[targets == target].mean(0) for target in range(int(targets.max()) + 1)])
    # With no output for empty air, the recipe has a background class, in which the lines are weakest.
    empty = model.outputs - 1 if len(means) < model.outputs else int(means.amax(1).argmin())
    model.owners = torch.eye(model.outputs)[[*means.argmax(0).tolist(), empty]]
