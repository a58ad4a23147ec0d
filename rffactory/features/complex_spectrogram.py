"""The real and imaginary parts of Hann frames' FFTs, end to end, with no shift, magnitude or logarithm."""

import math
from typing import Self

import numpy as np
import torch
from pydantic import Field

from rffactory.core.window import Window
from rffactory.dsp.mix import unit_power
from rffactory.features.base import FeatureParams


class Params(FeatureParams):
    n_fft: int = Field(0, ge=0, description="Samples in a frame. 0: near the square root of `length`.")
    normalise: bool = Field(True, description="Scale to unit mean power first. Without this, a model depends on gain.")

    def resolved(self, window: Window) -> Self:
        n_fft = self.n_fft or 2 ** int(math.log2(window.length) / 2)
        if not 4 <= n_fft <= window.length:
            raise ValueError(f"n_fft is {n_fft}, but must be from 4 to the recipe's length, {window.length}")
        return self.model_copy(update={"n_fft": n_fft})


def axes(params: Params, window: Window) -> dict[str, np.ndarray]:
    return {
        "channel": np.array(["real", "imaginary"]),
        "frequency": np.fft.fftfreq(params.n_fft, 1 / window.sample_rate),
        "time": (np.arange(window.length // params.n_fft) + 0.5) * params.n_fft / window.sample_rate,
    }


def compute(params: Params, iq: torch.Tensor, window: Window) -> torch.Tensor:
    frames = (unit_power(iq) if params.normalise else iq).unfold(1, params.n_fft, params.n_fft)
    spectra = torch.fft.fft(frames * (torch.hann_window(params.n_fft, device=iq.device) / params.n_fft))
    # Torch transposes a matrix several times faster than it permutes more dimensions.
    turned = torch.view_as_real(spectra).reshape(-1, 2 * params.n_fft).T.contiguous()
    return turned.view(params.n_fft, 2, len(iq), -1).permute(2, 1, 0, 3).contiguous()
