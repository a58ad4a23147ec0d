"""Adding something to what a receiver hears."""

import math

import numpy as np

from rffactory.core.clip import Clip
from rffactory.dsp.arrays import power_of


def added(clip: Clip, iq: np.ndarray, level_db: float, power: float = 1.0) -> Clip:
    """The clip plus `iq`, of that `power`, at `level_db` over the clip's. It overwrites `iq`."""
    kept = 0.5 if clip.iq.dtype.kind == "f" else 1.0  # by its real part
    iq *= math.sqrt(power_of(clip) * 10 ** (level_db / 10) / power / kept)
    iq += clip.iq
    return clip.with_iq(iq)
