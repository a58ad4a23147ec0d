"""A whole packet of the IEEE 802.11 OFDM physical layer (802.11a, g and p), at 64 samples to the useful symbol."""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from rffactory.dsp.coding import bits_of, convolve_bits, shift_register, signs, to_bits
from rffactory.dsp.ofdm import ofdm
from rffactory.signals.standards.frames import Frame

OCCUPIED = 53 / 64
"""The bandwidth, as a share of the channel's."""


class Mode(NamedTuple):
    field: int
    """The RATE bits, the first sent being the highest."""
    bits: int
    """Coded bits on each subcarrier."""
    kept: tuple[int, ...]
    """The puncturing pattern."""

    @property
    def data_bits(self) -> int:
        """In each symbol."""
        return 24 * self.bits * len(self.kept) // sum(self.kept)


_HALF, _TWO_THIRDS, _THREE_QUARTERS = (1, 1), (1, 1, 1, 0), (1, 1, 1, 0, 0, 1)
MODES = (
    Mode(0b1101, 1, _HALF),
    Mode(0b1111, 1, _THREE_QUARTERS),
    Mode(0b0101, 2, _HALF),
    Mode(0b0111, 2, _THREE_QUARTERS),
    Mode(0b1001, 4, _HALF),
    Mode(0b1011, 4, _THREE_QUARTERS),
    Mode(0b0001, 6, _TWO_THIRDS),
    Mode(0b0011, 6, _THREE_QUARTERS),
)


# Each over subcarriers -26 to 26.
_SHORT = signs("00+000-000+000-000-000+0000000-000-000+000+000+000+00") * (1 + 1j) * np.sqrt(13 / 6)
_LONG = signs("++--++-+-++++++--++-+-++++0+--++-+-+-----++--+-+-++++")
_PILOTS = np.array([-21, -7, 7, 21]) + 26
_DATA = np.setdiff1d(np.arange(53), [*_PILOTS, 26])


def modes_by_rate(channel_width: float) -> dict[float, Mode]:
    """In Mb/s."""
    return {mode.data_bits * channel_width / 80e6: mode for mode in MODES}


@cache
def _training() -> np.ndarray:
    """The short field repeats every 16 samples, so as a symbol with a prefix of 96 it starts where it should."""
    return ofdm(np.array([_SHORT, _LONG]), n_fft=64, prefixes=96)


@cache
def _scrambler(seed: int) -> np.ndarray:
    """Enough for the longest packet. `seed` is the register, x7 its top bit."""
    return np.tile(shift_register((0, 3), to_bits(seed, 7), 7 + 127)[7:], 260)


@cache
def _mapping(mode: Mode) -> tuple[np.ndarray, np.ndarray]:
    """Which of a symbol's coded bits each subcarrier takes, once punctured and interleaved; and the constellation."""
    size, per_axis = 48 * mode.bits, max(mode.bits // 2, 1)
    order, kept = np.arange(size), np.flatnonzero(np.resize(mode.kept, 2 * mode.data_bits))
    spread = size // 16 * (order % 16) + order // 16
    target = per_axis * (spread // per_axis) + (spread + size - 16 * spread // size) % per_axis
    gray = np.array([to_bits(value, mode.bits) for value in range(2**mode.bits)]).reshape(2**mode.bits, -1, per_axis)
    levels = np.bitwise_xor.accumulate(gray, axis=-1) @ 2.0 ** np.arange(per_axis, 0, -1) - (2**per_axis - 1)
    points = levels[:, 0] if mode.bits == 1 else levels @ [1, 1j] / np.sqrt(2 * (2**mode.bits - 1) / 3)
    return kept[np.argsort(target)].reshape(48, -1), points.astype(np.complex64)


def _modulate(bits: np.ndarray, mode: Mode) -> np.ndarray:
    """Code and map whole symbols' bits, to (symbols, 48)."""
    places, points = _mapping(mode)
    coded = convolve_bits(bits, (0o133, 0o171)).T.reshape(-1, 2 * mode.data_bits)
    return points.take(sum(coded.take(own, axis=1) << shift for shift, own in enumerate(places.T[::-1])))


@lru_cache(maxsize=64)
def _header(mode: Mode, size: int) -> np.ndarray:
    """The SIGNAL symbol: the rate, a reserved bit, the length, parity and a tail."""
    bits = np.zeros(24, np.uint8)
    bits[:4], bits[5:17] = to_bits(mode.field, 4), to_bits(size, 12)[::-1]
    bits[17] = bits.sum() & 1
    return _modulate(bits, MODES[0])


def _data_symbols(size: int, mode: Mode) -> int:
    """For 16 service bits, `size` bytes and 6 tail bits."""
    return math.ceil((16 + 8 * size + 6) / mode.data_bits)


def packet_length(size: int, mode: Mode) -> int:
    """In samples, for `size` bytes."""
    return 320 + 80 * (1 + _data_symbols(size, mode)) + 1


def packet(psdu: bytes, mode: Mode, *, seed: int) -> np.ndarray:
    """Both training fields, SIGNAL and DATA, joined with the one-sample window of the standard's example."""
    end = 16 + 8 * len(psdu)
    bits = _scrambler(seed)[: _data_symbols(len(psdu), mode) * mode.data_bits].copy()
    bits[16:end] ^= bits_of(psdu)
    bits[end : end + 6] = 0

    data = np.concatenate([_header(mode, len(psdu)), _modulate(bits, mode)])
    grid = np.zeros((len(data), 53), np.complex64)
    grid[:, _DATA], grid[:, _PILOTS] = data, (1 - 2.0 * _scrambler(127)[: len(data), None]) * [1, 1, 1, -1]
    iq = np.concatenate([_training(), ofdm(grid, n_fft=64, prefixes=16), np.zeros(1, np.complex64)])
    iq[320::80] = (iq[320::80] + iq[256:-64:80]) / 2
    iq[0], iq[160] = iq[0] / 2, (iq[160] + iq[96]) / 2
    return iq


def random_frame(mode: Mode, *, payload: int, gap_s: float, channel_width: float, rng: Generator) -> Frame:
    """A packet of random bytes, followed by up to twice `gap_s` of silence."""
    half = OCCUPIED * channel_width / 2
    iq = packet(rng.bytes(payload), mode, seed=int(rng.integers(1, 128)))
    return Frame(iq, (-half, half), round(rng.uniform(0, 2 * gap_s) * channel_width))
