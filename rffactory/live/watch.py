"""What a model says of each second of a stream."""

import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
from scipy import fft

from rffactory.core.errors import InputError
from rffactory.detect.capture import Capture
from rffactory.detect.model import Model
from rffactory.detect.result import UNKNOWN
from rffactory.dsp.arrays import power
from rffactory.dsp.floor import hann
from rffactory.live.blocks import Block, Blocks
from rffactory.live.sources import Chunks
from rffactory.recordings.recording import check_samples

ROWS, BINS, MOST_FRAMES = 24, 512, 256  # of the waterfall, for each second; frames are for each row
MOST_RATE = 250e6


def watch(
    model: Model, chunks: Chunks, rate: float, *, real: bool, false_alarms: float
) -> Iterator[tuple[dict[str, Any], Block | None]]:
    """A line for each second, with its samples. Times count the samples that have come, dropped ones too."""
    if rate > MOST_RATE:
        raise InputError(f"--sample-rate: {rate:g} is over the limit of {MOST_RATE:g} for a live source.")
    window = model.card.window.length_at(rate)
    if window > MOST_RATE:
        raise InputError(
            f"--sample-rate: at {rate:g}, one of this model's windows is too long to hold. Check its unit."
        )
    blocks = Blocks(chunks, rate, max(round(rate), window), window // 2)
    for block in blocks:
        line: dict[str, Any] = {"time": datetime.now(UTC).isoformat(timespec="milliseconds")}
        if block is None:
            line |= {"state": "waiting", "label": None, "confidence": None, "alarm": False, "detections": []}
        else:
            line |= _heard(model, block, rate, real, false_alarms)
        yield line | {"dropped_windows": math.ceil(blocks.dropped / window)}, block


def _heard(model: Model, block: Block, rate: float, real: bool, false_alarms: float) -> dict[str, Any]:
    check_samples(block.iq, "the stream", first=block.first)
    result, offset = model.hear(Capture(block.iq, rate, real), false_alarms).prediction(), block.first / rate
    found = [
        asdict(replace(one, start_s=one.start_s + offset, end_s=one.end_s + offset))
        for one in result.detections
        if one.end_s * rate > block.repeated
    ]
    return {
        "state": "running",
        "start_s": (block.first + block.repeated) / rate,
        "end_s": (block.first + len(block.iq)) / rate,
        "label": result.label,
        "confidence": result.confidence,
        "alarm": result.label not in (UNKNOWN, *model.card.background),
        "detections": found,
    }


def waterfall(block: Block) -> np.ndarray:
    """(ROWS, bins) bytes, the oldest row first: the peak in each cell, from its usual level up to 40 dB over that."""
    iq = block.iq[block.repeated :]
    bins = min(BINS, 2 ** int(math.log2(max(len(iq) // ROWS, 1))))
    if bins < 4:
        return np.zeros((ROWS, 1), np.uint8)
    frames = iq[: len(iq) // (ROWS * bins) * ROWS * bins].reshape(ROWS, -1, bins)
    peaks = power(fft.fft(frames[:, :: math.ceil(frames.shape[1] / MOST_FRAMES)] * hann(bins))).max(axis=1)
    levels = 10 * np.log10(fft.fftshift(peaks, axes=1) + 1e-30)
    return ((levels - np.quantile(levels, 0.1)) / 40 * 255).clip(0, 255).astype(np.uint8)
