"""What repeats in OFDM, at each of some subcarrier spacings: prefixes, copied symbols and chirped reference signals.

Only magnitudes are kept, so neither the carrier, nor timing, nor the shape of the spectrum reaches a model. Each
statistic is a correlation, given as `z`, the logarithm of 1 plus its size in deviations of chance, or as its
coefficient, `r`.
"""

import math
from typing import Annotated, Self

import numpy as np
import torch
from pydantic import Field
from torch.nn import functional

from rffactory.core.units import Rate, show
from rffactory.core.window import Window
from rffactory.dsp.arrays import power
from rffactory.dsp.mix import unit_power
from rffactory.dsp.prefilter import favour_signal
from rffactory.dsp.shift import analytic, shift_frequency
from rffactory.features.base import FeatureParams

USUAL_SPACINGS = (15e3, 30e3, 60e3, 156.25e3)
STATISTICS: tuple[str, ...] = ("prefix z", "prefix r", "run z", "run r", "steady z", "copy z", "copy r", "copy 2 z")
STATISTICS += ("chirp z", "chirp 2 z", "chirp 4 z", "chirp r")
CELLS = 4  # steps of timing in a prefix
RUN = 6  # symbols
CELLULAR_PREFIX, CELLULAR_MEAN_PREFIX = 144 / 2048, 1 / 14
FAINT = 1e-4  # products under this share of the mean are silence, in which rounding would pass for structure


class Params(FeatureParams):
    spacings: tuple[Rate, ...] = Field(
        (), max_length=16, description="Default: those of 15, 30, 60 and 156.25 kHz that the rate and length allow."
    )
    prefix: Annotated[float, Field(ge=1 / 32, le=1)] = Field(
        0.25, description="As a share of the useful symbol. Spacings of 15 kHz times a power of 2 have 3GPP's."
    )

    def resolved(self, window: Window) -> Self:
        spacings = self.spacings or USUAL_SPACINGS
        fitting = tuple(
            one for one in spacings if 8 <= window.sample_rate / one <= window.length / 4 / (1 + self.prefix)
        )
        if not fitting or (self.spacings and fitting != spacings):
            most, least = window.sample_rate / 8, 4 * (1 + self.prefix) / window.duration
            raise ValueError(
                f"this rate and length allow `spacings` from {show(least, 'Hz')} to {show(most, 'Hz')} only"
            )
        return self.model_copy(update={"spacings": fitting})


def axes(params: Params, window: Window) -> dict[str, np.ndarray]:
    return {"spacing": np.array(params.spacings), "statistic": np.array(STATISTICS)}


def compute(params: Params, iq: torch.Tensor, window: Window) -> torch.Tensor:
    record = _Record(unit_power(iq if iq.is_complex() else analytic(iq)))
    rows = []
    for spacing in params.spacings:
        cellular = math.log2(spacing / 15e3).is_integer()
        usual, mean = (CELLULAR_PREFIX, CELLULAR_MEAN_PREFIX) if cellular else (params.prefix, params.prefix)
        useful, cells = window.sample_rate / spacing, round(CELLS * (1 + mean) / mean)
        cell = useful * (1 + mean) / cells
        prefixes, start, turn = _prefixes(record, useful, cell, cells)
        copies = _copies(record, useful * (1 + usual), cell, cells)
        chirps = _chirps(record, round(useful), cell * cells, (start + CELLS / 2) * cell, turn)
        rows.append(torch.stack([*prefixes, *copies, *chirps], dim=1))
    return torch.stack(rows, dim=1)


class _Record:
    """A batch after `favour_signal`. `share` is how much of the band each row then fills."""

    def __init__(self, iq: torch.Tensor) -> None:
        self.spectrum, self.share = favour_signal(torch.fft.fft(iq))
        self.iq = torch.fft.ifft(self.spectrum)
        self.power = power(self.iq)

    def running_sums(self, lag: float, cell: float) -> torch.Tensor:
        """(2, batch, cells): the products of samples `lag` apart, and their squared sizes, up to each cell."""
        length, whole, later = self.iq.shape[1], round(lag), self.iq
        if abs(lag - whole) > 0.01:
            centred = torch.fft.fftshift(self.spectrum, -1)
            later = shift_frequency(centred, offset_hz=lag - whole, sample_rate=length)
            later = torch.fft.ifft(torch.fft.ifftshift(later, -1))
        products = later[:, whole:] * self.iq[:, :-whole].conj()
        squares = self.power[:, whole:] * self.power[:, :-whole] + FAINT
        ends = torch.arange(0, length - whole - 1, cell, device=products.device).round().long()
        return torch.stack([torch.view_as_complex(_up_to(torch.view_as_real(products), ends)), _up_to(squares, ends)])

    def deviations(self, sums: torch.Tensor) -> torch.Tensor:
        """A difference of `running_sums`, in deviations of chance. In noise its square has a mean of 1."""
        squared = power(sums[0]).flatten(1) / sums[1].real.flatten(1).clamp_min(FAINT) * self.share[:, None]
        return squared.sqrt().float()

    def z_and_r(self, deviations: torch.Tensor, samples: float) -> tuple[torch.Tensor, torch.Tensor]:
        """Both forms of a correlation over this many samples."""
        return deviations.log1p(), deviations / (samples * self.share).sqrt()


def _up_to(values: torch.Tensor, ends: torch.Tensor) -> torch.Tensor:
    return values.cumsum(1, dtype=torch.float64)[:, ends]


def _prefixes(
    record: _Record, useful: float, cell: float, cells: int
) -> tuple[list[torch.Tensor], torch.Tensor, torch.Tensor]:
    """How well prefixes match: over the whole record, over the best few symbols, and with no regard to timing.

    Also the cell in which prefixes start, and the angle by which the carrier turns in a useful symbol.
    """
    sums = record.running_sums(useful, cell)
    gated = sums[..., CELLS:] - sums[..., :-CELLS]
    gated = functional.pad(gated, (cells, -gated.shape[-1] % cells)).unflatten(-1, (-1, cells)).cumsum(2)
    symbols = gated.shape[2] - 1
    run = min(RUN, symbols)
    whole, start = record.deviations(gated[:, :, -1]).max(1)
    best_run = record.deviations(gated[:, :, run:] - gated[:, :, :-run]).amax(1)
    found = [*record.z_and_r(whole, symbols * CELLS * cell), *record.z_and_r(best_run, run * CELLS * cell)]
    turn = gated[0, :, -1].gather(1, start[:, None])[:, 0].angle()
    return [*found, record.deviations(sums[..., -1:])[:, 0].log1p()], start, turn


def _copies(record: _Record, symbol: float, cell: float, cells: int) -> list[torch.Tensor]:
    """The symbol that is most like the next, and the best one elsewhere."""
    sums = record.running_sums(symbol, cell)
    found = record.deviations(sums[..., cells:] - sums[..., :-cells])
    best, place = found.max(1)
    elsewhere = (torch.arange(found.shape[1], device=found.device) - place[:, None]).abs() > cells
    return [*record.z_and_r(best, symbol), (found * elsewhere).amax(1).log1p()]


def _chirps(record: _Record, useful: int, period: float, start: torch.Tensor, turn: torch.Tensor) -> list[torch.Tensor]:
    """The symbols most like a Zadoff-Chu sequence: its steps in phase from one subcarrier to the next make a tone."""
    length, device = record.iq.shape[1], record.iq.device
    firsts = (start[:, None] + period * torch.arange(int(length / period), device=device)).round().long()
    rows = torch.arange(len(start), device=device)[:, None]
    symbols = functional.pad(record.iq, (0, 2 * useful)).unfold(1, useful, 1)[rows, firsts]
    angles = -turn[:, None, None].float() * torch.arange(useful, device=device) / useful
    carriers = torch.fft.fft(symbols * torch.complex(angles.cos(), angles.sin()), norm="ortho")
    steps = carriers.roll(-1, -1) * carriers.conj()
    edge = useful // 64 + 1  # a step in power inside the symbol makes a tone near 0
    tones = power(torch.fft.fft(steps))[..., edge:-edge].amax(-1) / (power(steps).sum(-1) + FAINT * useful)
    best = tones.topk(4).values.sqrt()
    return [*best[:, [0, 1, 3]].log1p().T, record.z_and_r(best[:, 0], useful)[1]]
