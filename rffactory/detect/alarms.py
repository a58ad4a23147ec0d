"""Which windows hold a signal, at a chosen rate of false alarms.

A window's evidence is its log-odds of a signal against empty air. What that reaches in background was measured after
training, so each threshold has a known chance of being passed by background.
"""

import math
from typing import Self

import numpy as np
from pydantic import Field
from scipy import ndimage

from rffactory.core.settings import Settings

USUAL_PER_HOUR = 6.0
AGREEING = (1, 2, 4)  # how many windows may raise an alarm together
NEIGHBOURS = 13  # the window lengths within which they must lie
KEPT, LEAST_IN_TAIL = 500, 20
CAUTION = 3  # how much longer the tail is taken to be past all that was heard: rare traffic scores far higher


class Background(Settings):
    windows: int = Field(ge=2)
    seconds: float = Field(gt=0)
    """Of different samples: recorded noise may be drawn from many times."""
    highest: list[float] = Field(min_length=2)
    """The evidence in the windows that had most, in falling order."""
    is_busy: bool
    """Whether it has bursts of its own that `predict` does not know by their shape."""

    @classmethod
    def of(cls, evidence: np.ndarray, seconds: float, *, is_busy: bool) -> Self:
        highest = np.sort(evidence)[::-1][:KEPT].round(3).tolist()
        return cls(windows=len(evidence), seconds=seconds, highest=highest, is_busy=is_busy)

    def threshold(self, chance: float) -> float:
        """What a window of background passes with that chance. Past the twenty highest, the tail is exponential."""
        tail = min(LEAST_IN_TAIL, len(self.highest) - 1)
        if (rank := chance * self.windows) >= tail:
            return self.highest[min(int(rank), len(self.highest) - 1)]
        steps = math.log(tail / rank) + (CAUTION - 1) * max(-math.log(rank), 0)
        return self.highest[tail] + float(np.mean(self.highest[:tail]) - self.highest[tail]) * steps

    def support(self, per_hour: float) -> dict[str, float]:
        """With no alarm in a time T, the rate is under 3 / T with 95% confidence."""
        return {
            "false_alarms_per_hour": per_hour,
            "background_s": self.seconds,
            "upper_bound_per_hour": 3 * 3600 / self.seconds,
            "needed_s": 3 * 3600 / per_hour,
        }


def alarming(evidence: np.ndarray, said: np.ndarray, background: Background, chance: float) -> np.ndarray:
    """(time, tile) of half-overlapping windows; `chance` is of a false alarm in a window's length.

    One window with much evidence is enough, and so are a few neighbours with less that name one class.
    """
    heard = np.zeros(evidence.shape, bool)
    for count in AGREEING:
        # A burst lies in two windows, so there are two tries in a window's length, and `count` bursts make this many.
        each = (chance / len(AGREEING) / math.comb(NEIGHBOURS - 1, count - 1)) ** (1 / count) / 2
        above = evidence > max(background.threshold(each), 0)
        for name in np.unique(said[above]):
            own = above & (said == name)
            near = ndimage.convolve1d(own.astype(int), np.ones(2 * NEIGHBOURS - 1, int), axis=0, mode="constant")
            heard |= own & (near >= 2 * count - 1)
    return heard
