"""What a model says of a capture."""

from dataclasses import dataclass

UNKNOWN = "unknown"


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
    detections: list[Detection]
    scores: dict[str, float]
    """Each trained class's probability."""
    notes: list[str]
    """What was done to fit the capture to the model."""
