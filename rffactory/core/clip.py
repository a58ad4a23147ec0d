"""IQ with the time-frequency boxes of its bursts."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from rffactory.core.errors import InputError


class Box(NamedTuple):
    """A burst's extent. Frequencies are offsets from the centre."""

    start_s: float
    end_s: float
    low_hz: float
    high_hz: float

    def moved(self, *, by_s: float = 0.0, by_hz: float = 0.0) -> "Box":
        return Box(self.start_s + by_s, self.end_s + by_s, self.low_hz + by_hz, self.high_hz + by_hz)

    def span(self, sample_rate: float) -> slice:
        """Its samples."""
        return slice(round(self.start_s * sample_rate), round(self.end_s * sample_rate))

    def in_band(self, sample_rate: float, *, real: bool = False) -> list["Box"]:
        """Where sampling puts this box: past an edge it wraps round in two pieces, or folds back if real."""
        edge = sample_rate / 2
        if not real and -edge <= self.low_hz <= self.high_hz <= edge:
            return [self]
        low = (self.low_hz + edge) % sample_rate - edge
        high = low + self.high_hz - self.low_hz
        bands = [(low, high)] if high <= edge else [(low, edge), (-edge, high - sample_rate)]
        if high - low >= sample_rate:
            bands = [(-edge, edge)]
        if real:
            bands = [(min(max(0.0, low, -high) for low, high in bands), max(max(-low, high) for low, high in bands))]
        return [self._replace(low_hz=low, high_hz=high) for low, high in bands]


@dataclass(slots=True)
class Clip:
    """`iq` is (n_samples,). `on` marks the samples in which the transmitter is keyed, over which power is taken."""

    iq: np.ndarray
    sample_rate: float
    boxes: tuple[Box, ...]
    on: np.ndarray

    @classmethod
    def one_burst(cls, iq: np.ndarray, sample_rate: float, *, bandwidth: float) -> Self:
        box = Box(0.0, len(iq) / sample_rate, -bandwidth / 2, bandwidth / 2)
        return cls(iq.astype(np.complex64, copy=False), sample_rate, (box,), np.ones(len(iq), bool))

    @classmethod
    def always_on(cls, iq: np.ndarray, sample_rate: float) -> Self:
        """Samples with no bursts to mark."""
        return cls(iq, sample_rate, (), np.ones(len(iq), bool))

    def with_iq(self, iq: np.ndarray) -> Self:
        return type(self)(iq, self.sample_rate, self.boxes, self.on)


def as_clip(given: object, n_samples: int, maker: str) -> Clip:
    """What a signal or an impairment has returned, which may be a plugin's, in single precision."""
    if not isinstance(given, Clip) or given.iq.shape != (n_samples,):
        what = f"samples of shape {given.iq.shape}" if isinstance(given, Clip) else f"a {type(given).__name__}"
        raise InputError(f"{maker} gave {what}. It must return an rf.Clip of {n_samples:,} samples.")
    if given.iq.dtype.char in "fF" and given.on.dtype.char == "?":
        return given
    iq = given.iq.astype(np.complex64 if np.iscomplexobj(given.iq) else np.float32)
    return Clip(iq, given.sample_rate, given.boxes, given.on.astype(bool))
