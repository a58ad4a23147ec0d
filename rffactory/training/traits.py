"""What a dataset's classes are like, as far as a model or `predict` must know."""

import math

from rffactory.core.distributions import Varying, fixed
from rffactory.dataset.dataset import Dataset
from rffactory.recipe.schema import Design, Source
from rffactory.signals.base import bandwidth_of


def uses_carrier(design: Design) -> bool:
    """Whether the classes that are not retuned differ in where they lie."""
    places = {
        frozenset(
            part.source.parameters.get("frequency", fixed(0)) if isinstance(part.source, Varying) else part.source
            for part in spec.components
            if isinstance(part.source, Varying) or not part.source.retune
        )
        for spec in design.classes.values()
    }
    return len(places - {frozenset()}) > 1


def longest_burst_s(dataset: Dataset) -> float | None:
    """`None` if a class is never seen to stop."""
    longest = max((_longest_burst(source, dataset) for source in dataset.design.signals()), default=0.0)
    return longest if math.isfinite(longest) else None


def _longest_burst(source: Source, dataset: Dataset) -> float:
    if isinstance(source, Varying):
        return max(source.parameters.get("duration", fixed(math.inf)).values)
    return max(
        max(burst.stop - burst.start for burst in entry.survey.bursts) / entry.sample_rate
        if entry.survey.has_idle
        else math.inf
        for entry in dataset.catalog.with_signal(source).values()
    )


def has_bare_carrier(dataset: Dataset) -> bool:
    """Whether a class can be a steady line, which nothing tells from a spur."""
    window = dataset.design.window
    return any(
        _longest_burst(source, dataset) > window.duration / 2
        and any(bandwidth_of(source.kind, corner, window) < window.sample_rate / 128 for corner in source.corners())
        if isinstance(source, Varying)
        else any(entry.survey.steady for entry in dataset.catalog.with_signal(source).values())
        for source in dataset.design.signals()
    )
