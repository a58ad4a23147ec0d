"""Several bands of a long capture at another rate, from one pass of FFTs that are short enough to stay in the cache.

It gives what `cut_band` and `fill_band` make of a long window's spectrum, but for the very edges of each band.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numba
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from rffactory.core.seeds import stream
from rffactory.dsp.arrays import Samples
from rffactory.dsp.mix import white_noise
from rffactory.dsp.short_fft import copy_into, short_fft, twiddles

KEPT, BLOCK = 14, 16  # in margins: one is thrown away at each end of a block
MARGIN, WHITENED_MARGIN = 64, 512  # output samples. A notch on a spur rings for longer than a band's edge.
AT_ONCE = 2**16  # input samples


def block_margin(ratio: Fraction, *, whitened: bool) -> int:
    """In output samples. It is even, and whole at the input's rate too."""
    least = (WHITENED_MARGIN if whitened else MARGIN) / min(float(ratio), 1)
    return ratio.denominator * 2 ** max(math.ceil(math.log2(least / ratio.denominator)), 1)


@dataclass(frozen=True)
class Tiles:
    source: Samples
    ratio: Fraction
    """Input samples for each one of a tile."""
    centres: np.ndarray
    """In cycles per output sample. Each is a multiple of 1 / (2·margin), so that every block starts at one phase."""
    margin: int
    dc: complex
    gain: np.ndarray | None
    """For each bin of a block of input."""
    noise_power: float
    """The input's, for the band that it lacks."""

    def windows(self, starts: Iterable[int], length: int) -> Iterator[list[np.ndarray]]:
        """The tiles of each window. `starts` rise, in output samples, and what two windows share is made once."""
        done, last = 0, list[np.ndarray]()
        for start in starts:
            tiles, shared = [np.empty(length, np.complex64) for _ in self.centres], max(done - start, 0)
            for tile, before in zip(tiles, last, strict=False):
                tile[:shared] = before[length - shared :]
            self._write([tile[shared:] for tile in tiles], start + shared)
            yield tiles
            done, last = start + length, tiles

    def _write(self, tiles: list[np.ndarray], start: int) -> None:
        n_out, step, length = BLOCK * self.margin, KEPT * self.margin, len(tiles[0])
        count, bins = max(int(AT_ONCE / max(float(self.ratio), 1) / step), 1), np.rint(self.centres * n_out).astype(int)
        for first in range(-(start % step), length, count * step):
            spectra = self._spectra(start + first, min(count, math.ceil((length - first) / step)))
            for tile, centre in zip(tiles, bins.tolist(), strict=True):
                if n_out.bit_count() == 1:
                    _inverse(spectra, centre, twiddles(n_out), tile, first)
                    continue
                band = spectra.take(fft.ifftshift(np.arange(n_out)) + (centre - n_out // 2), axis=1, mode="wrap")
                iq = fft.ifft(band, norm="forward", overwrite_x=True)[:, self.margin : -self.margin].ravel()
                tile[max(first, 0) : first + len(iq)] = iq[max(-first, 0) : length - first]

    def _spectra(self, start: int, count: int) -> np.ndarray:
        """Of the blocks from `start` on, with at least a tile's bins."""
        margin, n_samples = int(self.margin * self.ratio), len(self.source)
        first, n_in = start // self.margin * margin - margin, BLOCK * margin
        last = first + (count * KEPT + 2) * margin
        iq = np.ascontiguousarray(self.source[max(first, 0) : last], np.complex64)
        if len(iq) < last - first:
            iq = np.pad(iq, (max(-first, 0), max(last - n_samples, 0)), constant_values=self.dc)
        if n_in.bit_count() == 1:
            spectra = _forward(iq, twiddles(n_in), count)
        else:
            spectra = fft.fft(sliding_window_view(iq, n_in)[:: KEPT * margin], norm="forward")
        spectra[:, 0] -= self.dc
        if self.gain is not None:
            spectra *= self.gain
        if (missing := BLOCK * self.margin - n_in) <= 0:
            return spectra
        fill = white_noise(count * missing, stream("fill", start)) * np.float32((self.noise_power / n_in) ** 0.5)
        return np.hstack([spectra[:, : n_in // 2], fill.reshape(count, -1), spectra[:, n_in // 2 :]])


@numba.njit(cache=True, nogil=True)
def _forward(iq: np.ndarray, factors: np.ndarray, count: int) -> np.ndarray:
    """With `_inverse`, half of the time that SciPy's FFTs and their copies take. Both are for powers of 2."""
    n_in = 4 * factors.shape[1] // 3
    spectra, room = np.empty((count, n_in), np.complex64), np.empty((2, n_in), np.complex64)
    for block in range(count):
        frame = iq[block * KEPT * n_in // BLOCK :][:n_in]
        own, out = short_fft(frame, factors, room[0], room[1]).view(np.float32), spectra[block].view(np.float32)
        for k in range(len(out)):
            out[k] = own[k] * np.float32(1 / n_in)
    return spectra


@numba.njit(cache=True, nogil=True)
def _inverse(spectra: np.ndarray, centre: int, factors: np.ndarray, tile: np.ndarray, first: int) -> None:
    """Write the middle of each block, from `tile[first]` on. An inverse FFT is an FFT read backwards."""
    n_in, n_out = spectra.shape[1], 4 * factors.shape[1] // 3
    margin, room = n_out // BLOCK, np.empty((3, n_out), np.complex64)
    for block in range(len(spectra)):
        for half in range(2):
            low, out = (centre - half * n_out // 2) % n_in, room[0, half * n_out // 2 :][: n_out // 2]
            copy_into(spectra[block, low:], out)
            copy_into(spectra[block], out[n_in - low :])
        own, at = short_fft(room[0], factors, room[1], room[2]).view(np.uint64), first + block * KEPT * margin
        kept, last = tile[max(at, 0) : at + KEPT * margin].view(np.uint64), n_out - margin + min(at, 0)
        for k in range(len(kept)):
            kept[k] = own[np.uint64(last - k)]
