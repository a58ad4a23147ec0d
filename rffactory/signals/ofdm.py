"""Plain OFDM with a cyclic prefix, and random QAM on every subcarrier."""

import math
from typing import Literal, Self

from numpy.random import Generator
from pydantic import Field, model_validator

from rffactory.core.clip import Clip
from rffactory.core.units import Rate
from rffactory.dsp.coding import zadoff_chu
from rffactory.dsp.ofdm import ofdm
from rffactory.signals.base import SignalParams
from rffactory.signals.cores.symbols import random_qam
from rffactory.signals.standards.frames import Frame, send

SYNC_ROOTS, SYNC_LENGTH = (25, 29, 34), 63  # TS 36.211 clause 6.11.1


class Params(SignalParams):
    subcarriers: int = Field(64, ge=2, le=32_768, description="How many are in use.")
    spacing: Rate = Field(description="From one subcarrier to the next.")
    prefix: float = Field(0.125, ge=0, le=1, description="As a share of the useful symbol.")
    order: Literal[4, 16, 64, 256] = Field(4, description="Points in the constellation.")
    sync_every: int | None = Field(
        None, ge=1, le=10_000, description="One symbol in this many has LTE's primary synchronisation in its middle."
    )

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.sync_every and self.subcarriers < SYNC_LENGTH:
            raise ValueError(f"`sync_every` needs {SYNC_LENGTH} `subcarriers` or more")
        return self

    def occupied(self, sample_rate: float) -> float:
        return (self.subcarriers + 1) * self.spacing


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    n_fft, half = max(2 ** math.ceil(math.log2(1.25 * params.subcarriers)), 16), params.occupied(sample_rate) / 2
    count = math.ceil(n_samples / sample_rate * params.spacing / (1 + params.prefix)) + 1

    def frame_at(number: int) -> Frame:
        grid = random_qam(params.order, (count, params.subcarriers), rng)
        if params.sync_every:
            low, sync = params.subcarriers // 2 - SYNC_LENGTH // 2, zadoff_chu(rng.choice(SYNC_ROOTS), SYNC_LENGTH)
            sync[SYNC_LENGTH // 2] = 0
            grid[rng.integers(params.sync_every) :: params.sync_every, low : low + SYNC_LENGTH] = sync
        return Frame(ofdm(grid, n_fft=n_fft, prefixes=round(params.prefix * n_fft)), (-half, half), 0)

    return send(frame_at, n_fft * params.spacing, aligned=True, n_samples=n_samples, sample_rate=sample_rate, rng=rng)
