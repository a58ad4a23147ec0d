"""Carriers, and frequency shifts."""

import math

import numba
import numpy as np

from rffactory.core.clip import Clip
from rffactory.dsp.arrays import Array, like

SIDE = 64
# Taylor's series for sin(πx)/x and cos(πx) in x², the highest power first.
_SINE, _COSINE = (
    tuple(np.float32((-1) ** (power // 2) * np.pi**power / math.factorial(power)) for power in range(top, -1, -2))
    for top in (11, 12)
)


@numba.njit(inline="always")
def phasor(x: np.float32) -> tuple[np.float32, np.float32]:
    """The cosine and sine of `x` cycles, within ±½."""
    sine = cosine = np.float32(0)
    for term in _SINE:
        sine = sine * (x * x) + term
    for term in _COSINE:
        cosine = cosine * (x * x) + term
    sine *= x  # of half the angle, for which the series are short
    return (cosine - sine) * (cosine + sine), (sine + sine) * cosine


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def from_phase(cycles: np.ndarray) -> np.ndarray:
    """exp(2πj·cycles). Whole turns are dropped in float64, after which float32 is exact enough, and much faster."""
    iq = np.empty(len(cycles), np.complex64)
    for n in range(len(cycles)):
        cosine, sine = phasor(np.float32(cycles[n] - np.rint(cycles[n])))
        iq[n] = complex(cosine, sine)
    return iq


def shift_frequency(
    iq: Array, *, offset_hz: float | np.ndarray, sample_rate: float, phase: float | np.ndarray = 0.0
) -> Array:
    """Move the spectrum up by `offset_hz`, wrapping at the band edge. `iq`: complex (..., n); one offset per row."""
    if isinstance(iq, np.ndarray) and iq.ndim == 1 and iq.dtype == np.complex64 and iq.flags.carray:
        return _shifted(iq, float(offset_hz / sample_rate), float(phase))
    n_samples = iq.shape[-1]
    # The carrier is an outer product of two short ones: 2√n exponentials, each from a float64 phase.
    side = math.isqrt(n_samples) + 1
    step = 2j * np.pi / sample_rate * np.asarray(offset_hz, float)[..., None] * np.arange(side)
    fine = like(iq, np.exp(step + 1j * np.asarray(phase)[..., None]).astype(np.complex64))
    coarse = like(iq, np.exp(step * side).astype(np.complex64))
    carrier = coarse[..., :, None] * fine[..., None, :]
    return iq * carrier.reshape(*carrier.shape[:-2], -1)[..., :n_samples]


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def _shifted(iq: np.ndarray, cycles_per_sample: float, phase: float) -> np.ndarray:
    """One row, in one pass."""
    fine = from_phase(np.arange(SIDE) * cycles_per_sample + phase / (2 * np.pi))
    coarse, out = from_phase(np.arange(0, len(iq), SIDE) * cycles_per_sample), np.empty_like(iq)
    for block in range(len(coarse)):
        given, made, turn = iq[block * SIDE :], out[block * SIDE :], coarse[block]
        for n in range(min(SIDE, len(given))):
            made[n] = given[n] * (fine[n] * turn)
    return out


def shift_clip(clip: Clip, offset_hz: float, *, phase: float = 0.0) -> Clip:
    """Move a clip and its boxes up in frequency, and turn it by `phase` radians."""
    if not offset_hz and not phase:
        return clip
    iq = shift_frequency(clip.iq, offset_hz=offset_hz, sample_rate=clip.sample_rate, phase=phase)
    return Clip(iq, clip.sample_rate, tuple(box.moved(by_hz=offset_hz) for box in clip.boxes), clip.on)


def analytic(real: Array) -> Array:
    """The complex signal with no negative frequencies whose real part is `real`: torch (..., n)."""
    import torch

    n_samples = real.shape[-1]
    spectrum = torch.fft.rfft(real)
    spectrum[..., 1 : (n_samples + 1) // 2] *= 2
    return torch.fft.ifft(spectrum, n=n_samples)
