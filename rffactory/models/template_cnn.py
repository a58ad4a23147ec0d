"""For pulses at low SNR, from IQ: a CNN on spectrograms of several resolutions, plus a bank of matched filters.

The filters are clean training examples, and stay so: trained on noisy ones, they pick up noise. They gain only on
pulses that repeat in time, carrier and phase; for all others the CNN decides, provided that `displace` has shown it
some.
"""

import math

import torch
from pydantic import Field
from torch import nn

from rffactory.models.base import BatchSize, Displace, FreshNoise, LearningRate, NetworkParams, Primed, Task
from rffactory.models.blocks.size import Size, stage
from rffactory.models.compact_cnn import CompactCnn
from rffactory.models.compact_cnn import Params as CnnParams

RESOLUTIONS = 4
HIDDEN = 192
MAX_LENGTH = 2**16
AT_ONCE = 16  # columns, whose padded spectra then stay in the cache


class Params(NetworkParams):
    width: int = Field(16, ge=2, le=256, description="Channels in the CNN's first layer.")
    templates: int = Field(2048, ge=0, le=16_384, description="Matched filters. 0 leaves the CNN alone.")
    batch_size: BatchSize = 64
    learning_rate: LearningRate = 4e-3
    fresh_noise: FreshNoise = True
    displace: Displace = 0.3

    def stages(self, axes: dict[str, int]) -> list[Size]:
        filters = stage(self.templates * (math.prod(axes.values()) + HIDDEN), places=1, width=self.templates)
        return [filters, *CnnParams(width=self.width).stages(_picture_axes(axes["time"]))]

    def check(self, axes: dict[str, int]) -> None:
        if "frequency" in axes or axes.get("channel", 0) not in (1, 2) or not 128 <= axes["time"] <= MAX_LENGTH:
            raise ValueError(f"this model takes the feature {{kind: iq}}, of 128 to {MAX_LENGTH:,} samples")
        super().check(axes)


def _framing(length: int) -> tuple[int, int]:
    """The shortest frame, and the hop."""
    shortest = min(2 ** round(math.log2(length / 16)), 128)
    return shortest, min(length // 16, 2 * shortest)


def _picture_axes(length: int) -> dict[str, int]:
    shortest, hop = _framing(length)
    return {"channel": RESOLUTIONS, "frequency": 2 * shortest, "time": length // hop}


class Network(Primed):
    def __init__(self, params: Params, task: Task) -> None:
        super().__init__(params.templates)
        channels, _, length = task.image_shape
        self.shortest, self.hop = _framing(length)
        of_pictures = task.model_copy(update={"axes": _picture_axes(length)})
        self.cnn = CompactCnn(params.width, of_pictures, columns_left=8)
        self.templates = nn.Parameter(torch.zeros(params.templates, channels * length), requires_grad=False)
        self.judge = _judge(params.templates, task.outputs) if params.templates else None

    def prime(self, features: torch.Tensor) -> None:
        self.templates.data.copy_(features.flatten(1))

    def spectrograms(self, iq: torch.Tensor) -> torch.Tensor:
        """Magnitudes on one grid, from frames that double in length. Finer bins are pooled by their maximum."""
        bins, columns, planes = 2 * self.shortest, iq.shape[-1] // self.hop, []
        for size in (self.shortest << doubling for doubling in range(RESOLUTIONS)):
            frames = nn.functional.pad(iq, (size // 2, size // 2))[:, self.hop // 2 :].unfold(-1, size, self.hop)
            frames = frames[:, :columns] * torch.hann_window(size, device=iq.device).sqrt()
            parts = [_pooled_power(frames[:, first : first + AT_ONCE], bins) for first in range(0, columns, AT_ONCE)]
            planes.append(torch.cat(parts, dim=1) / size)
        pictures = torch.stack(planes, dim=-1).sqrt().permute(0, 3, 2, 1)
        return pictures.roll(bins // 2, dims=2) if iq.is_complex() else pictures

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        logits = self.cnn(self.spectrograms(torch.complex(x[:, 0], x[:, 1]) if x.shape[1] == 2 else x[:, 0]))
        if self.judge is None:
            return logits
        return logits + self.judge(x.flatten(1) @ self.templates.T / self.templates.shape[1] ** 0.5)


def _pooled_power(frames: torch.Tensor, bins: int) -> torch.Tensor:
    n_fft = 2 * max(frames.shape[-1], bins)
    spectra = torch.fft.fft(frames, n_fft) if frames.is_complex() else torch.fft.rfft(frames, n_fft)[..., :-1]
    squares = torch.view_as_real(spectra).square()
    return nn.functional.max_pool1d(squares[..., 0] + squares[..., 1], spectra.shape[-1] // bins)


def _judge(templates: int, outputs: int) -> nn.Module:
    hidden = (nn.BatchNorm1d(templates), nn.ReLU(), nn.Linear(templates, HIDDEN))
    return nn.Sequential(*hidden, nn.BatchNorm1d(HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, outputs))


def build(params: Params, task: Task) -> Network:
    return Network(params, task)
