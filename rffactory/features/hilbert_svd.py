"""The singular values, in Hz, of the IMFs' instantaneous frequencies. They mostly measure the rate and the length."""

from typing import Literal

import numpy as np
import torch
from pydantic import Field

from rffactory.core.window import Window
from rffactory.dsp.shift import analytic
from rffactory.features.imf import Params as ImfParams
from rffactory.features.imf import axes as imf_axes
from rffactory.features.imf import modes


class Params(ImfParams):
    parts: Literal["iq", "i"] = Field("i", description=ImfParams.model_fields["parts"].description)


def axes(params: Params, window: Window) -> dict[str, np.ndarray]:
    return {"singular_value": imf_axes(params, window)["channel"]}


def compute(params: Params, iq: torch.Tensor, window: Window) -> torch.Tensor:
    signals = analytic(torch.from_numpy(modes(params, iq, window)))
    frequencies = (signals[..., 1:] * signals[..., :-1].conj()).angle() * (window.sample_rate / (2 * np.pi))
    squares = torch.linalg.eigvalsh(frequencies @ frequencies.mT).flip(-1)
    return squares.clamp_min(0).sqrt().flatten(1).to(iq.device, torch.float32)
