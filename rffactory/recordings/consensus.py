"""Judging each of a class's files by its others."""

from dataclasses import replace
from itertools import compress

import numpy as np

from rffactory.dsp.bursts import Burst
from rffactory.dsp.emitters import is_faint, main_emitter, without_shadows
from rffactory.dsp.traffic import is_like, traffic_in
from rffactory.recordings.choose import OUT_OF_BOUNDS, WEAKER
from rffactory.recordings.entry import Entry

REFERENCES = 12  # files that the others are judged by


def agreed(files: list[Entry], noises: list[Entry], band_hz: float) -> list[Entry]:
    """The files of a class, mended where one disagrees with most of the others or with the recorded noise."""
    return _without_spurs(_without_too_wide(_without_strays(files), band_hz), noises)


def _keeping(entry: Entry, bursts: list[Burst], reason: str) -> Entry:
    """With `bursts` as its own, and those that it had dropped for `reason`."""
    dropped = sorted({*entry.dropped.get(reason, ()), *entry.survey.bursts} - set(bursts))
    found = replace(entry.survey, bursts=bursts, steady=False)
    return replace(entry, survey=found, dropped=entry.dropped | {reason: dropped})


def _without_strays(files: list[Entry]) -> list[Entry]:
    """If a file's loudest bursts are unlike those of most files, and its weaker ones are like them, take the weaker."""
    bursty = [entry for entry in files if entry.survey.bursts and not entry.survey.steady]
    kinds = {one.content: traffic_in(one.survey, one.sample_rate, anywhere=True) for one in bursty[:REFERENCES]}

    def usual(entry: Entry, bursts: list[Burst]) -> np.ndarray:
        """Which of them are like those of half of the other files, or more."""
        found = replace(entry.survey, bursts=bursts)
        others = [own for content, own in kinds.items() if content != entry.content]
        return np.mean([is_like(found, entry.sample_rate, own) for own in others], axis=0) >= 0.5

    def mended(entry: Entry) -> Entry:
        own, weaker = entry.survey.bursts, entry.dropped.get(WEAKER, [])
        if not (own and weaker) or usual(entry, own).any():
            return entry
        heard = without_shadows(replace(entry.survey, bursts=sorted(own + weaker))).bursts
        clear = [burst for burst in compress(heard, usual(entry, heard)) if not is_faint(burst, entry.survey)]
        return _keeping(entry, main_emitter(clear), WEAKER) if clear else entry

    return list(map(mended, files)) if len(bursty) >= 3 else files


def width_of(entry: Entry) -> float:
    """Of its strongest burst, in Hz."""
    main = max(entry.survey.bursts, key=lambda burst: burst.energy, default=None)
    return main.core * entry.sample_rate if main else 0.0


def _without_too_wide(files: list[Entry], band_hz: float) -> list[Entry]:
    wide = [width_of(entry) > band_hz for entry in files]
    if 4 * sum(wide) > len(files):  # then it is the class, and the recipe that must change
        return files
    return [_keeping(entry, [], OUT_OF_BOUNDS) if too else entry for entry, too in zip(files, wide, strict=True)]


def _without_spurs(files: list[Entry], noises: list[Entry]) -> list[Entry]:
    """A file with only a line in it is idle, if the line is in the noise too or the class's signal is wider."""
    wider = any(entry.survey.steady and not entry.survey.has_only_lines for entry in files)

    def is_spur(entry: Entry) -> bool:
        found = entry.survey
        if not (found.steady and found.has_only_lines):
            return False
        peak_hz = np.fft.fftfreq(len(found.floor), 1 / entry.sample_rate)[found.floor.argmax()]
        line = found.bursts[0]._replace(low=-2 / len(found.floor), high=2 / len(found.floor))
        places = ((noise.survey, peak_hz / noise.sample_rate) for noise in noises)
        return wider or any(
            own.is_steady_at(line._replace(low=line.low + at, high=line.high + at)) for own, at in places
        )

    return [_keeping(entry, [], WEAKER) if is_spur(entry) else entry for entry in files]
