"""A small convolutional network, for a spectrogram or for IQ, that trains in minutes on a laptop."""

import torch
from pydantic import Field
from torch import nn

from rffactory.models.base import FreshNoise, LearningRate, NetworkParams, Task
from rffactory.models.blocks.size import Size, stage


class Params(NetworkParams):
    width: int = Field(16, ge=2, le=256, description="Channels in the first layer; the last has four times as many.")
    learning_rate: LearningRate = 3e-3
    fresh_noise: FreshNoise = True

    def stages(self, axes: dict[str, int]) -> list[Size]:
        cells, width = axes.get("frequency", 1) * axes.get("time", 1), self.width
        return [
            stage(15 * width, places=cells / 4, width=width),
            stage(370 * width**2, places=cells / 128, width=4 * width),
        ]

    def check(self, axes: dict[str, int]) -> None:
        super().check(axes)
        if "time" not in axes:
            raise ValueError("this model takes a feature that runs over time. Use mlp, random_forest or svm")


def build(params: Params, task: Task) -> nn.Module:
    return CompactCnn(params.width, task)


class CompactCnn(nn.Module):
    """Local shapes in time and frequency, pooled over frequency; then rhythm, by dilated convolutions over time."""

    def __init__(self, width: int, task: Task, *, columns_left: int = 32) -> None:
        super().__init__()
        self.input_shape = channels, rows, columns = task.image_shape
        layers: list[nn.Module] = []
        for depth in range(12):
            if depth >= 4 and rows <= 8 and columns <= columns_left:
                break
            out, is_picture = width * min(depth + 1, 4), self.input_shape[1] > 1
            time_stride, time_kernel = (2, 5 if depth == 0 else 3) if is_picture else (4, 9)
            stride = (2 if rows > 4 else 1, time_stride if columns > columns_left else 1)
            layers.append(_Layer(channels, out, (3 if rows > 1 else 1, time_kernel), stride, wraps=task.wraps))
            channels, rows, columns = out, -(-rows // stride[0]), -(-columns // stride[1])
            if depth == 0 and task.uses_carrier and rows > 1:
                layers.append(_Position(channels, rows))
        self.shapes = nn.Sequential(*layers).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.merge = _over_time(2 * channels, channels, dilation=1)
        self.rhythm = nn.ModuleList(_over_time(channels, channels, dilation=dilation) for dilation in (2, 4))
        self.head = nn.Linear(2 * channels, task.outputs)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = x.reshape(len(x), *self.input_shape).contiguous(memory_format=torch.channels_last)
        x = self.merge(_pool(self.shapes(x).permute(0, 2, 3, 1)).transpose(1, 2))
        for layer in self.rhythm:
            x = x + layer(x)
        return self.head(_pool(x.transpose(1, 2)))


class _Layer(nn.Module):
    def __init__(self, n_in: int, n_out: int, kernel: tuple[int, int], stride: tuple[int, int], *, wraps: bool) -> None:
        super().__init__()
        self.wraps = wraps and kernel[0] > 1
        padding = (0 if self.wraps else kernel[0] // 2, kernel[1] // 2)
        self.convolve = nn.Conv2d(n_in, n_out, kernel, stride, padding, bias=False)
        self.norm = nn.BatchNorm2d(n_out)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if self.wraps:
            # Split, and in the order in which they lie in memory: slices would each have a gradient as large as `x`.
            bottom, middle, top = x.permute(0, 2, 3, 1).split([1, x.shape[2] - 2, 1], dim=1)
            x = torch.cat([top, bottom, middle, top, bottom], dim=1).permute(0, 3, 1, 2)
        return self.norm(self.convolve(x)).relu_()


class _Position(nn.Module):
    """Gives each channel a gain that varies smoothly with frequency, so that the network can tell where it is."""

    def __init__(self, channels: int, rows: int) -> None:
        super().__init__()
        waves = torch.arange(channels)[:, None] * torch.pi * (torch.arange(rows) + 0.5) / rows
        self.gain = nn.Parameter(1 + 0.5 * torch.cos(waves)[:, :, None])

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x * self.gain


def _over_time(n_in: int, n_out: int, *, dilation: int) -> nn.Module:
    convolve = nn.Conv1d(n_in, n_out, 3, padding=dilation, dilation=dilation, bias=False)
    return nn.Sequential(convolve, nn.BatchNorm1d(n_out), nn.ReLU())


def _pool(x: torch.Tensor) -> torch.Tensor:
    """Over axis 1. The maximum finds a short or narrow signal; the mean measures a long or wide one."""
    return torch.cat([x.amax(1), x.mean(1)], dim=-1)
