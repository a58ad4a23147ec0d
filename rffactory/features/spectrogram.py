"""Power against frequency and time, as 10·log10(1 + power / mean power): free of gain, and steady at high SNR.

A loud transmitter raises the mean and so hides a quiet one. A scene's power is therefore divided by its floor.
"""

import math
from typing import Literal, Self

import numpy as np
import torch
from pydantic import Field

from rffactory.core.window import MAX_LENGTH, Window
from rffactory.dsp.arrays import power
from rffactory.features.base import MAX_VALUES, FeatureParams

MAX_DEFAULT_FFT = 256
MAX_DEFAULT_COLUMNS = 256
MAX_OVERLAP = 256
FLOOR_CELLS, FLOOR_SHARE = 2048, 0.2  # the floor is this quantile of about so many cells
DEEPEST_FLOOR = 1e-5  # of the mean, for a signal with no noise


class Params(FeatureParams):
    n_fft: int = Field(0, ge=0, description="Samples in a Hann frame. 0: near the square root of `length`, up to 256.")
    hop: int = Field(0, ge=0, le=MAX_LENGTH, description="Samples from one frame to the next. 0: half a frame.")
    average: int = Field(0, ge=0, description="Frames averaged into a column. 0: the fewest that leave 256 columns.")
    over: Literal["mean", "floor"] = Field(
        "mean", description="What power is divided by. The floor, a scene's default, is what a fifth of it is under."
    )

    def resolved(self, window: Window) -> Self:
        n_fft = self.n_fft or min(max(2 ** int(math.log2(window.length) / 2), 16), MAX_DEFAULT_FFT)
        if not 4 <= n_fft <= window.length:
            raise ValueError(f"n_fft is {n_fft}, but must be from 4 to the recipe's length, {window.length}")
        hop = self.hop or n_fft // 2
        frames = _frames(window.length, n_fft, hop)
        if frames * n_fft > (most := min(MAX_OVERLAP * window.length, MAX_VALUES)):
            raise ValueError(f"its frames hold {frames * n_fft:,} samples, over the limit of {most:,}. Raise `hop`")
        if self.average > frames:
            raise ValueError(f"average is {self.average}, but an example has only {frames} frames")
        average = self.average or math.ceil(frames / MAX_DEFAULT_COLUMNS)
        return self.model_copy(update={"n_fft": n_fft, "hop": hop, "average": average})


def _frames(length: int, n_fft: int, hop: int) -> int:
    return (length - n_fft) // hop + 1


def axes(params: Params, window: Window) -> dict[str, np.ndarray]:
    spacing = 1 / window.sample_rate
    bins = np.fft.rfftfreq(params.n_fft, spacing) if window.real else np.sort(np.fft.fftfreq(params.n_fft, spacing))
    columns = np.arange(_frames(window.length, params.n_fft, params.hop) // params.average)
    middles = (columns * params.average + (params.average - 1) / 2) * params.hop + params.n_fft / 2
    return {"frequency": bins, "time": middles * spacing}


def compute(params: Params, iq: torch.Tensor, window: Window) -> torch.Tensor:
    frames = iq.unfold(-1, params.n_fft, params.hop)
    columns = frames.shape[1] // params.average
    frames = frames[:, : columns * params.average] * torch.hann_window(params.n_fft, device=iq.device)
    cells = power(torch.fft.fft(frames) if iq.is_complex() else torch.fft.rfft(frames))
    cells = cells.unflatten(1, (columns, params.average)).sum(2)
    if iq.is_complex():
        cells = torch.fft.fftshift(cells, dim=-1)
    level = cells.mean((1, 2), keepdim=True)
    if params.over == "floor":
        some = cells.flatten(1)[:, :: cells[0].numel() // FLOOR_CELLS | 1].sort().values
        level = torch.maximum(some[:, int(FLOOR_SHARE * some.shape[1]), None, None], DEEPEST_FLOOR * level)
    level = level.clamp_min(torch.finfo(cells.dtype).tiny)
    return (torch.log1p(cells / level) * (10 / math.log(10))).transpose(1, 2).contiguous()
