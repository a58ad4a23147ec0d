"""Continuous-phase keying of random symbols, with each symbol's phase exact at any sample rate."""

from typing import Annotated

from numpy.random import Generator
from pydantic import Field

from rffactory.core.clip import Clip
from rffactory.core.units import Rate
from rffactory.dsp.pulse import continuous_phase, phase_pulse, symbols_needed
from rffactory.signals.base import KeyedParams
from rffactory.signals.cores.symbols import random_symbols

Bt = Annotated[float, Field(ge=0.1, le=2, description="The Gaussian filter's bandwidth times the symbol's length.")]
Deviation = Annotated[Rate, Field(description="From the carrier to the outermost tone, not from tone to tone.")]
Tones = Annotated[int, Field(ge=2, le=256, description="Number of tones, evenly spaced.")]


class CpmParams(KeyedParams):
    def occupied(self, sample_rate: float) -> float:
        return 1.2 * self.symbol_rate  # 99% of MSK's power


def send_tones(
    params: CpmParams,
    n_samples: int,
    sample_rate: float,
    rng: Generator,
    *,
    bt: float | None,
    order: int = 2,
    turns: float = 0.25,
) -> Clip:
    """`turns` is what a symbol on the highest tone adds to the phase."""
    pulse, step = phase_pulse(bt), params.symbol_rate / sample_rate
    levels = random_symbols(order, symbols_needed(pulse, n_samples, step, params.timing), rng)
    tones = levels * (2 * turns / (order - 1)) - turns
    iq = continuous_phase(tones, pulse, n_samples=n_samples, step=step, start=params.timing)
    return Clip.one_burst(iq, sample_rate, bandwidth=params.occupied(sample_rate))
