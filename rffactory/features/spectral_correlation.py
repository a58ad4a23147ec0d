"""Spectral correlation by the FFT accumulation method: at each cycle frequency, its peak over frequency."""

from typing import ClassVar, Self

import numpy as np
import torch
from pydantic import Field

from rffactory.core.window import Window
from rffactory.dsp.arrays import power
from rffactory.dsp.mix import unit_power
from rffactory.features.base import ExcerptParams

MAX_PRODUCTS = 2**31


class Params(ExcerptParams):
    usual_samples: ClassVar[int] = 8192

    channels: int = Field(
        64, ge=4, le=8192, multiple_of=4, description="Points in the first FFT. Only shorter lags than this are seen."
    )

    def resolved(self, window: Window) -> Self:
        samples = super().resolved(window).samples // (2 * self.channels) * 2 * self.channels
        if not samples:
            raise ValueError(f"channels is {self.channels}, and needs twice as many samples. Make it smaller")
        if 2 * self.channels * samples > MAX_PRODUCTS:
            raise ValueError(f"channels times samples is over the limit of {MAX_PRODUCTS // 2:,}. Lower one")
        return self.model_copy(update={"samples": samples})


def axes(params: Params, window: Window) -> dict[str, np.ndarray]:
    return {"cycle_frequency": np.linspace(-window.sample_rate, window.sample_rate, 2 * params.samples + 1)}


def compute(params: Params, iq: torch.Tensor, window: Window) -> torch.Tensor:
    size, hop, reach = params.channels, params.channels // 4, params.samples // (2 * params.channels)
    taper = torch.hamming_window(size, periodic=False, device=iq.device)
    frames = torch.nn.functional.pad(unit_power(params.excerpt(iq)), (0, size - hop)).unfold(-1, size, hop)
    # Each hop turns channel k by k quarters of a cycle.
    quarters = torch.outer(*(torch.arange(count, device=iq.device) for count in (frames.shape[1], size))) % 4
    undo = torch.tensor([1, -1j, -1, 1j], device=iq.device)[quarters]
    bands = torch.fft.fftshift(torch.fft.fft(frames * taper / taper.norm()) * undo, -1).mT.contiguous()
    mirrored, peaks = bands.conj().resolve_conj(), frames.real.new_zeros(len(iq), reach + params.samples + 1)
    for apart in range(size):
        lines = torch.fft.fft(bands[:, apart:] * mirrored[:, : size - apart])
        kept = power(torch.cat([lines[..., -reach:], lines[..., : reach + 1]], dim=-1)).amax(1)
        own = peaks[:, 2 * reach * apart :][:, : 2 * reach + 1]
        torch.maximum(own, kept, out=own)
    positive = peaks[:, reach:].sqrt() / frames.shape[1]
    return torch.cat([positive[:, 1:].flip(1), positive], dim=1)
