"""One band of a long capture at a lower rate, computed only where it is read."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from rffactory.dsp.arrays import Samples, read_padded
from rffactory.dsp.shift import shift_frequency

MARGIN = 256  # output samples, in which either filter's ringing dies away
BLOCK, AT_ONCE = 2**14, 2**18  # input samples
ROLL_OFF = 0.02  # of the new rate, at each edge


@dataclass(frozen=True)
class Narrowed:
    """`centre` is in cycles per input sample. With `chebyshev`, it equals `scipy.signal.decimate`."""

    source: Samples
    ratio: Fraction
    centre: float
    chebyshev: bool

    def __len__(self) -> int:
        return math.ceil(len(self.source) * self.ratio)

    def read(self, start: int, stop: int) -> np.ndarray:
        margin, size = self._sizes
        step, size_in = size - 2 * margin, int(size / self.ratio)
        first = start // step * step  # blocks lie on one grid, so that a sample does not depend on the slice
        out = np.empty((math.ceil((stop - first) / step), step), np.complex64)
        for block in range(0, len(out), count := max(AT_ONCE // size_in, 1)):
            own = out[block : block + count]
            iq = self._shifted(first + block * step - margin, first + (block + len(own)) * step + margin)
            spectra = fft.fft(sliding_window_view(iq, size_in)[:: int(step / self.ratio)])
            own[:] = fft.ifft(self._filtered(spectra), overwrite_x=True)[:, margin:-margin]
        iq = out.reshape(-1)[start - first : stop - first]
        if self.chebyshev:
            self._mend_ends(iq, start)
        return iq

    @cached_property
    def _sizes(self) -> tuple[int, int]:
        """A block's margin and length, in output samples. Both are whole at the input's rate too."""
        whole = self.ratio.numerator
        margin = whole * math.ceil(MARGIN / whole)
        return margin, whole * 2 ** math.ceil(math.log2(max(int(BLOCK * self.ratio), 8 * margin) / whole))

    def _shifted(self, start: int, stop: int) -> np.ndarray:
        first, last, n_samples = int(start / self.ratio), int(stop / self.ratio), len(self.source)
        inside = first >= 0 and last <= n_samples
        iq = self.source[first:last] if inside else read_padded(self.source, first, last, within=(0, n_samples))
        if not self.centre:
            return iq
        return shift_frequency(iq, offset_hz=-self.centre, sample_rate=1, phase=-2 * np.pi * (self.centre * first % 1))

    def _filtered(self, spectra: np.ndarray) -> np.ndarray:
        size = self._sizes[1]
        if self.chebyshev:  # what the filter lets through beyond the new band folds into it
            spectra *= self._response
            return spectra.reshape(len(spectra), -1, size).sum(axis=1)
        return np.concatenate([spectra[:, : size // 2], spectra[:, -size // 2 :]], axis=1) * self._response

    @cached_property
    def _response(self) -> np.ndarray:
        if self.chebyshev:
            # An eighth-order type I filter with 0.05 dB of ripple, to 0.8 of the new band, run forwards and backwards.
            warped = np.tan(np.pi * fft.fftfreq(int(self._sizes[1] / self.ratio))) / np.tan(0.4 * np.pi * self.ratio)
            gains = 1 / (1 + (10**0.005 - 1) * np.polynomial.Chebyshev.basis(8)(warped.clip(-1e3, 1e3)) ** 2)
        else:
            gains = np.sin(np.pi / 2 * np.minimum((0.5 - np.abs(fft.fftfreq(self._sizes[1]))) / ROLL_OFF, 1)) ** 2
        return (np.where(gains < 1e-12, 0, gains) * float(self.ratio)).astype(np.complex64)

    def _mend_ends(self, iq: np.ndarray, start: int) -> None:
        """SciPy starts its filter on a mirror image of each end, where the blocks have zeros."""
        for edge in (0, max(len(self) - MARGIN, 0)):
            low, high = max(edge, start), min(edge + MARGIN, start + len(iq))
            if low < high and len(self) > MARGIN:
                from scipy.signal import decimate

                first, factor = max(edge - MARGIN, 0), self.ratio.denominator
                near = self._shifted(first, edge + 2 * MARGIN)[: len(self.source) - first * factor]
                iq[low - start : high - start] = decimate(near.astype(complex), factor)[low - first : high - first]
