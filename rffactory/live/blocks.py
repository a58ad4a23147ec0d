"""A stream cut into blocks of about a second, on a thread of its own, so that a slow model never stalls the radio."""

import queue
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from rffactory.live.sources import Chunks

STOPPED_S = 1.0  # without samples, after which a source has stopped
PACED_S = 4.0  # of samples, after which their pace can be told


@dataclass(frozen=True)
class Block:
    samples: np.ndarray
    first: int
    """The number of its first sample in the stream."""
    repeated: int
    """How many of its samples ended the block before, so that a burst on the seam is whole in one of them."""
    pace: float | None = None
    """The samples that have come in a second, once the source has run for long enough to tell."""


class Blocks:
    """Yields a block, or `None` for each second without one. `dropped` counts the samples that were never looked at."""

    def __init__(self, chunks: Chunks, sample_bytes: int, rate: float, size: int, overlap: int) -> None:
        self.dropped = 0
        self._chunks, self._rate, self._size, self._overlap = chunks, rate, size, overlap
        self._dtype = np.dtype(f"V{sample_bytes}")
        self._ready: queue.Queue[Block | Exception | None] = queue.Queue(1)
        self._began = self._heard = -np.inf

    def __iter__(self) -> Iterator[Block | None]:
        threading.Thread(target=self._run, daemon=True).start()
        while True:
            try:
                item = self._ready.get(timeout=1)
            except queue.Empty:
                if time.monotonic() - self._heard > STOPPED_S:
                    yield None
                continue
            if isinstance(item, Exception):
                raise item
            if item is None:
                return
            yield item

    def _run(self) -> None:
        try:
            for block in self._cut():
                self._offer(block)
            self._ready.put(None)
        except Exception as error:
            self._ready.put(error)

    def _cut(self) -> Iterator[Block]:
        held, filled, first, repeated = np.empty(self._size + self._overlap, self._dtype), 0, 0, 0
        since: tuple[float, int] | None = None  # when this run's first block ended, and at which sample
        for chunk in self._chunks:
            if chunk is None and filled and time.monotonic() - self._heard > STOPPED_S:
                if filled > repeated:
                    yield Block(held[:filled], first, repeated)
                held, first, filled, repeated, since = np.empty_like(held), first + filled, 0, 0, None
            while chunk is not None and len(chunk):
                self._heard = time.monotonic()
                self._began = self._heard if self._began < 0 else self._began
                room = self._size + repeated - filled
                part, chunk = chunk[:room], chunk[room:]
                held[filled : filled + len(part)] = part
                filled += len(part)
                if len(part) == room:
                    since = since or (self._heard, first + filled)
                    lasted, count = self._heard - since[0], first + filled - since[1]
                    yield Block(held[:filled], first, repeated, count / lasted if lasted > PACED_S else None)
                    tail, held = held[filled - self._overlap : filled], np.empty_like(held)
                    held[: len(tail)] = tail
                    first, filled, repeated = first + filled - len(tail), len(tail), len(tail)
        if filled > repeated:
            yield Block(held[:filled], first, repeated)

    def _offer(self, block: Block) -> None:
        """A source that is ahead of the clock, such as `cat`, can wait. Otherwise the newer block wins."""
        ahead = self._began + (block.first + len(block.samples)) / self._rate - time.monotonic()
        try:
            self._ready.put(block, timeout=max(ahead, 0))
        except queue.Full:
            with suppress(queue.Empty):
                if isinstance(old := self._ready.get_nowait(), Block):
                    self.dropped += len(old.samples) - old.repeated
            self._ready.put(block)
