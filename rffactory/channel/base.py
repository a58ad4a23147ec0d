"""An impairment's file has `Params`, derived from `ImpairmentParams`, and `apply`, which maps a clip to a clip."""

from typing import Any, ClassVar

from numpy.random import Generator

from rffactory.core.clip import Clip, as_clip
from rffactory.core.registry import IMPAIRMENTS
from rffactory.core.settings import Settings


class ImpairmentParams(Settings):
    section: ClassVar[str] = "channel"
    """The recipe's list that it belongs in: `channel` acts on each signal, `receiver` on signal plus noise."""

    carrier: ClassVar[str | None] = None
    """The parameter, if any, that moves the carrier by its value in Hz."""


def impair(clip: Clip, steps: list[dict[str, Any]], rng: Generator) -> Clip:
    """Apply drawn impairments, each a `kind` and its `parameters`, in order."""
    for step in steps:
        module = IMPAIRMENTS[step["kind"]]
        params = module.Params.model_construct(**step["parameters"])
        clip = as_clip(module.apply(params, clip, rng=rng), len(clip.iq), step["kind"])
    return clip
