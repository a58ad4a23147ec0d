"""An example as it would be with its transmitter off, and what can be measured of that."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import fft

from rffactory.core.clip import Clip
from rffactory.core.window import Window
from rffactory.dataset.dataset import Dataset
from rffactory.dataset.example import Drawn, Example
from rffactory.dsp.arrays import power
from rffactory.dsp.floor import hann
from rffactory.dsp.mix import mix_parts, unit_power
from rffactory.dsp.vectors import OF_PEAK, smoothed_energy
from rffactory.recordings.choose import WEAKER
from rffactory.recordings.cut import Cut, cut_clip

EXCERPT, BINS = 1024, 32
SEEN_DB = 0.3
FAINT = 1e-3  # of a signal's power: a filter's tails are under this


def measure_silenced(dataset: Dataset, row: int) -> dict[str, Any]:
    """At the highest SNR, where the added noise hides least. `seen` is whether every source has idle samples."""
    design, renderer = dataset.design, dataset.renderer
    example = replace(dataset.example(row), snr_db=max(dataset.conditions.snr_db.values))
    clips, noise, size = (
        renderer.components(example),
        renderer.own_noise(example),
        min(EXCERPT, max(design.window.length // 4, 16)),
    )
    between = [_between(dataset, example, number, clip, size) for number, clip in enumerate(clips)]

    def heard(signals: list[np.ndarray], noise: np.ndarray) -> np.ndarray:
        signal = sum(signals, np.zeros_like(noise))
        iq = np.add(*mix_parts(signal, noise, snr_db=example.snr_db, signal_power=renderer.signal_power(example)))
        renderer.receive([example], iq[None])
        return iq

    idle = [iq for iq in between if iq is not None]
    silenced, rng = heard(idle, noise[:size]), example.stream(design.seed, "probe")
    # How far the sources' own floor lifts the noise, as far as a model could tell.
    lift = 10 * np.log10(power(silenced).mean() / power(heard([], noise[:size])).mean()) + rng.normal(0, SEEN_DB)
    return {
        "values": np.r_[_described(silenced), [lift] * 4],
        "seen": len(idle) == len(clips),
        "recorded": any(drawn.file for drawn in example.components),
    } | _cues(heard([clip.iq for clip in clips], noise))


def _between(dataset: Dataset, example: Example, number: int, clip: Clip, size: int) -> np.ndarray | None:
    """What of one component lies between its bursts, at the level that it has in the example."""
    drawn, window = example.components[number], dataset.design.window
    if drawn.file and not drawn.parameters["clean"]:
        rng = example.stream(dataset.design.seed, number, "samples")
        recorded = dataset.renderer.source(drawn, rng).iq
        if "vector" in drawn.parameters:
            return _quietest(clip.iq, size)
        if (idle := _idle(dataset, drawn, window.model_copy(update={"length": size}), rng)) is None:
            return None
        gain = np.float32(np.linalg.norm(clip.iq) / np.linalg.norm(recorded))
        return (idle.real if window.real else idle) * gain
    outside = ~clip.on
    for box in clip.boxes:
        outside[box.span(clip.sample_rate)] = False
    idle = clip.iq[outside]
    is_there = len(idle) >= size // 4 and np.median(power(idle)) > FAINT * power(clip.iq[clip.on]).mean()
    return np.resize(idle, size) if is_there else np.zeros(size, clip.iq.dtype)


def _quietest(iq: np.ndarray, size: int) -> np.ndarray | None:
    """Of a vector, whose bursts are known by their energy alone."""
    blocks = iq[: len(iq) // size * size].reshape(-1, size)
    peaks = np.array([smoothed_energy(block).max() for block in blocks])
    return blocks[peaks.argmin()] if peaks.min() < OF_PEAK * peaks.max() else None


def _idle(dataset: Dataset, drawn: Drawn, window: Window, rng: Generator) -> np.ndarray | None:
    """A stretch of the recording with no burst, tuned as the example is."""
    entry, given = dataset.catalog.files[str(drawn.file)], drawn.parameters
    size, (first, last) = window.length_at(entry.sample_rate), given["within"]
    spans = np.reshape(sorted(burst[:2] for burst in (*entry.survey.bursts, *entry.dropped.get(WEAKER, ()))), (-1, 2))
    earliest = np.maximum(np.r_[0, np.maximum.accumulate(spans[:, 1]) + size // 4], first)
    latest = np.minimum(np.r_[spans[:, 0] - size // 4, entry.n_samples], last) - size
    if not len(spans) or not (room := (latest - earliest + 1).clip(0)).any():
        return None
    gap = rng.choice(len(room), p=room / room.sum())
    start = int(rng.integers(earliest[gap], latest[gap] + 1))
    cut = Cut(start, (first, last), [], given["centre_hz"], given["shift_hz"], clean=False)
    return cut_clip(dataset.renderer.open_file(str(drawn.file)), entry.survey, cut, window, rng).iq


def _spectrum(iq: np.ndarray, bins: int) -> np.ndarray:
    bins = min(bins, len(iq))
    cells = power(fft.fft(iq[: len(iq) // bins * bins].reshape(-1, bins) * hann(bins))).mean(axis=0)
    return fft.fftshift(cells) if np.iscomplexobj(iq) else cells[: bins // 2 + 1]


def _described(iq: np.ndarray) -> np.ndarray:
    """Free of gain, as the features are: the spectrum, its shape wherever it lies, DC, imbalance and spikiness."""
    iq = unit_power(iq)
    levels, fine, dc = np.log(_spectrum(iq, BINS) + 1e-9), np.log(_spectrum(iq, 8 * BINS) + 1e-9), iq.mean()
    moments = [dc.real, dc.imag, abs(dc), abs(np.mean(iq**2)), np.log(np.mean(power(iq) ** 2) + 1e-9)]
    return np.r_[levels, np.quantile(levels, [0, 0.1, 0.5, 0.9, 1]), np.quantile(fine, [0.1, 0.5, 0.98, 1]), moments]


def _cues(iq: np.ndarray) -> dict[str, float]:
    """DC is the line at 0 Hz over the spectrum beside it."""
    cells = power(fft.fft(iq * hann(len(iq))))
    beside = float(np.r_[cells[2:8], cells[-7:-1]].mean()) + 1e-9 * float(cells.mean()) + 1e-30
    carrier = float(_spectrum(iq - iq.mean(), 256).argmax())
    return {"gain": round(float(power(iq).mean()), 3), "dc": float(cells[0]) / beside, "carrier": carrier}
