"""A vision transformer. It can start from vit_mae."""

from typing import ClassVar

import torch
from pydantic import Field
from torch import nn

from rffactory.core.settings import Settings
from rffactory.models.base import NetworkParams, Share, Task
from rffactory.models.blocks.images import ImageInput, start_small
from rffactory.models.blocks.transformer import Encoder, TransformerShape


class Params(NetworkParams, TransformerShape):
    encoder: ClassVar[type[Settings] | None] = TransformerShape
    takes_image: ClassVar[bool] = True

    drop_path: Share = Field(0.1, description="How often the last layer is skipped in training; the first never is.")


class Network(nn.Module):
    def __init__(self, params: Params, task: Task) -> None:
        super().__init__()
        self.input = ImageInput(task, params.patch)
        self.encoder = Encoder(params, self.input, params.drop_path)
        self.head = nn.Linear(params.width, task.outputs)
        start_small(self)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return self.head(self.encoder(self.input(features))[:, 0])


def build(params: Params, task: Task) -> Network:
    return Network(params, task)
