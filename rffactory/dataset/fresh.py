"""Rows rendered anew for training: another noise, SNR and carrier each time."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.random import Generator

from rffactory.dataset.dataset import Dataset
from rffactory.dsp.mix import mix_parts
from rffactory.dsp.shift import analytic, shift_frequency


def fresh_mixed(
    dataset: Dataset,
    rows: Sequence[int],
    draws: Sequence[int],
    *,
    silent: np.ndarray | None = None,
    alter_noise: Callable[[np.ndarray, Generator], np.ndarray] | None = None,
    device: torch.device | None = None,
) -> torch.Tensor:
    """(rows, length) samples. Each pair of a row and a draw gives its own; `silent` rows get their noise alone."""
    design, renderer = dataset.design, dataset.renderer
    examples = [dataset.example(row) for row in rows]
    shifts, snrs, noises = [], [], []
    for example, draw in zip(examples, draws, strict=True):
        rng = example.stream(design.seed, "fresh", int(draw))
        shifts.append(rng.uniform(*example.slack_hz))
        snrs.append(dataset.conditions.snr_db.draw(rng))
        heard = renderer.noise(dataset.drawer.noise(example.split, rng), rng)
        noises.append(alter_noise(heard, rng) if alter_noise else heard)
    raw, powers = dataset.raw[list(rows)], np.array([renderer.signal_power(example) for example in examples])
    if silent is not None:
        raw[silent], powers[silent] = 0, 0
    signal, noise = (torch.from_numpy(part).to(device) for part in (raw, np.stack(noises)))
    if any(shifts):
        real = design.window.real
        signal = analytic(signal) if real else signal
        signal = shift_frequency(signal, offset_hz=np.array(shifts), sample_rate=dataset.sample_rate)
        signal = signal.real if real else signal
    mixed = torch.add(*mix_parts(signal, noise, snr_db=np.array(snrs), signal_power=powers))
    if not dataset.conditions.receiver:
        return mixed
    received = [
        renderer.received(example, iq, int(draw))
        for example, iq, draw in zip(examples, mixed.cpu().numpy(), draws, strict=True)
    ]
    return torch.from_numpy(np.stack(received)).to(device)
