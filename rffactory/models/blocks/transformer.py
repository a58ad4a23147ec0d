"""The vision transformer's encoder (Dosovitskiy et al. 2021)."""

from typing import Self

import torch
from pydantic import Field, model_validator
from torch import nn

from rffactory.models.blocks.images import DropPath, ImageInput
from rffactory.models.blocks.size import Size, Sized, patches, stage


class TransformerShape(Sized):
    width: int = Field(768, ge=4, le=4096, description="Values in a token. The defaults make ViT-B/16.")
    depth: int = Field(12, ge=1, le=64, description="Transformer layers.")
    heads: int = Field(12, ge=1, le=64, description="Attention heads, which must divide `width`.")
    patch: int = Field(16, ge=2, le=256, description="The side of the square that makes a token.")

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"`heads` is {self.heads}, which does not divide `width`, {self.width}")
        return self

    def stages(self, axes: dict[str, int]) -> list[Size]:
        return self.stack(axes, self.width, self.depth, self.heads)

    def stack(self, axes: dict[str, int], width: int, depth: int, heads: int) -> list[Size]:
        """The dense layers, with the one that meets the patches; and attention, whose softmax costs as 32 products."""
        tokens = patches(axes, self.patch)
        dense = stage(width * (12 * width * depth + 3 * self.patch**2), places=tokens, width=4 * width)
        return [dense, Size(0, depth * tokens**2 * (2 * width + 32 * heads), 0)]


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, drop_path: float = 0.0) -> None:
        super().__init__()
        self.heads, self.drop = heads, DropPath(drop_path)
        self.project = nn.Sequential(nn.LayerNorm(width, 1e-6), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.mix = nn.Sequential(
            nn.LayerNorm(width, 1e-6), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        query, key, value = self.project(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = nn.functional.scaled_dot_product_attention(query, key, value)
        x = x + self.drop(self.merge(attended.transpose(1, 2).flatten(2)))
        return x + self.drop(self.mix(x))


def places(count: int, width: int) -> nn.Parameter:
    return nn.Parameter(0.02 * torch.randn(count, width))


class Encoder(nn.Module):
    def __init__(self, shape: TransformerShape, image: ImageInput, drop_path: float = 0.0) -> None:
        super().__init__()
        self.embed = nn.Conv2d(image.channels, shape.width, shape.patch, shape.patch)
        self.summary = nn.Parameter(torch.zeros(shape.width))
        self.places = places(image.grid[0] * image.grid[1] + 1, shape.width)
        rates = (drop_path * layer / max(shape.depth - 1, 1) for layer in range(shape.depth))
        self.layers = nn.Sequential(
            *(Layer(shape.width, shape.heads, rate) for rate in rates), nn.LayerNorm(shape.width, 1e-6)
        )

    def forward(self, images: torch.Tensor, visible: torch.Tensor | None = None) -> torch.Tensor:
        """(batch, tokens, width): the summary token, then each visible patch's."""
        tokens = self.embed(images).flatten(2).transpose(1, 2) + self.places[1:]
        if visible is not None:
            tokens = tokens[visible.flatten(1).bool()].unflatten(0, (len(images), -1))
        return self.layers(torch.cat([(self.summary + self.places[0]).expand(len(images), 1, -1), tokens], dim=1))
