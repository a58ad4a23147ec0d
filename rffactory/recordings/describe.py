"""What a user would want to know of a capture before building from it."""

import math
from typing import Any

import numpy as np

from rffactory.core.units import show
from rffactory.dsp.arrays import power
from rffactory.dsp.bursts import Burst, Survey, survey
from rffactory.recordings.index import check_heard
from rffactory.recordings.recording import Recording

MOST_READ = 2**26
NOMINAL_WINDOW = 2**15
PIECES, PIECE = 64, 2**16  # levels are measured in about this many pieces, of this many samples
EDGE = 0.49  # cycles per sample
NEAR_RAIL = 0.75  # of full scale. The median size of a full-scale tone's I or Q is 0.71.
USUAL_LEAST_RATE = 1e3


def quick_survey(recording: Recording, most: int = MOST_READ) -> Survey:
    """For a capture that no recipe has set a window for yet. A long one is sampled."""
    found = survey(recording, window=NOMINAL_WINDOW, real=recording.datatype.real, most=most)
    if found.looked_at == 1:
        check_heard(recording, found)
    return found


def describe(recording: Recording, found: Survey) -> dict[str, Any]:
    rate, n_samples = recording.sample_rate, len(recording)
    starts = range(0, n_samples, max(PIECE, n_samples // PIECES))
    iq = np.concatenate([recording[start : start + PIECE] for start in starts])
    level, peak = float(power(iq).mean(dtype=float)), float(np.abs(iq.view(np.float32)).max())
    return {
        "file": str(recording.named),
        "datatype": recording.datatype.name,
        "sample_rate": rate,
        "center_frequency": recording.center_frequency,
        "samples": n_samples,
        "duration_s": n_samples / rate,
        "share_read": found.looked_at,
        "power_dbfs": _decibels(level),
        "noise_dbfs": _decibels(found.noise_power),
        "peak": peak,
        "clipped_share": _clipped(iq, recording),
        "dc": [found.dc.real, found.dc.imag],
        "doubts": doubts(recording),
        "annotations": len(recording.annotations),
        "always_on": found.always and _burst(found.always, found, rate),
        "bursts": [_burst(burst, found, rate) for burst in found.bursts],
    }


def doubts(recording: Recording) -> list[str]:
    """Signs that it is read with the wrong datatype or rate, neither of which is sure enough to refuse it."""
    found, datatype = [], recording.datatype
    # With the wrong sign, what lies just either side of zero is read at both ends of the range.
    if datatype.scalar.kind in "iu":
        values = recording[:PIECE].view(np.float32)[:: 2 if datatype.real else 1]
        if min(np.mean(values > NEAR_RAIL), np.mean(values < -NEAR_RAIL)) > 0.1 and np.median(abs(values)) > NEAR_RAIL:
            other = datatype.name[0] + {"i": "u", "u": "i"}[datatype.scalar.kind] + datatype.name[2:]
            found.append(f"Most samples are near full scale. Is the datatype {other}, and not {datatype.name}?")
    if recording.sample_rate < USUAL_LEAST_RATE and not recording.rows:
        found.append(f"The sample rate is only {show(recording.sample_rate, 'Hz')}. Does it lack a k or an M?")
    return found


def _decibels(ratio: float) -> float:
    return round(10 * math.log10(max(ratio, 1e-30)), 2)


def _clipped(iq: np.ndarray, recording: Recording) -> float:
    """The share of samples with I or Q on a rail.

    A 12-bit converter's rails lie anywhere in a file's range, so a rail is an extreme that values pile up on.
    """
    values = iq.view(np.float32).reshape(-1, 2)[:, : 1 if recording.datatype.real else 2]
    railed = np.zeros(len(iq), bool)
    for signed in (values, -values):
        top = signed == signed.max()
        next_down = signed.max(initial=-np.inf, where=~top)
        if top.sum() > 4 + 2 * (signed == next_down).sum() and signed.max() > 0:
            railed |= top.any(axis=1)
    return float(railed.mean())


def _burst(burst: Burst, found: Survey, rate: float) -> dict[str, float]:
    box = burst.box(rate).moved(by_hz=-rate * (burst.centre > 0.5))
    return box._asdict() | {
        "bandwidth_hz": burst.core * rate,
        "snr_db": _decibels(burst.power / found.noise_power),
        "at_edge": is_at_edge(burst),
    }


def is_at_edge(burst: Burst) -> bool:
    """Whether the receiver's band may have cut it."""
    return bool(max(-burst.low, burst.high) >= EDGE)
