"""An impairment's file has `Params`, derived from `ImpairmentParams`, and `apply`, which maps a clip to a clip."""

from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator

from rffactory.core.clip import Box, Clip, as_clip
from rffactory.core.registry import IMPAIRMENTS
from rffactory.core.settings import Settings, unchecked
from rffactory.core.units import show
from rffactory.core.window import Window


class Keying(NamedTuple):
    """When a signal is on, in seconds: for `duration` from `start`, and again each `period`, until `end`."""

    start: float
    duration: float
    period: float
    end: float


class ImpairmentParams(Settings):
    section: ClassVar[str] = "channel"
    """The recipe's list that it belongs in: `channel` acts on each signal, `receiver` on signal plus noise."""

    in_any_radio: ClassVar[bool] = False
    """Whether it belongs in both. Under `channel` it is the transmitter's, and acts first, at its baseband."""

    carrier: ClassVar[str | None] = None
    """The parameter, if any, that moves the carrier by its value in Hz."""

    mirror: ClassVar[str | None] = None
    """The parameter, if any, that turns the spectrum over if it is true."""

    from_signal: ClassVar[str | None] = None
    """The parameter, if any, that is an offset from the first signal's carrier. The table turns it into `frequency`."""

    fades: ClassVar[bool] = False
    """Whether it changes the signal's level, and so defines `fade`."""

    is_noise: ClassVar[bool] = False
    """Whether what it takes from `rng` is new in each example, even if it is a class's own."""

    def check(self, window: Window, section: str) -> None:
        """Raise `ValueError` if it cannot be applied there."""

    def fade(self, keying: Keying, rng: Generator) -> dict[str, Any]:
        """Further values for the table. Among them is `gain_db`, which is added to the component's."""
        raise NotImplementedError


def impair(clip: Clip, steps: Iterable[dict[str, Any]], rng: Generator) -> Clip:
    """Apply drawn impairments, each a `kind` and its `parameters`, in order."""
    for step in steps:
        clip = apply_step(step, rng, clip)
    return clip


def apply_step(step: dict[str, Any], rng: Generator, clip: Clip) -> Clip:
    """Real samples stay real."""
    part = IMPAIRMENTS[step["kind"]]
    out = as_clip(part.apply(unchecked(part.Params, step["parameters"]), clip, rng=rng), len(clip.iq), step["kind"])
    return out.with_iq(np.ascontiguousarray(out.iq.real)) if clip.iq.dtype.kind == "f" else out


def refuse_real(window: Window, section: str) -> None:
    """For what needs both I and Q. In a `real` recipe a signal has both until it leaves the `channel`."""
    if window.real and section == "receiver":
        raise ValueError("the receiver of a `real` recipe has no I and Q for this to act on. Move it to `channel`")


def widened(boxes: tuple[Box, ...], by_hz: float) -> tuple[Box, ...]:
    return tuple(Box(start, end, low - by_hz, high + by_hz) for start, end, low, high in boxes)


def check_in_band(frequency: float, window: Window) -> None:
    if abs(frequency) > window.sample_rate / 2:
        raise ValueError(
            f"it reaches {show(frequency, 'Hz')}, but the sample rate holds only "
            f"±{show(window.sample_rate / 2, 'Hz')}. Bring it nearer to the centre"
        )
