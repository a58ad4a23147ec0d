"""A new model's card: what its dataset's classes are like, as far as the network or `predict` must know."""

import math

from rffactory.core.distributions import Varying
from rffactory.core.registry import IMPAIRMENTS
from rffactory.dataset.dataset import Dataset
from rffactory.detect.card import Card
from rffactory.features.base import Feature
from rffactory.models.base import DetectorParams, Task
from rffactory.recipe.schema import ClassSpec, Design, ModelSpec, Recorded, Source
from rffactory.signals.base import bandwidth_of


def card_of(spec: ModelSpec, dataset: Dataset) -> Card:
    design, feature = dataset.design, dataset.feature(spec.features)
    own = [part.source for one in design.classes.values() if not one.background for part in one.components]
    longest = max((_longest_burst(source, dataset) for source in own), default=0.0)
    drops_traffic = all(isinstance(source, Recorded) and source.choice.drop_background for source in design.signals())
    return Card(
        kind=spec.kind,
        settings=spec.params.model_dump(),
        classes=[] if spec.pretrains else design.labels,
        background=[] if spec.pretrains else design.background,
        window=design.window,
        feature_kind=feature.kind,
        feature_settings=feature.params.model_dump(),
        task=task_of(spec, design, feature),
        longest_burst_s=longest if math.isfinite(longest) else None,
        crop=design.crop,
        traffic=tuple(dataset.catalog.traffic) if drops_traffic else (),
        ignores=bool(spec.ignore),
        flatten_floor=all(source.clean for label, source in design.recorded() if label),
    )


def task_of(spec: ModelSpec, design: Design, feature: Feature) -> Task:
    learns_empty = getattr(spec.params, "fresh_noise", spec.params.rejects) and not design.background
    learns_empty |= isinstance(spec.params, DetectorParams) or bool(spec.ignore)
    return Task(
        axes=dict(zip(feature.axes, feature.shape, strict=True)),
        outputs=0 if spec.pretrains else len(design.labels) + learns_empty,
        wraps=not design.window.real,
        uses_carrier=_uses_carrier(design),
    )


def _uses_carrier(design: Design) -> bool:
    """Whether the classes that are not retuned differ in where they lie."""
    places = set()
    for name, spec in design.classes.items():
        if not spec.background and (
            carriers := frozenset(filter(None, (_carrier(one.source) for one in spec.components)))
        ):
            places.add((carriers, _own_offsets(name, spec)))
    return len(places) > 1


def _carrier(source: Source) -> object:
    """Equal for sources that lie in the same place, and `None` for one that may lie anywhere."""
    if isinstance(source, Recorded):
        return None if source.retune else source
    return None if max(source.values_of("hop_channels", 1)) > 1 else frozenset(source.values_of("frequency", 0))


def _own_offsets(name: str, spec: ClassSpec) -> object:
    """How far a class's own impairments move it. A draw is made once for the class, and so is like no other's."""
    total = 0.0
    for step in spec.impairments:
        model = IMPAIRMENTS[step.kind].Params
        if model.carrier:
            offset, *others = set(step.values_of(model.carrier, model.model_fields[model.carrier].default))
            if others:
                return name
            total += offset
    return total


def _longest_burst(source: Source, dataset: Dataset) -> float:
    if isinstance(source, Varying):
        return max(source.values_of("duration", math.inf))
    return max(
        max(burst.stop - burst.start for burst in entry.survey.bursts) / entry.sample_rate
        if entry.survey.has_idle
        else math.inf
        for entry in dataset.catalog.in_use(source).values()
    )


def has_bare_carrier(dataset: Dataset) -> bool:
    """Whether a class can be a steady line, which nothing tells from a spur."""
    window = dataset.design.window
    return any(
        _longest_burst(source, dataset) > window.duration / 2
        and any(bandwidth_of(source.kind, corner, window) < window.sample_rate / 128 for corner in source.corners())
        if isinstance(source, Varying)
        else any(entry.survey.steady for entry in dataset.catalog.in_use(source).values())
        for source in dataset.design.signals()
    )
