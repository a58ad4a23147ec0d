"""A square picture of the short-time spectrum, in decibels under its peak, scaled to run from 0 to 1."""

from typing import Self

import numpy as np
import torch
from pydantic import Field

from rffactory.core.units import Decibels
from rffactory.core.window import Window
from rffactory.dsp.arrays import power
from rffactory.features.base import FeatureParams


class Params(FeatureParams):
    size: int = Field(224, ge=8, le=1024, description="Rows and columns. The frames are spaced to need no resizing.")
    frame: int = Field(
        0, ge=0, description="Samples in a Hamming frame. 0: 128, or as many as `size` and `length` allow."
    )
    range_db: Decibels = Field(60.0, gt=0, description="How far under the peak the picture reaches.")

    def resolved(self, window: Window) -> Self:
        most = min(self.size * (2 if window.real else 1), window.length - self.size + 1)
        if most < 4:
            raise ValueError(f"size is {self.size}, too many columns for {window.length} samples. Make it smaller")
        if self.frame > most:
            raise ValueError(f"frame is {self.frame}, but at most {most} fits this size and length")
        return self.model_copy(update={"frame": self.frame or min(128, most)})


def _spacing(params: Params, length: int) -> tuple[int, int]:
    """The first frame's start and the hop. Of the frames that fit, the middle ones are kept."""
    hop = (length - params.frame) // (params.size - 1)
    return ((length - params.frame) // hop + 1 - params.size) // 2 * hop, hop


def axes(params: Params, window: Window) -> dict[str, np.ndarray]:
    first, hop = _spacing(params, window.length)
    places = np.arange(params.size)
    bins = places / 2 if window.real else places - params.size // 2
    return {
        "frequency": bins * window.sample_rate / params.size,
        "time": (first + places * hop + params.frame / 2) / window.sample_rate,
    }


def compute(params: Params, iq: torch.Tensor, window: Window) -> torch.Tensor:
    first, hop = _spacing(params, iq.shape[-1])
    frames = iq[:, first:].unfold(-1, params.frame, hop)[:, : params.size]
    frames = frames * torch.hamming_window(params.frame, periodic=False, device=iq.device)
    if iq.is_complex():
        cells = torch.fft.fftshift(power(torch.fft.fft(frames, params.size)), dim=-1)
    else:
        cells = power(torch.fft.rfft(frames, 2 * params.size))[..., : params.size]
    peak = cells.amax((1, 2), keepdim=True).clamp_min(torch.finfo(cells.dtype).tiny)
    return (torch.log10(cells / peak) * (10 / params.range_db) + 1).clamp_min(0).transpose(1, 2).contiguous()
