"""The impairments' loops over samples. They index I and Q as floats, which the compiler can vectorise."""

import numba
import numpy as np

from rffactory.core.clip import Clip
from rffactory.dsp.shift import phasor

kernel = numba.njit(cache=True, nogil=True, fastmath={"contract", "reassoc"}, error_model="numpy")
_inline = numba.njit(inline="always")
F = np.float32


def as_iq(clip: Clip) -> np.ndarray:
    """Its samples as the kernels take them."""
    return np.ascontiguousarray(clip.iq, np.complex64)


@_inline
def _phasor(cycles: float) -> tuple[np.float32, np.float32]:
    return phasor(F(cycles - np.rint(cycles)))


@_inline
def _multiply(x: np.ndarray, out: np.ndarray, n: int, real: np.float32, imag: np.float32) -> None:
    i, q = x[2 * n], x[2 * n + 1]
    out[2 * n], out[2 * n + 1] = i * real - q * imag, i * imag + q * real


@kernel
def swept(iq: np.ndarray, phase: float, frequency: float, slope: float) -> np.ndarray:
    """Times a carrier whose `phase` and `frequency` at sample 0, and `slope`, are in cycles and samples."""
    x, out = iq.view(F), np.empty(2 * len(iq), F)
    for n in range(len(iq)):
        time = np.float64(np.int32(n))
        cos, sin = _phasor(phase + time * (frequency + time * (slope / 2)))
        _multiply(x, out, n, cos, sin)
    return out.view(np.complex64)


@kernel
def wandered(iq: np.ndarray, picks: np.ndarray, steps: np.ndarray, scale: float) -> np.ndarray:
    """Times a carrier whose phase moves at each sample by `scale` cycles times one of the 4096 `steps`."""
    x, out, walk, total = iq.view(F), np.empty(2 * len(iq), F), np.empty(len(iq), np.int32), 0
    for n in range(len(iq)):
        total += steps[picks[n] & 4095]
        walk[n] = total
    for n in range(len(iq)):
        cos, sin = _phasor(walk[n] * scale)
        _multiply(x, out, n, cos, sin)
    return out.view(np.complex64)


@kernel
def rays_at(times: np.ndarray, shifts: np.ndarray, phases: np.ndarray) -> np.ndarray:
    """The sum of rays of unit amplitude. `phases` are in cycles."""
    out = np.empty(len(times), np.complex64)
    for n in range(len(times)):
        real = imag = F(0)
        for ray in range(len(shifts)):
            cos, sin = _phasor(phases[ray] + shifts[ray] * times[n])
            real, imag = real + cos, imag + sin
        out[n] = complex(real, imag)
    return out


@kernel
def ramped(iq: np.ndarray, gains: np.ndarray, step: int) -> np.ndarray:
    """Times a gain that runs straight from each of `gains` to the next in `step` samples."""
    whole = np.empty(len(iq), np.complex64)
    for piece in range(len(gains) - 1):
        x, out = iq[piece * step : (piece + 1) * step].view(F), whole[piece * step : (piece + 1) * step].view(F)
        first, change = gains[piece], gains[piece + 1] - gains[piece]
        for n in range(len(x) // 2):
            share = F(np.int32(n)) * F(1 / step)
            _multiply(x, out, n, first.real + share * change.real, first.imag + share * change.imag)
    return whole


@kernel
def compressed(iq: np.ndarray, saturation: float, turn: float) -> np.ndarray:
    """The power tends to `saturation`, and the phase to `turn` cycles, as the input grows."""
    x, out, scale, most = iq.view(F), np.empty(2 * len(iq), F), F(1 / saturation), F(turn)
    for n in range(len(iq)):
        gain = F(1) / np.sqrt(F(1) + (x[2 * n] * x[2 * n] + x[2 * n + 1] * x[2 * n + 1]) * scale)
        cos, sin = _phasor(most * (F(1) - gain * gain))
        _multiply(x, out, n, gain * cos, gain * sin)
    return out.view(np.complex64)


@kernel
def levelled(iq: np.ndarray, share: float, first: float, target: float, least: float) -> np.ndarray:
    """Scaled to the power `target` by a detector that starts at `first` and takes in `share` of each sample."""
    x, out, heard, level, keep = iq.view(F), np.empty(2 * len(iq), F), np.empty(len(iq), F), first, 1 - share
    for n in range(len(iq)):
        heard[n] = level
        level = keep * level + share * (x[2 * n] * x[2 * n] + x[2 * n + 1] * x[2 * n + 1])
    for n in range(len(iq)):
        gain = np.sqrt(F(target) / (heard[n] if heard[n] > F(least) else F(least)))
        out[2 * n], out[2 * n + 1] = x[2 * n] * gain, x[2 * n + 1] * gain
    return out.view(np.complex64)
