"""Pre-training without labels for convnext_v2: a fully convolutional masked autoencoder."""

from typing import ClassVar

import torch
from pydantic import Field
from torch import nn

from rffactory.core.settings import Settings
from rffactory.models.base import PretrainingParams, Task
from rffactory.models.blocks.convnext import Block, ConvNextShape, Depth, Encoder, Width
from rffactory.models.blocks.images import start_small
from rffactory.models.blocks.masking import MaskedAutoencoder
from rffactory.models.blocks.size import Size, patches, stage


class Params(ConvNextShape, PretrainingParams):
    encoder: ClassVar[type[Settings] | None] = ConvNextShape

    decoder_width: Width = Field(128, description="Channels in the decoder.")
    decoder_depth: Depth = Field(1, description="Blocks in the decoder.")

    def stages(self, axes: dict[str, int]) -> list[Size]:
        width = self.decoder_width
        weights = width * (self.widths[-1] + 8 * width * self.decoder_depth + 3 * self.patch**2)
        return [*super().stages(axes), stage(weights, places=patches(axes, self.patch), width=4 * width)]


class Network(MaskedAutoencoder):
    def __init__(self, params: Params, task: Task) -> None:
        super().__init__(params, task)
        width = params.decoder_width
        self.encoder = Encoder(params, self.input.channels, grn=True)
        self.project = nn.Linear(params.widths[-1], width)
        self.token = nn.Parameter(0.02 * torch.randn(width))
        blocks = (Block(width, grn=True) for _ in range(params.decoder_depth))
        self.decoder = nn.Sequential(*blocks, nn.Linear(width, params.patch**2 * self.input.channels))
        start_small(self)

    def forward(self, images: torch.Tensor, visible: torch.Tensor) -> torch.Tensor:
        encoded = self.project(self.encoder(images, visible))
        return self.decoder(torch.where(visible[..., None] > 0, encoded, self.token))


def build(params: Params, task: Task) -> Network:
    return Network(params, task)
