"""Frequency shifts."""

import math
from dataclasses import replace

import numpy as np

from rffactory.core.clip import Clip
from rffactory.dsp.arrays import Array, like


def shift_frequency(
    iq: Array, *, offset_hz: float | np.ndarray, sample_rate: float, phase: float | np.ndarray = 0.0
) -> Array:
    """Move the spectrum up by `offset_hz`, wrapping at the band edge. `iq`: complex (..., n); one offset per row."""
    n_samples = iq.shape[-1]
    # The carrier is an outer product of two short ones: 2√n exponentials, each from a float64 phase.
    side = math.isqrt(n_samples) + 1
    step = 2j * np.pi / sample_rate * np.asarray(offset_hz, float)[..., None] * np.arange(side)
    fine = like(iq, np.exp(step + 1j * np.asarray(phase)[..., None]).astype(np.complex64))
    coarse = like(iq, np.exp(step * side).astype(np.complex64))
    carrier = coarse[..., :, None] * fine[..., None, :]
    return iq * carrier.reshape(*carrier.shape[:-2], -1)[..., :n_samples]


def shift_clip(clip: Clip, offset_hz: float, *, phase: float = 0.0) -> Clip:
    """Move a clip and its boxes up in frequency, and turn it by `phase` radians."""
    if not offset_hz and not phase:
        return clip
    iq = shift_frequency(clip.iq, offset_hz=offset_hz, sample_rate=clip.sample_rate, phase=phase)
    return replace(clip, iq=iq, boxes=tuple(box.moved(by_hz=offset_hz) for box in clip.boxes))


def analytic(real: Array) -> Array:
    """The complex signal with no negative frequencies whose real part is `real`: torch (..., n)."""
    import torch

    n_samples = real.shape[-1]
    spectrum = torch.fft.rfft(real)
    spectrum[..., 1 : (n_samples + 1) // 2] *= 2
    return torch.fft.ifft(spectrum, n=n_samples)
