"""The shape that every example of a recipe has."""

from pydantic import Field

from rffactory.core.settings import Settings
from rffactory.core.units import Rate

MAX_LENGTH = 2**24


class Window(Settings):
    sample_rate: Rate = Field(description="Of every example, so that it reveals no label.")
    length: int = Field(ge=16, le=MAX_LENGTH, description="Samples in every example.")
    real: bool = Field(False, description="Real signals and noise, stored as float32. The band starts at 0 Hz.")

    @property
    def duration(self) -> float:
        return self.length / self.sample_rate

    @property
    def band(self) -> tuple[float, float]:
        """The lowest and highest frequency that an example holds."""
        return (0.0 if self.real else -self.sample_rate / 2), self.sample_rate / 2

    @property
    def width(self) -> float:
        return self.band[1] - self.band[0]

    def length_at(self, sample_rate: float) -> int:
        """How many samples at another rate last as long as one example."""
        return max(1, round(self.length * sample_rate / self.sample_rate))
