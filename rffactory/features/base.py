"""A feature's file has `Params`, derived from `FeatureParams`, `axes`, and `compute`: batched torch, free of gain."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rffactory.core.registry import FEATURES
from rffactory.core.settings import Settings
from rffactory.core.window import Window
from rffactory.dsp.arrays import Array


class FeatureParams(Settings):
    def resolved(self, window: Window) -> Self:
        """These settings with every open one chosen for `window`. Raises `ValueError` if they don't fit it."""
        return self


@dataclass(frozen=True)
class Feature:
    """A kind of feature with resolved settings: the one transform that builds, training and `predict` share."""

    kind: str
    params: FeatureParams
    window: Window

    def __call__(self, iq: Array) -> Array:
        """Torch (batch, length) to float32 (batch, *shape)."""
        return FEATURES[self.kind].compute(self.params, iq)

    @property
    def axes(self) -> dict[str, np.ndarray]:
        """Each dimension's name and coordinates. `time` is in seconds and `frequency` in Hz."""
        return FEATURES[self.kind].axes(self.params, self.window)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes.values()))
