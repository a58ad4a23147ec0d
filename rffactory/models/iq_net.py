"""A 1-D network for IQ: learned complex filters, convolutions over their magnitudes, and moments of their phases."""

import torch
from pydantic import Field
from torch import nn

from rffactory.models.base import BatchSize, LearningRate, NetworkParams, Task
from rffactory.models.blocks.size import Size, stage

LEFT = 32  # steps of time, down to which the stages halve it
CENTRAL, SQUARINGS = 4, 4  # filters whose moments are taken, up to the 16th


class Params(NetworkParams):
    width: int = Field(48, ge=2, le=512, description="Filters, and channels in each later layer.")
    taps: int = Field(24, ge=2, le=4096, description="Samples in a filter. A few symbols' worth suits a modulation.")
    stride: int = Field(4, ge=1, le=4096, description="Samples from one of a filter's outputs to the next.")
    batch_size: BatchSize = 64
    learning_rate: LearningRate = 5e-3

    def stages(self, axes: dict[str, int]) -> list[Size]:
        steps, filters = axes.get("time", 1) / self.stride, 2 * self.width * self.taps * axes.get("channel", 1)
        later = 6 * self.halvings(axes.get("time", 1)) + 8  # with the head
        first = stage(filters + self.width**2, places=steps, width=2 * max(self.width, self.taps))
        return [first, stage(later * self.width**2, places=steps / 4, width=self.width)]

    def halvings(self, length: int) -> int:
        return (length // self.stride // (LEFT + 1)).bit_length()

    def check(self, axes: dict[str, int]) -> None:
        super().check(axes)
        if set(axes) != {"channel", "time"} or axes["channel"] > 2:
            raise ValueError("this model takes the samples themselves. Give it the feature iq")


def build(params: Params, task: Task) -> nn.Module:
    return IqNet(params, task)


class IqNet(nn.Module):
    """Nothing in it depends on the carrier's phase, which it therefore need not learn to ignore."""

    def __init__(self, params: Params, task: Task) -> None:
        super().__init__()
        width, self.stride, self.channels = params.width, params.stride, task.axes["channel"]
        self.filters = nn.Parameter(_first_filters(width, params.taps))
        stages = (_Stage(width) for _ in range(params.halvings(task.axes["time"])))
        self.over_time = nn.Sequential(nn.BatchNorm2d(width), _layer(width, 1), nn.ReLU(), *stages)
        pooled = 2 * width + 2 * CENTRAL * (SQUARINGS + 1)
        self.head = nn.Sequential(
            nn.BatchNorm1d(pooled), nn.Linear(pooled, 4 * width), nn.ReLU(), nn.Linear(4 * width, task.outputs)
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        size = self.filters.shape[2] * self.channels
        samples = nn.functional.pad(x.transpose(1, 2).flatten(1), (0, size - 1))
        frames = samples.unfold(1, size, self.stride * self.channels).contiguous()
        i, q = self._filtered(frames, self.filters[:-CENTRAL])
        y = self.over_time((i * i + q * q + 1e-6).sqrt().transpose(1, 2)[:, :, None])
        central = (part.transpose(1, 2).contiguous() for part in self._filtered(frames, self.filters[-CENTRAL:]))
        return self.head(torch.cat([y.amax((2, 3)), y.mean((2, 3)), _moments(*central)], dim=1))

    def _filtered(self, frames: torch.Tensor, filters: torch.Tensor) -> list[torch.Tensor]:
        """I and Q, each (batch, steps, filters), from frames in which they take turns."""
        real, imag = filters.unbind(1)
        parts = (real, -imag), (imag, real)
        return [frames @ torch.stack(part[: self.channels], 2).flatten(1).T for part in parts]


def _first_filters(width: int, taps: int) -> torch.Tensor:
    """(filters, real and imaginary, taps): short pulses across the band, and then the central ones, at 0 Hz."""
    times = torch.arange(taps) - taps * (0.25 + torch.rand(width + CENTRAL, 1) / 2)
    lengths = taps / 2 ** torch.cat([1 + 3 * torch.rand(width), torch.linspace(2.5, 4.5, CENTRAL)])[:, None]
    radians = torch.pi * torch.cat([torch.linspace(-1, 1, width), torch.zeros(CENTRAL)])[:, None] * times
    pulses = torch.exp(-((times / lengths) ** 2) / 2)[:, None] * torch.stack([radians.cos(), radians.sin()], 1)
    return (pulses + 0.03 * torch.randn_like(pulses)) / taps**0.5


def _moments(i: torch.Tensor, q: torch.Tensor) -> torch.Tensor:
    """How far 1, 2, 4, 8 and 16 times the phase keep one direction, weighted by the power and by its square."""
    power = i * i + q * q + 1e-6
    weights = torch.stack([power, power * power], 2)
    weights, turned = weights / weights.sum(3, keepdim=True), [(i * power.rsqrt(), q * power.rsqrt())]
    for _ in range(SQUARINGS):
        i, q = turned[-1]
        turned.append((i * i - q * q, 2 * i * q))
    means = [weights @ torch.stack(part, 3) for part in zip(*turned, strict=True)]
    return (means[0] ** 2 + means[1] ** 2 + 1e-6).sqrt().flatten(1)


def _layer(width: int, kernel: int, stride: int = 1) -> nn.Module:
    convolve = nn.Conv2d(width, width, (1, kernel), (1, stride), (0, kernel // 2), bias=False)
    return nn.Sequential(convolve, nn.BatchNorm2d(width))


class _Stage(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.halve, self.branch = _layer(width, 3, 2), _layer(width, 3)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.halve(x).relu()
        return (x + self.branch(x)).relu()
