"""What the LTE and NR sidelinks share: their slots, their pool of sub-channels, and their sequences."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.core.clip import Clip
from rffactory.dsp.coding import shift_register
from rffactory.dsp.ofdm import ofdm
from rffactory.dsp.shift import from_phase
from rffactory.signals.standards.frames import Frame, FramedParams, send

BLOCK = 12
"""Subcarriers in a resource block."""
SYMBOLS = 14
GOLD_SKIPPED = 1600
_SEED_BITS = 1 << np.arange(31)


class SidelinkParams(FramedParams):
    allocation: float = Field(
        1.0, gt=0, le=1, description="The share of the sub-channels in use, rounded up. Each slot places them anew."
    )
    load: float = Field(
        1.0, ge=0, le=1, description="The share of slots that are sent in. An example has at least one."
    )
    sync: float = Field(0.0, ge=0, le=1, description="The share of those that carry synchronisation, and not data.")

    def subchannels(self, pool: int, rng: Generator) -> range:
        count = math.ceil(self.allocation * pool - 1e-9) or 1
        return range(first := int(rng.integers(pool - count + 1)), first + count)


@dataclass(frozen=True)
class Carrier:
    blocks: int
    spacing: float
    shift: float = 0.0
    """Of every subcarrier, in spacings."""
    frequency: float = 0.0
    """NR turns each symbol back by the phase of this radio frequency at the start of its useful part."""

    @cached_property
    def n_fft(self) -> int:
        return 2 ** math.ceil(math.log2(BLOCK * self.blocks / 0.85))

    @property
    def sample_rate(self) -> float:
        return self.n_fft * self.spacing

    @property
    def occupied(self) -> float:
        return BLOCK * self.blocks * self.spacing

    @cached_property
    def slots(self) -> int:
        """In a millisecond."""
        return round(self.spacing / 15e3)

    @cached_property
    def prefixes(self) -> np.ndarray:
        """(slots, symbols) of a subframe. The first symbol of each half millisecond has a longer one."""
        longer = np.arange(SYMBOLS * self.slots).reshape(-1, SYMBOLS) % (7 * self.slots) == 0
        return self.n_fft * 144 // 2048 + longer * round(self.sample_rate / 1.92e6)

    @cached_property
    def turns(self) -> np.ndarray:
        """(slots, symbols, 1): the factor by which `frequency` turns each symbol."""
        starts = (self.prefixes + self.n_fft).cumsum() - self.n_fft
        return from_phase(-self.frequency / self.sample_rate * starts).reshape(-1, SYMBOLS, 1)

    def slot_length(self, slot: int) -> int:
        return int(self.prefixes[slot % self.slots].sum()) + SYMBOLS * self.n_fft

    def frame(self, grid: np.ndarray, slot: int) -> Frame:
        """A slot whose first symbols are `grid`, (symbols, subcarriers), and whose others are silent."""
        slot, first = slot % self.slots, self.shift - BLOCK * self.blocks / 2
        if self.frequency:
            grid = grid * self.turns[slot, : len(grid)]
        iq = ofdm(grid, n_fft=self.n_fft, prefixes=self.prefixes[slot, : len(grid)], first=first)
        used = np.flatnonzero(grid.any(axis=0)) + first
        band = (used[0] - 0.5) * self.spacing, (used[-1] + 0.5) * self.spacing
        return Frame(iq, band, self.slot_length(slot) - len(iq))


def send_slots(
    params: SidelinkParams,
    carrier: Carrier,
    data: Callable[[int], np.ndarray],
    sync: Callable[[], np.ndarray],
    *,
    n_samples: int,
    sample_rate: float,
    rng: Generator,
) -> Clip:
    """`data` gives the grid of a slot by its number in the 10 ms frame, and `sync` the middle subcarriers' grid."""
    first = 0 if params.aligned else int(rng.integers(10 * carrier.slots))

    def frame_at(number: int) -> Frame:
        slot = (first + number) % (10 * carrier.slots)
        if number and rng.random() >= params.load:
            return Frame(np.zeros(0), (0.0, 0.0), carrier.slot_length(slot))
        if rng.random() >= params.sync:
            return carrier.frame(data(slot), slot)
        grid = sync()
        unused = (BLOCK * carrier.blocks - grid.shape[1]) // 2
        return carrier.frame(np.pad(grid, [(0, 0), (unused, unused)]), slot)

    return send(
        frame_at, carrier.sample_rate, aligned=params.aligned, n_samples=n_samples, sample_rate=sample_rate, rng=rng
    )


def gold(seed: int, count: int) -> np.ndarray:
    """The pseudo-random bits of TS 36.211 clause 7.2 and TS 38.211 clause 5.2.1."""
    fixed, by_bit = _gold_parts(1 << count.bit_length())
    return fixed[:count] ^ np.bitwise_xor.reduce(by_bit[np.flatnonzero(seed & _SEED_BITS), :count])


@cache
def _gold_parts(count: int) -> tuple[np.ndarray, np.ndarray]:
    """The first register's bits, and the second's for each bit of the seed: it is linear, so theirs add up."""
    starts = np.eye(31, dtype=np.uint8)
    by_bit = np.array([shift_register((0, 1, 2, 3), start, GOLD_SKIPPED + count) for start in starts])
    return shift_register((0, 3), starts[0], GOLD_SKIPPED + count)[GOLD_SKIPPED:], by_bit[:, GOLD_SKIPPED:]
