"""The samples themselves at unit mean power, as an I row and a Q row (one row if real)."""

import numpy as np
import torch

from rffactory.core.window import Window
from rffactory.dsp.mix import unit_power
from rffactory.features.base import FeatureParams


class Params(FeatureParams):
    pass


def axes(params: Params, window: Window) -> dict[str, np.ndarray]:
    parts = ["i"] if window.real else ["i", "q"]
    return {"channel": np.array(parts), "time": np.arange(window.length) / window.sample_rate}


def compute(params: Params, iq: torch.Tensor, window: Window) -> torch.Tensor:
    iq = unit_power(iq)
    return torch.stack([iq.real, iq.imag], dim=1) if iq.is_complex() else iq[:, None]
