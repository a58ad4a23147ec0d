"""LTE-V2X: sidelink mode 4 subframes (TS 36.211 clause 9). The control channel decodes; the data bits are random."""

import binascii
import math
from functools import cache
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field
from scipy import fft

from rffactory.core.clip import Clip
from rffactory.core.units import Rate, among
from rffactory.dsp.coding import convolve_bits, is_prime, shift_register, to_bits, zadoff_chu
from rffactory.dsp.shift import from_phase
from rffactory.signals.cores.symbols import qpsk, random_qam
from rffactory.signals.standards.sidelink import BLOCK, Carrier, SidelinkParams, gold, send_slots

BLOCKS = {10e6: 50, 20e6: 100}
REFERENCE = [2, 5, 8, 11]  # symbols of a subframe
DATA = [0, 1, 3, 4, 6, 7, 9, 10, 12]
"""A tenth, the last of the subframe, is coded too, and then left out as the guard."""
CONTROL = 2 * BLOCK  # subcarriers
MCS = {4: (0, 11), 16: (11, 21), 64: (21, 29)}  # the range of coding schemes that has each constellation
# The reference signal of two blocks, in eighths of a turn; and the order of the sub-block interleaver's columns.
_CONTROL_PHASES = np.array([-3, 1, 3, -3, 1, -1, -3, 3, -3, 3, -1, -1, -1, -1, 1, -3, -3, -3, 1, -3, -3, -3, 1, -3])
_COLUMNS = [int(f"{place ^ 16:05b}"[::-1], 2) for place in range(32)]


class Params(SidelinkParams):
    bandwidth: Annotated[Rate, among(BLOCKS, "Hz")] = Field(10e6, description="The channel: 10 or 20 MHz.")
    order: Literal[4, 16, 64] = Field(4, description="Points in the data's constellation.")
    subchannel: Literal[5, 6, 10, 15, 20, 25, 50] = Field(10, description="Resource blocks in a sub-channel.")

    @property
    def carrier(self) -> Carrier:
        return Carrier(BLOCKS[self.bandwidth], 15e3, shift=0.5)

    def occupied(self, sample_rate: float) -> float:
        return self.carrier.occupied


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    carrier, identity = params.carrier, int(rng.integers(336))
    pool, size = carrier.blocks // params.subchannel, BLOCK * params.subchannel

    def data(number: int) -> np.ndarray:
        used, grid = params.subchannels(pool, rng), np.zeros((13, BLOCK * carrier.blocks), np.complex64)
        word = _control_word(used, pool, params.order, rng)
        own = transmission(word, len(used) * params.subchannel, number, int(rng.integers(4)) * 3, params.order, rng)
        grid[:, used.start * size :][:, : own.shape[1]] = own
        return grid

    return send_slots(
        params,
        carrier,
        data,
        lambda: sync_subframe(identity, rng),
        n_samples=n_samples,
        sample_rate=sample_rate,
        rng=rng,
    )


def _control_word(used: range, pool: int, order: int, rng: Generator) -> bytes:
    """SCI format 1, for a transmission that reserves nothing and is not repeated (TS 36.212 clause 5.4.3.1.2)."""
    count = len(used)
    place = pool * (count - 1) + used.start if count - 1 <= pool // 2 else pool * (pool - count + 2) - 1 - used.start
    width = math.ceil(math.log2(pool * (pool + 1) / 2))
    priority, coding = int(rng.integers(8)), int(rng.integers(*MCS[order]))
    fields = [(priority, 3), (0, 4), (place, width), (0, 4), (coding, 5), (0, 16 - width)]
    return np.packbits(np.concatenate([to_bits(value, count) for value, count in fields])).tobytes()


def control_bits(word: bytes) -> np.ndarray:
    """The PSCCH's 480 bits: checksum, tail-biting code, rate matching, interleaving and scrambling."""
    bits = np.r_[np.unpackbits(np.frombuffer(word, np.uint8)), to_bits(binascii.crc_hqx(word, 0), 16)]
    order = np.arange(-16, 48).reshape(2, 32)[:, _COLUMNS].T.ravel()
    matched = np.resize(convolve_bits(bits, (0o133, 0o171, 0o165), tail_biting=True)[:, order[order >= 0]], 480)
    return matched.reshape(-1, 10, 2).transpose(1, 0, 2).ravel() ^ gold(510, 480)


def transmission(word: bytes, blocks: int, number: int, shift: int, order: int, rng: Generator) -> np.ndarray:
    """(13, subcarriers): the PSCCH, 3 dB up, and beside it the PSSCH that it announces, within `blocks`.

    `number` is the subframe's, and `shift` the cyclic shift of the PSCCH's reference signal.
    """
    size, identity = BLOCK * _smooth_below(blocks - 2), binascii.crc_hqx(word, 0)
    grid = np.zeros((13, CONTROL + size), np.complex64)
    control, shared = grid[:, :CONTROL], grid[:, CONTROL:]
    control[DATA] = fft.fft(qpsk(control_bits(word)).reshape(10, CONTROL)[:-1], norm="ortho")
    control[REFERENCE] = np.exp(1j * np.pi * (_CONTROL_PHASES / 4 + shift * np.arange(CONTROL) / 6))
    control *= math.sqrt(2)
    shared[DATA] = fft.fft(random_qam(order, (len(DATA), size), rng), norm="ortho")
    hops = np.packbits(gold(identity // 30, 32 * (number + 1))[-32:], bitorder="little").astype(int)
    shared[REFERENCE] = _reference((hops + identity // 16) % 30, identity, size)
    return grid


@cache
def _smooth_below(most: int) -> int:
    """The largest count of blocks with no prime factor above 5."""
    return next(count for count in range(most, 0, -1) if 30**7 % count == 0)


def _reference(groups: np.ndarray, identity: int, size: int) -> np.ndarray:
    """A Zadoff-Chu sequence of each of `groups`, extended to `size`, and shifted and signed by `identity`."""
    prime = next(filter(is_prime, range(size - 1, 0, -2)))
    roots, places = (2 * prime * (groups[:, None] + 1) + 31) // 62, np.arange(size)
    turns = identity // 2 % 8 * places / 12 - roots * (places * (places + 1) // 2) % prime / prime
    return from_phase((turns + identity % 2 * np.arange(len(groups))[:, None] / 2).ravel()).reshape(-1, size)


def sync_subframe(identity: int, rng: Generator) -> np.ndarray:
    """(13, 72): the primary and secondary synchronisation signals, each sent twice, and the broadcast channel."""
    grid = np.zeros((13, 6 * BLOCK), np.complex64)
    grid[[0, 3, 5, 7, 8, 10]] = fft.fft(random_qam(4, (6, 6 * BLOCK), rng), norm="ortho")
    grid[[4, 6, 9]] = _reference(np.full(3, identity // 16 % 30), identity, 6 * BLOCK)
    grid[[1, 2], 5:-5] = np.delete(zadoff_chu(26 if identity < 168 else 37, 63), 31)
    grid[[11, 12], 5:-5] = _secondary(*divmod(identity, 168))
    return grid


def _secondary(sector: int, group: int) -> np.ndarray:
    """The downlink's sequence for subframe 5 (TS 36.211 clause 6.11.2)."""
    s, c, z = (1 - 2.0 * shift_register(taps, [0, 0, 0, 0, 1], 31) for taps in ((0, 2), (0, 3), (0, 1, 2, 4)))
    row = (group + group // 30 * (group // 30 + 1) // 2) // 30
    place = group + row * (row + 1) // 2
    second = (place + place // 31 + 1) % 31
    even = np.roll(s, -second) * np.roll(c, -sector)
    return np.c_[even, np.roll(s, -place) * np.roll(c, -sector - 3) * np.roll(z, -(second % 8))].ravel()
