"""What a model says of each second of a stream."""

import copy
import math
import queue
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any

import numpy as np

from rffactory.core.errors import InputError
from rffactory.core.units import show
from rffactory.detect.capture import Capture
from rffactory.detect.model import Model
from rffactory.detect.result import UNKNOWN, Detection
from rffactory.live.blocks import Block, Blocks
from rffactory.live.sources import Source, Undecoded
from rffactory.live.waterfall import waterfall

MOST_RATE = 250e6
OFF_PACE = 1.25  # how much faster or slower than the stated rate samples may come, without a warning
Heard = tuple[dict[str, Any], np.ndarray | None]
"""A line, and its part of the waterfall."""


def watch(model: Model, source: Source, *, false_alarms: float, threads: int) -> Iterator[Heard]:
    """A line for each second, in order. Times count the samples that have come, dropped ones too."""
    rate, window = source.rate, model.card.window.length_at(source.rate)
    if rate > MOST_RATE:
        raise InputError(f"--sample-rate: {rate:g} is over the limit of {MOST_RATE:g} for a live source.")
    if window > MOST_RATE:
        raise InputError(
            f"--sample-rate: at {rate:g}, one of this model's windows is too long to hold. Check its unit."
        )
    blocks = Blocks(source.chunks, source.datatype.sample_bytes, rate, max(round(rate), window), window // 2)
    idle, begun = queue.Queue[Model](), queue.Queue[tuple[Model, Future[Heard]] | Exception | None]()
    for own in [model, *(copy.deepcopy(model) for _ in range(threads - 1))]:  # a network is not safe to share
        idle.put(own)

    def deal() -> None:
        """A block is taken only when a model is free for it, so that it is `Blocks` that falls behind, and drops."""
        try:
            own = idle.get()
            for block in blocks:
                begun.put((own, pool.submit(_heard, own, block, source, false_alarms)))
                own = idle.get()
            begun.put(None)
        except Exception as error:
            begun.put(error)

    with ThreadPoolExecutor(threads) as pool:
        threading.Thread(target=deal, daemon=True).start()
        while (item := begun.get()) is not None:
            if isinstance(item, Exception):
                raise item
            line, picture = item[1].result()
            line = {"time": datetime.now(UTC).isoformat(timespec="milliseconds")} | line
            yield line | {"dropped_windows": math.ceil(blocks.dropped / window)}, picture
            idle.put(item[0])


def _heard(model: Model, block: Block | None, source: Source, false_alarms: float) -> Heard:
    if block is None:
        line: dict[str, Any] = {"state": "waiting", "label": None, "confidence": None, "alarm": False, "detections": []}
        hint = f"Nothing is coming from {source.name}. It should be a running ZMQ PUB Sink or ZMQ PUSH Sink."
        return line | {"warning": hint if source.is_socket else None}, None
    rate = source.rate
    result = model.hear(Capture(Undecoded(block.samples, source), rate, source.real), false_alarms).prediction()
    found = [_shown(one, block.first / rate) for one in result.detections if one.end_s * rate > block.repeated]
    return {
        "state": "running",
        "start_s": (block.first + block.repeated) / rate,
        "end_s": (block.first + len(block.samples)) / rate,
        "label": result.label,
        "confidence": round(result.confidence, 4),
        "alarm": result.label not in (UNKNOWN, *model.card.background),
        "detections": found,
        "warning": _off_pace(block.pace, source),
    }, waterfall(block.samples[block.repeated :], source)


def _shown(found: Detection, first_s: float) -> dict[str, Any]:
    """In the stream's time, to a tenth of a microsecond and of a hertz."""
    return {
        "start_s": round(first_s + found.start_s, 7),
        "end_s": round(first_s + found.end_s, 7),
        "low_hz": round(found.low_hz, 1),
        "high_hz": round(found.high_hz, 1),
        "label": found.label,
        "confidence": round(found.confidence, 4),
    }


def _off_pace(pace: float | None, source: Source) -> str | None:
    if pace is None or 1 / OFF_PACE < pace / source.rate < OFF_PACE:
        return None
    return (
        f"Samples are coming at {show(pace, 'S/s')}, not {show(source.rate, 'S/s')}. If this is a radio, "
        f"check --sample-rate, and that its --datatype is {source.datatype.name}."
    )
