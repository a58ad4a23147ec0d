"""Changing the rate of a window. Done on its spectrum, so the band is flat right to the edge."""

import math
from fractions import Fraction

import numpy as np
from numpy.random import Generator
from scipy import fft

from rffactory.dsp.mix import white_noise


def cut_band(spectrum: np.ndarray, n_out: int, *, centre_bin: int = 0) -> np.ndarray:
    """The `n_out` bins around `centre_bin` of an FFT, as that many samples spanning the same time.

    A band wider than the input is zero outside it; see `fill_band`.
    """
    n_in = len(spectrum)
    kept, gain = min(n_in, n_out), np.float32(n_out / n_in)
    below, above = kept // 2, (kept + 1) // 2
    if centre_bin:
        spectrum = spectrum[(np.r_[:above, -below:0] + centre_bin) % n_in]
    out = np.zeros(n_out, np.complex64)
    out[:above], out[n_out - below :] = spectrum[:above] * gain, spectrum[len(spectrum) - below :] * gain
    return fft.ifft(out, overwrite_x=True)


def fill_band(n_in: int, n_out: int, *, noise_power: float, rng: Generator) -> np.ndarray:
    """Noise in the band that `cut_band` leaves empty, as dense as `noise_power` is over the input's band."""
    out = np.zeros(n_out, np.complex64)
    out[(n_in + 1) // 2 : n_out - n_in // 2] = white_noise(n_out - n_in, rng)
    return fft.ifft(out) * np.float32(n_out * np.sqrt(noise_power / n_in))


def resample(iq: np.ndarray, n_out: int) -> np.ndarray:
    """The same stretch of time in `n_out` samples, about the same centre frequency."""
    return iq if len(iq) == n_out else cut_band(fft.fft(iq), n_out)


def heard_at(iq: np.ndarray, rate: float, new_rate: float, offset_hz: float) -> np.ndarray:
    """A burst as a receiver at `new_rate` hears it, `offset_hz` from its centre. What is past the edge is lost."""
    whole = Fraction(new_rate / rate).limit_denominator(1024).denominator
    n_in = whole * fft.next_fast_len(math.ceil(len(iq) / whole))
    n_out, shift = round(n_in * new_rate / rate), round(offset_hz / rate * n_in)
    low, high = max(-(n_in // 2), -(n_out // 2) - shift), min((n_in + 1) // 2, (n_out + 1) // 2 - shift)
    bins, out = np.arange(low, high), np.zeros(n_out, np.complex64)
    out[bins + shift] = fft.fft(iq, n_in)[bins]
    return fft.ifft(out, overwrite_x=True)[: heard_length(len(iq), rate, new_rate)] * np.float32(n_out / n_in)


def heard_length(n_samples: int, rate: float, new_rate: float) -> int:
    return max(round(n_samples * new_rate / rate), 1)
