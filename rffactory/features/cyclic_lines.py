"""The cyclic autocorrelation at chosen cycle frequencies and lags, squared and scaled to a mean of 1 in white noise."""

from typing import Self

import numpy as np
import torch
from pydantic import Field

from rffactory.core.settings import Settings
from rffactory.core.units import Hertz, Seconds, show
from rffactory.core.window import Window
from rffactory.dsp.arrays import power
from rffactory.dsp.mix import unit_power
from rffactory.dsp.shift import shift_frequency
from rffactory.features.base import FeatureParams


class Line(Settings):
    cycle: Hertz
    lag: Seconds


class Params(FeatureParams):
    lines: tuple[Line, ...] = Field(
        (Line(cycle=125e3, lag=6.4e-6), Line(cycle=14e3, lag=1 / 15e3), Line(cycle=28e3, lag=1 / 30e3)),
        min_length=1,
        max_length=256,
        description="Each a `cycle` frequency and a `lag`. Default: those of 802.11p, and of 15 and 30 kHz sidelinks.",
    )

    def resolved(self, window: Window) -> Self:
        if (longest := max(line.lag for line in self.lines)) >= window.duration - 1 / window.sample_rate:
            raise ValueError(f"a lag of {show(longest, 's')} is longer than an example. Change `lines` or `length`")
        return self


def axes(params: Params, window: Window) -> dict[str, np.ndarray]:
    return {"line": np.array([f"{show(line.cycle, 'Hz')}, {show(line.lag, 's')}" for line in params.lines])}


def compute(params: Params, iq: torch.Tensor, window: Window) -> torch.Tensor:
    iq, statistics = unit_power(iq), []
    for line in params.lines:
        lag = round(line.lag * window.sample_rate)
        products = iq[:, lag:] * iq[:, : iq.shape[1] - lag].conj()
        products = products if lag else products - products.mean(1, keepdim=True)
        turned = shift_frequency(products, offset_hz=-line.cycle, sample_rate=window.sample_rate)
        statistics.append(power(turned.sum(1)) / products.shape[1])
    return torch.stack(statistics, dim=1)
