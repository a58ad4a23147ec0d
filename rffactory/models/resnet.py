"""A residual network (He et al. 2016)."""

from typing import ClassVar, Literal

import torch
from pydantic import Field
from torch import nn

from rffactory.models.base import NetworkParams, Task
from rffactory.models.blocks.images import ImageInput, start_for_relu
from rffactory.models.blocks.size import Size, patches, stage

BLOCKS = {10: (1, 1, 1, 1), 18: (2, 2, 2, 2), 34: (3, 4, 6, 3), 50: (3, 4, 6, 3), 101: (3, 4, 23, 3)}


class Params(NetworkParams):
    takes_image: ClassVar[bool] = True

    layers: Literal[10, 18, 34, 50, 101] = Field(50, description="Which ResNet.")
    width: int = Field(64, ge=2, le=512, description="Channels in the first stage; each later one has twice as many.")

    def stages(self, axes: dict[str, int]) -> list[Size]:
        stem = stage(147 * self.width, places=patches(axes, 2), width=self.width)
        return [stem] + [
            stage(17 * count * (width := self.width << level) ** 2, places=patches(axes, 4 << level), width=4 * width)
            for level, count in enumerate(BLOCKS[self.layers])
        ]


def _convolve(n_in: int, n_out: int, kernel: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(n_in, n_out, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(n_out))


class _Block(nn.Module):
    def __init__(self, n_in: int, width: int, stride: int, *, bottleneck: bool) -> None:
        super().__init__()
        self.n_out = 4 * width if bottleneck else width
        if bottleneck:
            steps = [_convolve(n_in, width, 1), nn.ReLU(), _convolve(width, width, 3, stride)]
        else:
            steps = [_convolve(n_in, width, 3, stride)]
        self.branch = nn.Sequential(*steps, nn.ReLU(), _convolve(width, self.n_out, 1 if bottleneck else 3))
        self.shortcut = nn.Identity() if (n_in, stride) == (self.n_out, 1) else _convolve(n_in, self.n_out, 1, stride)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return (self.branch(x) + self.shortcut(x)).relu()


def build(params: Params, task: Task) -> nn.Module:
    image, channels = ImageInput(task, 1), params.width
    layers = [image, _convolve(image.channels, channels, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
    for level, count in enumerate(BLOCKS[params.layers]):
        for place in range(count):
            stride = 2 if level > 0 and place == 0 else 1
            block = _Block(channels, params.width << level, stride, bottleneck=params.layers >= 50)
            layers.append(block)
            channels = block.n_out
    network = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, task.outputs))
    start_for_relu(network)
    return network
