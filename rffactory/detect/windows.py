"""A capture of any rate and length, as the windows that a model takes."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy import fft

from rffactory.core.errors import InputError
from rffactory.core.seeds import stream
from rffactory.core.units import show
from rffactory.detect.capture import Capture
from rffactory.detect.card import Card
from rffactory.dsp.bursts import Survey, survey
from rffactory.dsp.emitters import keep_only, own_signal
from rffactory.dsp.floor import whitening_gain
from rffactory.dsp.mix import white_noise
from rffactory.dsp.resample import cut_band, fill_band
from rffactory.dsp.tiles import BLOCK, Tiles, block_margin
from rffactory.dsp.traffic import is_traffic

MAX_RATE_RATIO = 4096
LONG_WINDOW = 2**17  # from here on, its FFT does not fit in the cache


class Windows:
    """Half-overlapping windows in time, each cut into tiles of the model's band if the capture is wider."""

    def __init__(self, capture: Capture, card: Card) -> None:
        self.capture, self.card = capture, card
        ratio = capture.sample_rate / card.window.sample_rate
        if not 1 / MAX_RATE_RATIO <= ratio <= MAX_RATE_RATIO:
            raise InputError(
                f"the capture's rate, {show(capture.sample_rate, 'S/s')}, is over {MAX_RATE_RATIO} times from the "
                f"model's, {show(card.window.sample_rate, 'S/s')}. Check its unit."
            )
        self.size = card.window.length_at(capture.sample_rate)
        self.missing = max(self.size - len(capture.samples), 0)
        """The samples that a short capture lacks. Half of them are made up at each end."""
        self.is_busy = bool(card.background_scores and card.background_scores.is_busy)
        longest, lasts = card.longest_burst_s, len(capture.samples) / capture.sample_rate
        self._outlasts_bursts = longest is not None and lasts > 2 * longest
        self.survey, self.has_traffic = self._survey(ratio)
        spare = max(len(capture.samples) - self.size, 0)
        self.starts = np.linspace(0, spare, math.ceil(2 * spare / self.size) + 1).astype(int)
        self.centres = self._tile_centres()
        """Each tile's centre in Hz, in rising order."""
        self.floor_is_receiver = self._floor_is_receiver()
        self._gain = whitening_gain(self.survey.floor) if self.floor_is_receiver else None

    def _survey(self, ratio: float) -> tuple[Survey, bool]:
        """The capture's floor and the bursts that may be of a class; and whether others were like the background's."""
        capture = self.capture
        look = partial(survey, capture.samples, window=self.size, zoom=ratio, real=capture.real)
        if self.is_busy:  # nothing says which bursts the model heard, so one chunk is read, to see if it is ever idle
            found = replace(look(most=0 if self._outlasts_bursts else 1), bursts=[], always=None)
        else:
            found = look()
        others = is_traffic(found, capture.sample_rate, self.card.traffic)
        own, has_traffic = own_signal(keep_only(found, ~others)), bool(others.any())
        return replace(own, has_idle=found.has_idle) if has_traffic and not own.steady else own, has_traffic

    def _tile_centres(self) -> np.ndarray:
        window, rate = self.card.window, self.capture.sample_rate
        width, furthest = window.width, max(rate - window.sample_rate, 0) / 2
        # Overlap keeps a signal on a seam whole, but would show a model that reads the carrier a false one.
        # The multiscale feature looks for bursts of up to a quarter of the band, and so needs no more than that.
        overlap = 0 if self.card.task.uses_carrier else 0.25 if self.card.feature_kind == "multiscale" else 0.5
        step = width * (1 - overlap)
        above = math.ceil(furthest / step - 1e-6)
        below = above + (math.ceil(width / step) if window.real else 0)
        centres = np.arange(0 if self.capture.real else -below, above + 1) * step
        # A tile past the edge would wrap round, and give what it heard there the wrong frequency.
        return np.unique(centres.clip(-furthest - width * window.real, furthest)) if overlap else centres

    def _floor_is_receiver(self) -> bool:
        """It is if it was measured between bursts, or has lasted longer than any class stays on."""
        if not self.card.flatten_floor or len(self.starts) == 1:
            return False
        return self.survey.has_idle or self._outlasts_bursts

    def _whitening(self, n_fft: int) -> np.ndarray | None:
        return None if self._gain is None else _in_bins(self._gain, n_fft).astype(np.float32)

    def notes(self) -> list[str]:
        window = self.card.window
        rates = f"{show(self.capture.sample_rate, 'S/s')} to the model's {show(window.sample_rate, 'S/s')}"
        notes = []
        if self.capture.offset_hz is not None and self.card.crop:
            notes.append(f"cropped to the model's band, about {show(self.card.crop.center_frequency, 'Hz')}")
        if self.size > window.length:
            notes.append(f"resampled from {rates}, in {len(self.centres)} tiles")
        if self.size < window.length:
            notes.append(f"resampled from {rates}, with noise in the band that it lacks")
        if self.missing:
            notes.append(f"padded to the model's {show(window.duration, 's')}")
        return notes

    def __iter__(self) -> Iterator[tuple[np.ndarray, float]]:
        """Each window's samples and mean power, by time and then by tile."""
        if (tiles := self._tiles()) is None:
            return self._one_by_one()
        starts = (round(start / tiles.ratio) for start in self.starts.tolist())
        return (self._finished(tile) for own in tiles.windows(starts, self.card.window.length) for tile in own)

    def _tiles(self) -> Tiles | None:
        """The quicker way with long windows, where the rates allow it."""
        capture, window, whitened = self.capture, self.card.window, self._gain is not None
        ratio = Fraction(exact := capture.sample_rate / window.sample_rate).limit_denominator(MAX_RATE_RATIO)
        margin = block_margin(ratio, whitened=whitened)
        is_long = len(self.starts) > 1 and window.length >= max(LONG_WINDOW, 4 * BLOCK * margin)
        if not is_long or capture.real or window.real or abs(ratio / exact - 1) > 1e-6 or (ratio == 1 and not whitened):
            return None
        dc, gain = self.survey.dc * self.floor_is_receiver, self._whitening(int(BLOCK * margin * ratio))
        return Tiles(
            capture.samples, ratio, self.centres / window.sample_rate, margin, dc, gain, self.survey.noise_power
        )

    def _one_by_one(self) -> Iterator[tuple[np.ndarray, float]]:
        length, gain = self.card.window.length, self._whitening(self.size)
        for start in self.starts.tolist():
            rng = stream("fill", start)
            iq = self.capture.samples[start : start + self.size]
            if self.floor_is_receiver:
                iq = iq - np.complex64(self.survey.dc)
            if self.missing:
                iq = self._padded(iq, rng)
            if self.size == length and gain is None and self.capture.real == self.card.window.real:
                yield self._finished(iq)
                continue
            spectrum = fft.fft(iq) if gain is None else fft.fft(iq) * gain
            if self.capture.real and not self.card.window.real:
                # The mirror image would be a second signal; the half that it leaves is filled like any missing band.
                level = np.float32((self.size * self.survey.noise_power) ** 0.5)
                spectrum[self.size // 2 :] = white_noise(self.size - self.size // 2, rng) * level
            for centre in self.centres:
                tile = cut_band(spectrum, length, centre_bin=round(centre / self.capture.sample_rate * self.size))
                if self.size < length:
                    tile += fill_band(self.size, length, noise_power=self.survey.noise_power, rng=rng)
                yield self._finished(tile)

    def _padded(self, iq: np.ndarray, rng: Generator) -> np.ndarray:
        """A receiver's own spurs and colour go on, since beside white noise they would pass for a burst."""
        found, size, before = self.survey, self.missing, self.missing // 2
        if found.steady and found.has_only_lines:
            return np.pad(iq, (before, size - before), "wrap")
        if found.bursts or found.always or self.is_busy:
            fill = white_noise(size, rng) * np.float32(found.noise_power**0.5)
        else:
            colour = _in_bins(found.floor, size) ** 0.5
            fill = (fft.ifft(fft.fft(white_noise(size, rng)) * colour) + found.dc).astype(np.complex64)
        return np.concatenate([fill[:before], iq, fill[before:]])

    def _finished(self, iq: np.ndarray) -> tuple[np.ndarray, float]:
        if self.card.window.real:
            # Taking the real part alone would fold what lies below the tile into it.
            iq = fft.irfft(fft.fft(iq)[: len(iq) // 2 + 1], len(iq))
        return iq, float(np.vdot(iq, iq).real) / len(iq)


def _in_bins(spectrum: np.ndarray, n_fft: int) -> np.ndarray:
    """Interpolated to an FFT of another size."""
    return np.interp(fft.fftfreq(n_fft), fft.fftfreq(len(spectrum)), spectrum, period=1)
