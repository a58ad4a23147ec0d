"""From a detector's boxes in each window of a capture to one detection for each burst."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rffactory.core.clip import Box
from rffactory.detect.pooling import Hearing
from rffactory.detect.result import UNKNOWN, Detection, Found
from rffactory.detect.windows import Windows

SAME = 0.3  # the intersection over union at which boxes from two windows are one burst
MARGIN, TOUCHING = 0.25, 0.05  # of a window


class _Seen(NamedTuple):
    found: Detection
    box: Box
    view: Box
    """What the windows that it was seen in cover."""


class SceneHearing(Hearing):
    def __init__(self, windows: Windows, find: Callable[[np.ndarray], list[Found]], false_alarms: float | None) -> None:
        self.found: list[Found] = []

        def judge(iq: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            self.found += (own := find(iq))
            return np.array([one.logits for one in own]), np.zeros((len(own), 0))

        super().__init__(windows, judge, false_alarms)

    def heard(self) -> np.ndarray:
        """On every tile, since each may have other transmitters."""
        has_box = [(found.confidences >= Found.SHOWN).any() for found in self.found]
        return self.alarming() & np.reshape(has_box, self.evidence.shape)

    def summed_up(self, heard: np.ndarray) -> tuple[str, float, list[Detection]]:
        """The capture's label is the class that has most confidence in all."""
        found = self.detections(heard)
        by_label: dict[str, list[float]] = {}
        for one in found:
            by_label.setdefault(one.label, []).append(one.confidence)
        label = max(by_label, key=lambda name: (name != UNKNOWN, sum(by_label[name])), default=UNKNOWN)
        return label, max(by_label.get(label, [0.0])), found

    def detections(self, heard: np.ndarray) -> list[Detection]:
        done: list[_Seen] = []
        running: list[_Seen] = []
        for new in self._seen(heard):
            done += [old for old in running if old.view.end_s <= new.view.start_s]
            running = [old for old in running if old.view.end_s > new.view.start_s]
            likeness = [_likeness(old, new) for old in running]
            running.append(_merged(running.pop(np.argmax(likeness)), new) if max(likeness, default=0) > SAME else new)
        return sorted((replace(one.found, **one.box._asdict()) for one in done + running), key=lambda one: one.start_s)

    def _seen(self, heard: np.ndarray) -> Iterator[_Seen]:
        windows, rate = self.windows, self.windows.capture.sample_rate
        size, whole = len(windows.capture.samples), Box(0, self.card.window.duration, *self.card.window.band)
        held = Box(0, size / rate, 0 if windows.capture.real else -rate / 2, rate / 2)
        times, tiles = heard.shape
        for time, tile in np.argwhere(heard).tolist():
            first = int(windows.starts[time]) - windows.missing // 2
            place = {"by_s": first / rate, "by_hz": float(windows.centres[tile])}
            found = self.found[time * tiles + tile]
            view, tiles_overlap = whole.moved(**place), not self.card.task.uses_carrier
            overlapped = [time > 0, time < times - 1, tiles_overlap and tile > 0, tiles_overlap and tile < tiles - 1]
            for number in np.flatnonzero(found.confidences >= Found.SHOWN):
                box = _within(Box(*found.boxes[number].tolist()).moved(**place), held)
                label = UNKNOWN if found.is_strange[number] else self.card.classes[found.classes[number]]
                # What lies wholly in a window's margin may be a piece, and its neighbour sees it with all round it.
                in_margins = _gaps(box, view)[[1, 0, 3, 2]] > 1 - MARGIN
                if _area(box) and not (in_margins & overlapped).any():
                    yield _Seen(Detection(*box, label, float(found.confidences[number])), box, view)


def _gaps(box: Box, view: Box) -> np.ndarray:
    """From each edge to the view's, as shares of the view."""
    return np.abs(np.subtract(box, view)) / np.repeat([view.end_s - view.start_s, view.high_hz - view.low_hz], 2)


def _within(box: Box, view: Box) -> Box:
    return Box(*(pick(*edges) for pick, *edges in zip((max, min, max, min), box, view, strict=True)))


def _area(box: Box) -> float:
    return max(box.end_s - box.start_s, 0) * max(box.high_hz - box.low_hz, 0)


def _likeness(old: _Seen, new: _Seen) -> float:
    """Intersection over union, in what both could see. Two boxes of one window are two bursts."""
    one, other = _within(old.box, new.view), _within(new.box, old.view)
    shared = _area(_within(one, other))
    return shared / (_area(one) + _area(other) - shared) if shared and old.view != new.view else 0.0


def _merged(old: _Seen, new: _Seen) -> _Seen:
    """As the window that saw more of the burst has it, but for the edges at which the burst ran out of that window."""
    better, worse = sorted((old, new), key=lambda one: -one.found.confidence * _area(one.box))
    view = _hull(better.view, worse.view)
    box = np.where(_gaps(better.box, better.view) < TOUCHING, _hull(better.box, worse.box), better.box)
    return _Seen(better.found, Box(*box.tolist()), view)


def _hull(one: Box, other: Box) -> Box:
    return Box(*(pick(*edges) for pick, *edges in zip((min, max, min, max), one, other, strict=True)))
