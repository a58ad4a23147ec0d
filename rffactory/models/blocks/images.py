"""Features as the pictures that vision networks expect."""

import torch
from torch import nn

from rffactory.models.base import Task

IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class ImageInput(nn.Module):
    """Pads to whole patches. One channel becomes three, standardised as is usual for photographs."""

    mean: torch.Tensor
    deviation: torch.Tensor

    def __init__(self, task: Task, patch: int) -> None:
        super().__init__()
        self.shape = channels, rows, columns = task.image_shape
        self.channels = 3 if channels == 1 else channels
        self.grid = -(-rows // patch), -(-columns // patch)
        self.padding = (0, -columns % patch, 0, -rows % patch)
        for name, values, neutral in (("mean", IMAGENET_MEAN, 0.0), ("deviation", IMAGENET_DEVIATION, 1.0)):
            self.register_buffer(name, torch.tensor(values if channels == 1 else [neutral])[:, None, None], False)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        padded = nn.functional.pad(features.reshape(len(features), *self.shape), self.padding)
        return ((padded - self.mean) / self.deviation).contiguous(memory_format=torch.channels_last)

    def undo(self, images: torch.Tensor) -> torch.Tensor:
        """The first channel, as it came in."""
        return (images * self.deviation + self.mean)[:, 0, : self.shape[1], : self.shape[2]]


class DropPath(nn.Module):
    """Drops a residual branch whole, for each example apart."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if not self.training or not self.rate:
            return x
        return x * x.new_empty(len(x), *[1] * (x.ndim - 1)).bernoulli_(1 - self.rate).div_(1 - self.rate)


def start_small(network: nn.Module) -> None:
    """Weights from a normal distribution of deviation 0.02, and biases of zero."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.normal_(layer.weight, std=0.02)
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)


def start_for_relu(network: nn.Module) -> None:
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight, mode="fan_out", nonlinearity="relu")
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)
