"""Filtering a record before it is correlated with itself, so that bands of noise alone and steady lines don't count."""

import torch
from torch.nn import functional

from rffactory.dsp.arrays import power

BANDS = 128
SMOOTHED = 5
LINE = 10.0  # times the power around it; noise passes this in one bin of 22,000
LEAST_WEIGHT = 0.003


def favour_signal(spectrum: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """(batch, n) spectra, weighted to a mean power of 1 in time; and the share of the band that each then fills."""
    length, tiny = spectrum.shape[1], torch.finfo(torch.float32).tiny
    width = max(length // BANDS, 16)
    spare = -length % width
    cells = functional.pad(power(spectrum)[None], (0, spare), "circular")[0].unflatten(1, (-1, width)) + 1e-9
    # For noise the mean is 1.78 times the geometric mean, which a line barely moves.
    capped = torch.minimum(cells, LINE * 1.78 * cells.log().mean(-1, keepdim=True).exp())
    bands, reach = capped.mean(-1), min(SMOOTHED // 2, cells.shape[1] // 2)
    level = functional.avg_pool1d(functional.pad(bands[:, None], (reach, reach), "circular"), 2 * reach + 1, 1)[:, 0]
    floor = level.quantile(0.2, dim=1, keepdim=True)
    # Hannan and Thomson's weight, S / (N + 2S): in step with the signal's density where that is weak, and else flat.
    signal = (level - floor).clamp_min(0)
    weights = signal / (floor + 2 * signal) + LEAST_WEIGHT
    density = weights * bands
    gains = weights[..., None] * capped / cells * (length / density.mean(1).clamp_min(tiny))[:, None, None]
    density = density / density.mean(1, keepdim=True)
    return spectrum * gains.sqrt().flatten(1)[:, :length], 1 / density.square().mean(1)
