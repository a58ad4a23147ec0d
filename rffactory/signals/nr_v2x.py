"""NR-V2X: sidelink slots (TS 38.211 clause 8), with true reference signals. The control and data bits are random."""

from functools import lru_cache
from typing import Annotated, Literal, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from rffactory.core.clip import Clip
from rffactory.core.units import Rate, among
from rffactory.dsp.coding import shift_register
from rffactory.signals.cores.symbols import qpsk, random_qam
from rffactory.signals.standards.sidelink import BLOCK, Carrier, SidelinkParams, gold, send_slots

# Resource blocks by spacing and channel width (TS 38.101-1 table 5.3.2-1).
BLOCKS = {
    15e3: {10e6: 52, 20e6: 106, 30e6: 160, 40e6: 216, 50e6: 270},
    30e3: {10e6: 24, 20e6: 51, 30e6: 78, 40e6: 106, 50e6: 133},
    60e3: {10e6: 11, 20e6: 24, 30e6: 38, 40e6: 51, 50e6: 65},
}
# The PSSCH's reference symbols, by the symbols sent and their number, beside a PSCCH of three (table 8.4.1.1.2-1).
REFERENCE = {
    **{(sent, 2): (1, 5) for sent in (6, 7, 8)},
    **{(sent, len(own)): own for sent in (9, 10) for own in ((4, 8), (1, 4, 7))},
    **{(sent, len(own)): own for sent in (11, 12) for own in ((4, 10), (1, 5, 9), (1, 4, 7, 10))},
    **{(13, len(own)): own for own in ((4, 10), (1, 6, 11), (1, 4, 7, 10))},
}
CONTROL_SYMBOLS = (1, 2, 3)
SECOND_STAGE = 60  # resource elements


class Params(SidelinkParams):
    bandwidth: Annotated[Rate, among(BLOCKS[15e3], "Hz")] = Field(10e6, description="The channel: 10 to 50 MHz.")
    spacing: Annotated[Rate, among(BLOCKS, "Hz")] = Field(30e3, description="Of subcarriers: 15, 30 or 60 kHz.")
    order: Literal[4, 16, 64, 256] = Field(4, description="Points in the data's constellation.")
    symbols: int = Field(
        13, ge=6, le=13, description="Sent in a slot, with the AGC symbol. 10 leaves room for feedback."
    )
    references: Literal[2, 3, 4] = Field(2, description="Symbols with the data's reference signal.")
    radio_frequency: Rate = Field(5.9e9, description="Where it is sent, which sets the phase of each symbol.")

    @model_validator(mode="after")
    def _references_fit(self) -> Self:
        if (self.symbols, self.references) not in REFERENCE:
            raise ValueError(f"{self.symbols} symbols have no room for {self.references} references. Ask for fewer")
        return self

    @property
    def carrier(self) -> Carrier:
        return Carrier(BLOCKS[self.spacing][self.bandwidth], self.spacing, frequency=self.radio_frequency)

    def occupied(self, sample_rate: float) -> float:
        return self.carrier.occupied


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    pool_identity, identity = int(rng.integers(2**16)), int(rng.integers(672))
    return send_slots(
        params,
        params.carrier,
        lambda slot: data_slot(params, slot, (pool_identity, int(rng.integers(2**16))), rng),
        lambda: sync_slot(identity, rng),
        n_samples=n_samples,
        sample_rate=sample_rate,
        rng=rng,
    )


@lru_cache(maxsize=128)  # the control channel's come round again with each frame
def reference(identity: int, slot: int, symbol: int, count: int) -> np.ndarray:
    """Both channels' sequence, from the carrier's lowest block up."""
    return qpsk(gold((2**17 * (14 * slot + symbol + 1) * (2 * identity + 1) + 2 * identity) % 2**31, 2 * count))


def data_slot(params: Params, slot: int, identities: tuple[int, int], rng: Generator) -> np.ndarray:
    """(symbols, subcarriers). `identities` are those of the PSCCH's and the PSSCH's reference signals."""
    blocks = BLOCKS[params.spacing][params.bandwidth]
    size = BLOCK * (12 if blocks == 24 else 10)
    used, own = params.subchannels(BLOCK * blocks // size, rng), REFERENCE[params.symbols, params.references]
    low, high = used.start * size, used.stop * size
    grid = np.zeros((params.symbols, BLOCK * blocks), np.complex64)
    grid[:, low:high] = random_qam(params.order, (params.symbols, high - low), rng)
    second_stage = grid[own[0], low + size * (own[0] in CONTROL_SYMBOLS) + 1 : high : 2][:SECOND_STAGE]
    second_stage[:] = random_qam(4, second_stage.shape, rng)
    for symbol in own:
        grid[symbol, low:high:2] = reference(identities[1], slot, symbol, high // 2)[low // 2 :]
    cover = np.exp(2j * np.pi * rng.integers(3) * np.arange(size // 4) / 3)
    control = random_qam(4, (len(CONTROL_SYMBOLS), size), rng)
    for symbol, row in zip(CONTROL_SYMBOLS, control, strict=True):
        row[1::4] = reference(identities[0], slot, symbol, (low + size) // 4)[low // 4 :] * cover
        grid[symbol, low : low + size] = row
    grid[0] = grid[1]  # for a receiver's gain to settle on
    return grid


def sync_slot(identity: int, rng: Generator) -> np.ndarray:
    """(13, 132): the primary and secondary synchronisation signals, each sent twice, and the broadcast channel."""
    (sector, group), grid = divmod(identity, 336), random_qam(4, (13, 11 * BLOCK), rng)
    grid[[0, *range(5, 13)], ::4] = qpsk(gold(identity, 2 * 9 * 33)).reshape(9, 33)
    grid[1:5] = 0
    grid[1:3, 2:129] = _m_sequence((0, 4), [0, 1, 1, 0, 1, 1, 1], 22 + 43 * sector)
    one = [1, 0, 0, 0, 0, 0, 0]
    first, second = _m_sequence((0, 4), one, 15 * (group // 112) + 5 * sector), _m_sequence((0, 1), one, group % 112)
    grid[3:5, 2:129] = first * second
    return grid


def _m_sequence(taps: tuple[int, int], start: list[int], shift: int) -> np.ndarray:
    return np.roll(1 - 2.0 * shift_register(taps, start, 127), -shift)
