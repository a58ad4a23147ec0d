"""From the scores of a capture's windows to its label and its detections."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np
from scipy import ndimage
from scipy.special import expit, softmax

from rffactory.core.clip import Box
from rffactory.detect.alarms import NEIGHBOURS, USUAL_PER_HOUR, alarming
from rffactory.detect.novelty import limit_for
from rffactory.detect.result import UNKNOWN, Detection, Prediction
from rffactory.detect.windows import Windows

BATCH_SAMPLES = 2**20
SILENT = 1e-30
STEEPNESS = 10  # of the confidence in `unknown`, against the log of how far past the limit a signal is
DISTRUST = 8  # the power by which a window's weight falls, past the limit for one window
SHORT_CAPTURE_CHANCE = 0.01
# A burst is a signal, whatever the model says, if it is so far over the noise in its band, has too little of the whole
# band to be a step in gain, and has too many independent samples to be a click.
LOUD, WIDEST, FEWEST_CELLS = 10, 0.75, 200
Judge = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""From (batch, length) samples to their logits, and their offsets from what is familiar."""


def _score(windows: Windows, judge: Judge) -> tuple[np.ndarray, ...]:
    """Logits, offsets and powers, by (time, tile)."""
    judged, powers = [], []
    remaining = iter(windows)
    while batch := list(islice(remaining, max(BATCH_SAMPLES // windows.card.window.length, 1))):
        judged.append(judge(np.stack([iq for iq, _ in batch]) if len(batch) > 1 else batch[0][0][None]))
        powers += [level for _, level in batch]
    logits, offsets = map(np.concatenate, zip(*judged, strict=True))
    shape = len(windows.starts), len(windows.centres)
    offsets = offsets.reshape(*shape, offsets.shape[1])
    return logits.astype(float).reshape(*shape, -1), offsets, np.reshape(powers, shape)


class Hearing:
    """A capture's scores, by (time, tile)."""

    def __init__(self, windows: Windows, judge: Judge, false_alarms: float | None) -> None:
        self.windows, self.card, self.false_alarms = windows, windows.card, false_alarms
        self.logits, self.offsets, self.powers = _score(windows, judge)
        self.scores = softmax(self.logits[..., : len(self.card.classes)] / self.card.temperature, axis=-1)
        self.evidence = self.card.evidence(self.logits)
        # A window counts by its power over the quietest one's, so one that holds a whole burst outweighs a sliver.
        self.strength = self.powers - 0.95 * self.powers.min()
        self.weights = (self.strength / self.powers.max().clip(SILENT)) ** 2
        if windows.is_busy:  # the power is then mostly others'
            self.weights[:] = 1
        self.is_background = np.isin(self.card.classes, self.card.background)
        self.said = np.where(self.is_background, -1, self.scores).argmax(axis=-1)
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
        inside = np.zeros(self.evidence.shape, bool)
        for _, (times, cover) in self.bursts:
            inside[times] |= cover > 0
        return inside

    def alarming(self) -> np.ndarray:
        """Which windows hold a signal."""
        background = self.card.background_scores
        if self.evidence.size == 1 and not (background and self.windows.missing):
            heard = self.evidence > 0  # as an example of its dataset was scored
        elif background:
            heard = alarming(self.evidence, self.logits.argmax(axis=-1), background, self._chance())
            heard |= self._in_burst() & (self.evidence > 0)  # a burst is evidence of its own
        else:
            heard = self._in_burst()
        return heard & (self.powers > SILENT)

    def heard(self) -> np.ndarray:
        """The alarming windows, with each signal on one tile only."""
        heard = self.alarming()
        if self.card.task.uses_carrier:
            return heard
        # Overlapping tiles hear one signal twice: keep the one that holds most of it, or else the nearer to the centre.
        claim = heard * self.strength * 1.02 ** -np.argsort(np.argsort(np.abs(self.windows.centres)))
        return heard & (claim >= ndimage.maximum_filter1d(claim, 3, axis=1))

    def _chance(self) -> float:
        """Of a false alarm in one window's length, on one tile."""
        times, tiles = self.evidence.shape
        chance = (self.false_alarms or USUAL_PER_HOUR) * self.card.window.duration / 3600
        return (chance if self.false_alarms else max(chance, 2 * SHORT_CAPTURE_CHANCE / times)) / tiles

    def pooled(self, weights: np.ndarray, times: slice = slice(None)) -> np.ndarray:
        return np.tensordot(weights / weights.sum(), self.scores[times], axes=2)

    def likeliest(self, weights: np.ndarray, times: slice = slice(None)) -> tuple[int, float]:
        """Of the classes that are signals."""
        scores = self.pooled(weights, times)
        best = int(np.where(self.is_background, -1, scores).argmax())
        return best, float(scores[best])

    @cached_property
    def _trust(self) -> np.ndarray:
        """1 for each window, and less for one that is past the limit on its own."""
        strangeness = np.linalg.norm(self.offsets, axis=-1) / limit_for(self.card.unknown_beyond, 1)
        return strangeness.clip(1) ** -DISTRUST

    def name(
        self, heard: np.ndarray, weights: np.ndarray, times: slice, *, is_whole: bool = False
    ) -> tuple[str, float]:
        """The likeliest class, unless its windows about that time are strange. Then it is `unknown`.

        A window that is strange on its own may hold another sender. It counts in full only for its own detection.
        """
        best, confidence = self.likeliest(weights, times)
        near = slice(max(times.start - 2 * NEIGHBOURS, 0), times.stop + 2 * NEIGHBOURS)
        trust = self._trust[near].copy()
        if not is_whole:
            trust[times.start - near.start : times.stop - near.start] = 1
        own = heard[near] * (self.said[near] == best) * self.weights[near] * trust
        own, near = (own, near) if own.any() else (weights, times)
        count = max(own.sum() ** 2 / np.square(own).sum() / 2, 1)  # windows overlap by half
        distance = np.linalg.norm(np.tensordot((own / own.sum()).astype(np.float32), self.offsets[near], axes=2))
        if (excess := float(distance) / limit_for(self.card.unknown_beyond, count)) > 1:
            return UNKNOWN, _past_limit(excess)
        return self.card.classes[best], confidence

    def summed_up(self, heard: np.ndarray) -> tuple[str, float, list[Detection]]:
        """The label of a capture that has a signal, its confidence, and the detections."""
        named = self.name(heard, heard * self.weights, slice(0, len(heard)), is_whole=True)
        return *named, _joined(self.detections(heard), self.card.window.duration / 2)

    def overlooked(self) -> list[Detection]:
        """Loud bursts, as `unknown`. A model that has met uneven receivers may take a noise-like signal for one.

        Not amid the background's traffic, whose skirts and cut packets are loud bursts too.
        """
        survey, rate, found = self.windows.survey, self.windows.capture.sample_rate, []
        is_explained = self.card.ignores or survey.steady or self.windows.has_traffic
        for burst in survey.bursts if self.card.unknown_beyond and not is_explained else ():
            excess = burst.power / max(survey.noise_power * burst.core * LOUD, SILENT)
            if excess > 1 and burst.core < WIDEST and (burst.stop - burst.start) * burst.core > FEWEST_CELLS:
                found.append(Detection(*self._as_shown(burst.box(rate)), UNKNOWN, _past_limit(excess)))
        return _joined(found, self.card.window.duration / 2)

    def _as_shown(self, box: Box) -> Box:
        """Within the capture's length, and on the side of the band's edge that has more of it."""
        rate = self.windows.capture.sample_rate
        box = box.moved(by_hz=-rate) if box.low_hz + box.high_hz > rate else box
        return box._replace(end_s=min(box.end_s, len(self.windows.capture.samples) / rate))

    def prediction(self) -> Prediction:
        card, heard = self.card, self.heard()
        label, confidence, found = self.summed_up(heard) if heard.any() else (UNKNOWN, 0.0, [])
        scores, notes = self.pooled(heard * self.weights if found else np.ones(heard.shape)), self.windows.notes()
        if found and label == UNKNOWN:
            notes.append(f"unlike every class; the nearest is {card.classes[self.likeliest(heard * self.weights)[0]]}")
        elif not found and (found := self.overlooked()):
            label, confidence = UNKNOWN, max(one.confidence for one in found)
            notes.append("a burst stands well out of the noise, but is like no class")
        elif not found:
            label = max(card.background, key=lambda name: scores[card.classes.index(name)], default=UNKNOWN)
            confidence = float(expit(-self.evidence).mean())
        offset = self.windows.capture.offset_hz or 0.0
        detections = [replace(one, low_hz=one.low_hz + offset, high_hz=one.high_hz + offset) for one in found]
        by_class = dict(zip(card.classes, scores.tolist(), strict=True))
        return Prediction(label, confidence, detections, by_class, notes)

    def window_labels(self) -> list[str | None]:
        """The likeliest class of each window that does not overlap the last, on its best tile; `None` for empty air."""
        tiles = (self.evidence if self.card.empty_outputs else self.strength).argmax(axis=1)
        said = self.logits[np.arange(len(tiles)), tiles][::2].argmax(axis=1)
        return [None if place in self.card.empty_outputs else self.card.classes[place] for place in said.tolist()]

    def detections(self, heard: np.ndarray) -> list[Detection]:
        """One for each burst that the model heard, and one for each run of windows that it heard with no burst."""
        windows, rate = self.windows, self.windows.capture.sample_rate
        lasts = len(windows.capture.samples) / rate
        found = []
        for box, (times, cover) in self.bursts:
            if (weights := heard[times] * cover**2).any():
                found.append(Detection(*self._as_shown(box), *self.name(heard, weights, times)))
        low, high = self.card.window.band
        for time, tile in np.argwhere(heard & ~self._in_burst()).tolist():
            start, centre = int(windows.starts[time]) / rate, float(windows.centres[tile])
            band = max(centre + low, -rate / 2), min(centre + high, rate / 2)
            named = self.name(heard, np.eye(heard.shape[1])[[tile]], slice(time, time + 1))
            found.append(Detection(start, min(start + windows.size / rate, lasts), *band, *named))
        return found


def _past_limit(excess: float) -> float:
    """The confidence in `unknown`, of a signal that is `excess` times its limit."""
    return float(expit(STEEPNESS * np.log(excess)))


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
