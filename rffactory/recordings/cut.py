"""One window of a recording, as a clip at the recipe's rate."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy import fft

from rffactory.core.clip import Box, Clip
from rffactory.core.window import Window
from rffactory.dsp.arrays import read_padded
from rffactory.dsp.bursts import Burst, Survey
from rffactory.dsp.clean import keep_bursts, keyed
from rffactory.dsp.resample import cut_band, fill_band
from rffactory.dsp.shift import shift_clip
from rffactory.recordings.recording import Recording

FAINTEST = 1e-3  # of the strongest burst in a window
LEAST_GAP = 8192  # samples, that cost as much as starting on another part


@dataclass(frozen=True)
class Cut:
    """Samples count from the start of the recording, and frequencies from its centre."""

    start: int
    within: tuple[int, int]
    """The stretch of the recording that may be read; the rest is another split's."""
    bursts: list[Burst]
    centre_hz: float
    """The middle of the band that is kept, if the recording is wider than the recipe."""
    shift_hz: float
    """How far the recording's frequencies move in all."""
    clean: bool


def cut_clip(recording: Recording, found: Survey, cut: Cut, window: Window, rng: Generator) -> Clip:
    if not (cut.bursts or cut.shift_hz) and recording.sample_rate == window.sample_rate:  # it is taken as it is
        iq = read_padded(recording, cut.start, cut.start + window.length, within=cut.within)
        return Clip.always_on(iq, window.sample_rate)
    if cut.clean and cut.bursts and recording.sample_rate == window.sample_rate:
        clip = _in_parts(recording, found, cut, window, rng)
    else:
        clip = _whole(recording, found, cut, window, rng, phase=0.0)
    return _without_gaps(clip) if cut.clean and len(clip.boxes) > 1 else clip


def _without_gaps(clip: Clip) -> Clip:
    """All that a window holds of a train of pulses may be a gap, in which some noise is then taken for a pulse."""
    spans = [box.span(clip.sample_rate) for box in clip.boxes]
    levels = [np.vdot(clip.iq[span], clip.iq[span]).real / max(np.count_nonzero(clip.on[span]), 1) for span in spans]
    if len(kept := np.flatnonzero(np.array(levels) >= FAINTEST * max(levels))) == len(spans):
        return clip
    on = np.zeros_like(clip.on)
    for place in kept:
        on[spans[place]] = clip.on[spans[place]]
    return Clip(clip.iq * on, clip.sample_rate, tuple(clip.boxes[place] for place in kept), on)


def _in_parts(recording: Recording, found: Survey, cut: Cut, window: Window, rng: Generator) -> Clip:
    """All but the bursts will be silent, so only they are read and worked on."""
    iq, on, boxes = np.zeros(window.length, np.complex64), np.zeros(window.length, bool), list[Box]()
    for first, last, bursts in _groups(cut, len(found.floor), window.length):
        own, part = (
            replace(cut, start=cut.start + first, bursts=bursts),
            window.model_copy(update={"length": last - first}),
        )
        phase = 2 * np.pi * cut.shift_hz * first / window.sample_rate
        clip = _whole(recording, found, own, part, rng, phase=phase)
        iq[first:last], on[first:last] = clip.iq, clip.on
        boxes += [box.moved(by_s=first / window.sample_rate) for box in clip.boxes]
    return Clip(iq, window.sample_rate, tuple(boxes), on)


def _groups(cut: Cut, n_fft: int, length: int) -> list[tuple[int, int, list[Burst]]]:
    """The parts of a window that its bursts' frames reach."""
    groups: list[tuple[int, int, list[Burst]]] = []
    for burst in sorted(cut.bursts):
        first, last = (
            max((burst.start - cut.start) // n_fft - 2, 0) * n_fft,
            min(burst.stop - cut.start + 2 * n_fft, length),
        )
        if groups and first <= groups[-1][1] + LEAST_GAP:
            first, before, others = groups.pop()
            groups.append((first, max(last, before), [*others, burst]))
        else:
            groups.append((first, last, [burst]))
    return groups


def _whole(recording: Recording, found: Survey, cut: Cut, window: Window, rng: Generator, *, phase: float) -> Clip:
    rate, size = recording.sample_rate, window.length_at(recording.sample_rate)
    first, last = max(cut.start, cut.within[0]) - cut.start, min(cut.start + size, cut.within[1]) - cut.start
    bursts = [b._replace(start=max(b.start - cut.start, first), stop=min(b.stop - cut.start, last)) for b in cut.bursts]
    centre_bin = round(cut.centre_hz / rate * size) if size != window.length else 0
    centre_hz = centre_bin * rate / size
    boxes = tuple(burst.box(rate).moved(by_hz=-centre_hz) for burst in bursts)

    def tuned(iq: np.ndarray) -> np.ndarray:
        return iq if size == window.length else cut_band(fft.fft(iq), window.length, centre_bin=centre_bin)

    recorded = read_padded(recording, cut.start, cut.start + size, within=cut.within)
    iq, on = recorded, np.ones(window.length, bool)
    if bursts:
        iq = recorded if cut.clean else recorded.copy()
        iq[first:last] -= np.complex64(found.dc)
        if size > window.length:  # cleaning costs far less in the narrower band
            iq = keep_bursts(
                tuned(iq), *_narrowed(bursts, found.receiver_floor, centre_bin / size, window.length / size)
            )
        else:
            iq = tuned(keep_bursts(iq, bursts, found.receiver_floor))
        iq *= (on := keyed(iq, boxes, window.sample_rate))
    if not (bursts and cut.clean):
        iq = tuned(recorded)
        if size < window.length:
            iq += fill_band(size, window.length, noise_power=found.noise_power, rng=rng)
    return shift_clip(Clip(iq, window.sample_rate, boxes, on), centre_hz + cut.shift_hz, phase=phase)


def _narrowed(bursts: list[Burst], floor: np.ndarray, centre: float, share: float) -> tuple[list[Burst], np.ndarray]:
    """Bursts and a floor, as they are in a `share` of the band about `centre`."""
    # No finer than it was measured, or a spur would stand over its own smeared level.
    bins = 2 ** int(np.log2(max(len(floor) * share, 32)))
    levels = np.interp(centre + fft.fftfreq(bins) * share, fft.fftfreq(len(floor)), floor, period=1) * share
    moved = [
        burst._replace(
            start=int(burst.start * share),
            stop=int(burst.stop * share),
            low=(burst.low - centre) / share,
            high=(burst.high - centre) / share,
        )
        for burst in bursts
    ]
    return moved, levels.astype(np.float32)
