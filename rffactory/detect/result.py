"""What a model says of a capture."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

UNKNOWN = "unknown"
NOTHING = "(nothing)"
"""In a detector's tables: what a false box is, and what is said of a burst that is missed."""


@dataclass(frozen=True)
class Found:
    """A detector's boxes in one window, the surest first."""

    SHOWN: ClassVar[float] = 0.5
    """The confidence from which a box is a detection."""

    boxes: np.ndarray
    classes: np.ndarray
    confidences: np.ndarray
    embeddings: np.ndarray
    is_strange: np.ndarray
    logits: np.ndarray
    """Of the whole window, as a classifier would give them."""


@dataclass(frozen=True)
class Detection:
    """Frequencies are offsets from the capture's centre."""

    start_s: float
    end_s: float
    low_hz: float
    high_hz: float
    label: str
    confidence: float


@dataclass(frozen=True)
class Prediction:
    label: str
    """The strongest signal's class; if there is none, the background class, or else `unknown`."""
    confidence: float
    """The probability of that class, or of empty air. For an `unknown` signal, it rises from 0.5 with its distance."""
    detections: list[Detection]
    scores: dict[str, float]
    """Each trained class's probability."""
    notes: list[str]
    """What was done to fit the capture to the model."""
