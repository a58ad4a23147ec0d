"""From the scores of a capture's windows to its label and its detections."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy import ndimage
from scipy.special import softmax

from rffactory.core.clip import Box
from rffactory.detect.capture import Capture, Windows
from rffactory.detect.card import Card
from rffactory.detect.result import UNKNOWN, Detection, Prediction

BATCH_SAMPLES = 2**20
RUN = 15


def predict_capture(capture: Capture, card: Card, logits_of: Callable[[np.ndarray], np.ndarray]) -> Prediction:
    """`logits_of` maps (batch, length) samples to (batch, outputs)."""
    windows = Windows(capture, card)
    grid = _Grid(windows, *_score(windows, logits_of))
    heard = grid.heard()
    if heard.any():
        scores = grid.pooled(heard * grid.strength**2)
        label, confidence = grid.name(scores)
    else:
        scores = grid.pooled(np.ones(heard.shape))
        label = max(card.background, key=lambda name: scores[card.classes.index(name)], default=UNKNOWN)
        confidence = float(grid.empty.mean())
    by_class = dict(zip(card.classes, scores.tolist(), strict=True))
    offset = capture.offset_hz or 0.0
    detections = [
        replace(found, low_hz=found.low_hz + offset, high_hz=found.high_hz + offset)
        for found in _joined(grid.detections(heard), card.window.duration / 2)
    ]
    return Prediction(label, confidence, detections, by_class, windows.notes())


def _score(windows: Windows, logits_of: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    logits, powers = [], []
    remaining = iter(windows)
    while batch := list(islice(remaining, max(BATCH_SAMPLES // windows.card.window.length, 1))):
        logits.append(logits_of(np.stack([iq for iq, _ in batch])))
        powers += [level for _, level in batch]
    shape = (len(windows.starts), len(windows.centres))
    return np.concatenate(logits).astype(float).reshape(*shape, -1), np.reshape(powers, shape)


class _Grid:
    """Scores by (time, tile)."""

    def __init__(self, windows: Windows, logits: np.ndarray, powers: np.ndarray) -> None:
        self.windows, self.card, self.powers = windows, windows.card, powers
        self.scores = softmax(logits[..., : len(self.card.classes)], axis=-1)
        self.empty = softmax(logits, axis=-1)[..., self.card.empty_outputs].sum(axis=-1)
        # A window counts by its power over the quietest one's, so one that holds a whole burst outweighs a sliver.
        self.strength = powers - 0.95 * powers.min()
        survey, rate = windows.survey, windows.capture.sample_rate
        spur = survey.steady and windows.floor_is_receiver
        self.bursts = [] if spur else [(burst.box(rate), self._cover(burst.box(rate))) for burst in survey.bursts]

    def _cover(self, box: Box) -> tuple[slice, np.ndarray]:
        """The windows that a burst lies in, and how much of it each holds."""
        windows, rate = self.windows, self.windows.capture.sample_rate
        start, stop = box.start_s * rate, box.end_s * rate
        times = slice(*np.searchsorted(windows.starts, [start - windows.size + 1, stop]))
        in_time = np.minimum(windows.starts[times] + windows.size, stop) - np.maximum(windows.starts[times], start)
        low, high = (windows.centres + edge for edge in self.card.window.band)
        in_band = sum(np.maximum(np.minimum(high, b.high_hz) - np.maximum(low, b.low_hz), 0) for b in box.in_band(rate))
        return times, np.outer(in_time, in_band)

    def _in_burst(self) -> np.ndarray:
        inside = np.zeros(self.empty.shape, bool)
        for _, (times, cover) in self.bursts:
            inside[times] |= cover > 0
        return inside

    def heard(self) -> np.ndarray:
        """Which windows hold a signal."""
        if self.card.empty_outputs:
            # With no burst or sure neighbours to vouch for it, a window must stand out among all those tried.
            in_run = ndimage.median_filter(self.empty, (RUN, 1), mode="constant", cval=1) < 0.02
            heard = self.empty < np.where(self._in_burst() | in_run, 0.5, 0.5 / self.empty.size**2)
        else:
            heard = self._in_burst() | (self.empty.size == 1)
        heard &= self.powers > 0
        if self.card.task.uses_carrier:
            return heard
        # Overlapping tiles hear one signal twice: keep the one that holds most of it, or else the nearer to the centre.
        claim = heard * self.strength * 1.02 ** -np.argsort(np.argsort(np.abs(self.windows.centres)))
        return heard & (claim >= ndimage.maximum_filter1d(claim, 3, axis=1))

    def pooled(self, weights: np.ndarray, times: slice = slice(None)) -> np.ndarray:
        return np.tensordot(weights / weights.sum(), self.scores[times], axes=2)

    def name(self, scores: np.ndarray) -> tuple[str, float]:
        """The likeliest class that is a signal."""
        best = np.where(np.isin(self.card.classes, self.card.background), -1, scores).argmax()
        return self.card.classes[best], float(scores[best])

    def detections(self, heard: np.ndarray) -> list[Detection]:
        """One for each burst that the model heard, and one for each run of windows that it heard with no burst."""
        windows, rate = self.windows, self.windows.capture.sample_rate
        lasts = len(windows.capture.samples) / rate
        found = []
        for box, (times, cover) in self.bursts:
            if (weights := heard[times] * cover**2).any():
                box = box.moved(by_hz=-rate) if box.low_hz + box.high_hz > rate else box
                found.append(
                    Detection(*box._replace(end_s=min(box.end_s, lasts)), *self.name(self.pooled(weights, times)))
                )
        low, high = self.card.window.band
        for time, tile in np.argwhere(heard & ~self._in_burst()).tolist():
            start, centre = int(windows.starts[time]) / rate, float(windows.centres[tile])
            band = max(centre + low, -rate / 2), min(centre + high, rate / 2)
            found.append(
                Detection(start, min(start + windows.size / rate, lasts), *band, *self.name(self.scores[time, tile]))
            )
        return found


def _joined(detections: list[Detection], gap_s: float) -> list[Detection]:
    """In order of time, with each repeat of a class on one frequency joined to the one before."""
    done: list[Detection] = []
    running: list[Detection] = []
    for new in sorted(detections, key=lambda found: found.start_s):
        done += [old for old in running if old.end_s + gap_s < new.start_s]
        running = [old for old in running if old.end_s + gap_s >= new.start_s]
        for old in running:
            if old.label == new.label and old.low_hz < new.high_hz and new.low_hz < old.high_hz:
                running.remove(old)
                spans = [found.end_s - found.start_s for found in (old, new)]
                new = replace(
                    old,
                    end_s=max(old.end_s, new.end_s),
                    low_hz=min(old.low_hz, new.low_hz),
                    high_hz=max(old.high_hz, new.high_hz),
                    confidence=float(np.average([old.confidence, new.confidence], weights=spans)),
                )
                break
        running.append(new)
    return sorted(done + running, key=lambda found: found.start_s)
