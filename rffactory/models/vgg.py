"""A plain stack of 3x3 convolutions under two dense layers (Simonyan and Zisserman 2015)."""

from typing import ClassVar, Literal

from pydantic import Field
from torch import nn

from rffactory.models.base import NetworkParams, Task
from rffactory.models.blocks.images import ImageInput, start_for_relu
from rffactory.models.blocks.size import Size, patches, stage

CONVOLUTIONS = {11: (1, 1, 2, 2, 2), 13: (2, 2, 2, 2, 2), 16: (2, 2, 3, 3, 3), 19: (2, 2, 4, 4, 4)}


class Params(NetworkParams):
    takes_image: ClassVar[bool] = True

    layers: Literal[11, 13, 16, 19] = Field(16, description="Which VGG.")
    width: int = Field(
        64, ge=2, le=512, description="Channels in the first stage; the last two have eight times as many."
    )
    hidden: int = Field(4096, ge=2, le=16_384, description="Units in each dense layer.")
    batch_norm: bool = Field(False, description="Normalise after each convolution.")
    head: Literal["dense", "pooled"] = Field(
        "dense", description="pooled: one mean over the picture, and one dense layer."
    )

    def stages(self, axes: dict[str, int]) -> list[Size]:
        widths = [3, *(self.width << min(level, 3) for level in range(5))]
        inputs = widths[-1] if self.head == "pooled" else widths[-1] * min(patches(axes, 32), 49) + self.hidden
        return [stage(inputs * self.hidden, places=1, width=self.hidden)] + [
            stage(9 * width * (before + (count - 1) * width), places=patches(axes, 32) * 4 ** (5 - level), width=width)
            for level, (count, before, width) in enumerate(
                zip(CONVOLUTIONS[self.layers], widths, widths[1:], strict=False)
            )
        ]


def build(params: Params, task: Task) -> nn.Module:
    image = ImageInput(task, 32)
    channels = image.channels
    layers: list[nn.Module] = [image]
    for level, count in enumerate(CONVOLUTIONS[params.layers]):
        width = params.width << min(level, 3)
        for _ in range(count):
            norm = nn.BatchNorm2d(width) if params.batch_norm else nn.Identity()
            layers += [nn.Conv2d(channels, width, 3, padding=1), norm, nn.ReLU(inplace=True)]
            channels = width
        layers.append(nn.MaxPool2d(2))
    pooled = params.head == "pooled"
    rows, columns = (min(side, 1 if pooled else 7) for side in image.grid)
    layers += [nn.AdaptiveAvgPool2d((rows, columns)), nn.Flatten()]
    for n_in in (channels * rows * columns, params.hidden)[: 1 if pooled else 2]:
        layers += [nn.Linear(n_in, params.hidden), nn.ReLU(), nn.Dropout(0.5)]
    network = nn.Sequential(*layers, nn.Linear(params.hidden, task.outputs))
    start_for_relu(network)
    for layer in network:
        if pooled and isinstance(layer, nn.Linear):
            nn.init.normal_(layer.weight, std=0.01)
            nn.init.zeros_(layer.bias)
    return network
