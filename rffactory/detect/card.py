"""All that a model folder says of its model, beside the weights."""

from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.special import logsumexp

from rffactory.core.errors import SettingError
from rffactory.core.registry import FEATURES, MODELS
from rffactory.core.settings import Settings, blaming, validate
from rffactory.core.window import Window
from rffactory.detect.alarms import Background
from rffactory.detect.novelty import COUNTS
from rffactory.dsp.traffic import Traffic
from rffactory.features.base import Feature
from rffactory.models.base import PretrainingParams, Task
from rffactory.recordings.crop import Crop


class Card(Settings):
    kind: str
    settings: dict[str, Any]
    classes: list[str]
    """In the order of the network's outputs. One output more than these stands for empty air."""
    background: list[str]
    window: Window
    feature_kind: str
    feature_settings: dict[str, Any]
    task: Task
    longest_burst_s: float | None
    """The longest that any class stays on; `None` if one never stops."""
    crop: Crop | None = None
    traffic: tuple[Traffic, ...] = ()
    """The kinds of burst in its background, which are never detections."""
    ignores: bool = False
    """Whether it was taught to take some signals for empty air."""
    flatten_floor: bool
    """Whether the classes are free of any receiver, so that a capture's spurs and coloured noise may be removed."""
    temperature: float = Field(1.0, gt=0)
    """What the classes' logits are divided by, so that confidence matches accuracy on the validation rows."""
    box_odds: tuple[float, float] = (1.0, 0.0)
    """A detector's: the slope and the offset that do the same for the log-odds of a box."""
    unknown_beyond: list[float] = Field([], max_length=len(COUNTS))
    """The distance from every class at which a signal is `unknown`, for each of `COUNTS` windows."""
    background_scores: Background | None = None

    @model_validator(mode="after")
    def _outputs_are_named(self) -> Self:
        names = set(self.classes)
        if len(names) < len(self.classes) or not names >= set(self.background):
            raise ValueError("`classes` must name each class once, those of `background` too. Restore the file")
        if self.task.outputs - len(names) not in (0, 1):
            raise ValueError(f"it has {len(names)} classes for {self.task.outputs} outputs. Restore the file")
        return self

    @property
    def empty_outputs(self) -> list[int]:
        """The outputs that mean that no signal is there."""
        return [*map(self.classes.index, self.background), *range(len(self.classes), self.task.outputs)]

    def evidence(self, logits: np.ndarray) -> np.ndarray:
        """(..., outputs) to the log-odds of a signal against empty air."""
        is_empty = np.isin(np.arange(self.task.outputs), self.empty_outputs)
        return logsumexp(logits[..., ~is_empty], axis=-1) - logsumexp(logits[..., is_empty], axis=-1)


def feature_of(card: Card) -> Feature:
    kind = FEATURES.find(card.feature_kind, ("feature_kind",))
    params = validate(FEATURES[kind].Params, card.feature_settings, ("feature_settings",))
    with blaming(("feature_settings",)):
        return Feature(kind, params.resolved(card.window), card.window)


def checked_weight_count(card: Card) -> float:
    """Roughly how many weights the card asks for, once its settings have passed the checks that a recipe's do."""
    axes = {name: len(axis) for name, axis in feature_of(card).axes.items()}
    if list(axes.items()) != list(card.task.axes.items()):
        raise SettingError(("task", "axes"), f"must be those of its feature, {axes}. Restore the file.")
    params = validate(MODELS[MODELS.find(card.kind, ("kind",))].Params, card.settings, ("settings",))
    with blaming(("settings",)):
        params.check(axes)
    if isinstance(params, PretrainingParams) == bool(card.classes):
        raise SettingError(("classes",), f"do not suit a {card.kind}. Restore the file.")
    return params.size(axes).weights
