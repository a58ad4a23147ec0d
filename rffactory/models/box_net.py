"""For scenes: a small convolutional network that boxes and names every burst in a spectrogram."""

import math

import torch
from pydantic import Field
from torch import nn
from torch.nn.functional import interpolate, pad

from rffactory.models.base import BatchSize, DetectorParams, LearningRate, Task
from rffactory.models.blocks.detector import Detector
from rffactory.models.blocks.size import Size, stage

LEAST_STEPS = 3


class Params(DetectorParams):
    width: int = Field(16, ge=2, le=256, description="Half the channels in the first layer, and a quarter of the last.")
    cells: int = Field(32, ge=4, le=512, description="The most cells along time or frequency. A cell finds one burst.")
    batch_size: BatchSize = Field(16, description="Scenes in a step.")
    learning_rate: LearningRate = 4e-3

    def stages(self, axes: dict[str, int]) -> list[Size]:
        rows, columns, width = axes["frequency"], axes["time"], self.width
        cells = min(rows, self.cells) * min(columns, self.cells)
        return [
            stage(300 * width, places=rows * columns / 16, width=2 * width),
            stage(950 * width**2, places=cells / 4, width=16 * width),
        ]


def build(params: Params, task: Task) -> nn.Module:
    return BoxNet(params, task)


class BoxNet(Detector):
    """Down to the grid of cells; then on down and up again, so that each cell sees the far ends of its burst."""

    def __init__(self, params: Params, task: Task) -> None:
        channels, rows, columns = task.image_shape
        by_row, by_column = (max(math.ceil(math.log2(size / params.cells)), 0) for size in (rows, columns))
        width, wide = params.width, 4 * params.width
        super().__init__(wide, task.outputs, (rows, columns), (2**by_row, 2**by_column))
        self.input_shape, self.uses_carrier = task.image_shape, task.uses_carrier
        self.patch = tuple(2 ** min(steps, 2) for steps in (by_row, by_column))  # is taken in whole, as channels
        down, channels = [_layer((channels + task.uses_carrier) * math.prod(self.patch), 2 * width)], 2 * width
        for depth in range(2, max(by_row, by_column, LEAST_STEPS)):
            down.append(_layer(channels, 3 * width, (2 if depth < by_row else 1, 2 if depth < by_column else 1)))
            channels = 3 * width
        self.fine = nn.Sequential(*down)
        self.middle = nn.Sequential(_layer(channels, wide, (2, 2)), _layer(wide, wide))
        self.coarse = nn.Sequential(_layer(wide, wide, (2, 2)), _layer(wide, wide), _layer(wide, wide, dilation=2))
        self.up_to_middle, self.side = _layer(wide, wide), _layer(channels, wide, size=1)
        self.up_to_fine = nn.Sequential(_layer(wide, wide, size=1), _layer(wide, wide, size=1))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def describe(self, features: torch.Tensor) -> torch.Tensor:
        x = features.reshape(len(features), *self.input_shape)
        if self.uses_carrier:
            x = torch.cat([x, torch.linspace(-1, 1, x.shape[2], device=x.device)[:, None].expand_as(x[:, :1])], dim=1)
        (rows, columns), (high, long) = x.shape[2:], self.patch
        x = pad(x, (0, -columns % long, 0, -rows % high)).unflatten(3, (-1, long)).unflatten(2, (-1, high))
        fine = self.fine(x.permute(0, 1, 3, 5, 2, 4).flatten(1, 3).contiguous(memory_format=torch.channels_last))
        middle = self.middle(fine)
        middle = self.up_to_middle(middle + _doubled(self.coarse(middle), middle))
        return self.up_to_fine(self.side(fine) + _doubled(middle, fine))


def _doubled(x: torch.Tensor, like: torch.Tensor) -> torch.Tensor:
    return interpolate(x, scale_factor=2.0, mode="bilinear")[..., : like.shape[2], : like.shape[3]]


def _layer(n_in: int, n_out: int, stride: tuple[int, int] = (1, 1), *, size: int = 3, dilation: int = 1) -> nn.Module:
    convolve = nn.Conv2d(n_in, n_out, size, stride, size // 2 * dilation, dilation, bias=False)
    return nn.Sequential(convolve, nn.BatchNorm2d(n_out), nn.ReLU(inplace=True))
