"""Pre-training without labels for vit: the masked autoencoder of He et al. (2022)."""

import math
from typing import ClassVar

import torch
from pydantic import Field
from torch import nn

from rffactory.core.settings import Settings
from rffactory.models.base import MaskRatio, PretrainingParams, Task
from rffactory.models.blocks.images import start_small
from rffactory.models.blocks.masking import MaskedAutoencoder
from rffactory.models.blocks.size import Size
from rffactory.models.blocks.transformer import Encoder, Layer, TransformerShape, places

HEAD_WIDTH = 32


class Params(TransformerShape, PretrainingParams):
    encoder: ClassVar[type[Settings] | None] = TransformerShape

    mask_ratio: MaskRatio = 0.75
    decoder_width: int = Field(512, ge=32, le=4096, multiple_of=HEAD_WIDTH, description="Values in a decoder's token.")
    decoder_depth: int = Field(8, ge=1, le=64, description="Layers in the decoder.")

    def stages(self, axes: dict[str, int]) -> list[Size]:
        width = self.decoder_width
        return super().stages(axes) + self.stack(axes, width, self.decoder_depth, width // HEAD_WIDTH)


class Network(MaskedAutoencoder):
    def __init__(self, params: Params, task: Task) -> None:
        super().__init__(params, task)
        width = params.decoder_width
        self.encoder = Encoder(params, self.input)
        self.project = nn.Linear(params.width, width)
        self.token = nn.Parameter(0.02 * torch.randn(width))
        self.places = places(math.prod(self.input.grid) + 1, width)
        layers = (Layer(width, width // HEAD_WIDTH) for _ in range(params.decoder_depth))
        self.decoder = nn.Sequential(
            *layers, nn.LayerNorm(width, 1e-6), nn.Linear(width, params.patch**2 * self.input.channels)
        )
        start_small(self)

    def forward(self, images: torch.Tensor, visible: torch.Tensor) -> torch.Tensor:
        shown = nn.functional.pad(visible.flatten(1), (1, 0), value=1).bool()
        tokens = self.token.expand(*shown.shape, -1).masked_scatter(
            shown[..., None], self.project(self.encoder(images, visible)).float()
        )
        return self.decoder(tokens + self.places)[:, 1:].unflatten(1, self.input.grid)


def build(params: Params, task: Task) -> Network:
    return Network(params, task)
