"""What all simulated signals share: a carrier, a phase, a place in the window, and perhaps hops.

A signal's file has `Params`, derived from `SignalParams`, and `generate`, which makes one burst at 0 Hz.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.core.clip import Box, Clip, as_clip
from rffactory.core.errors import InputError
from rffactory.core.registry import SIGNALS
from rffactory.core.seeds import stream
from rffactory.core.settings import Settings, blaming, unchecked, validate
from rffactory.core.units import Decibels, Duration, Hertz, Rate, Seconds, show
from rffactory.core.window import Window
from rffactory.dsp.hopping import Order
from rffactory.dsp.mix import at_power
from rffactory.dsp.shift import shift_clip
from rffactory.signals.cores.hops import add_bursts, check_hopping, hopping_start, hops_of

MAX_BURSTS = 10_000


class SignalParams(Settings):
    frequency: Hertz | None = Field(
        None, description="Carrier, as an offset from the centre. Default: 0, or a quarter of the rate if real."
    )
    duration: Duration | None = Field(None, description="Length of a burst. Default: always on.")
    period: Duration | None = Field(None, description="Time from one burst's start to the next. Default: one burst.")
    start: Seconds | None = Field(None, description="Start of the first burst. Default: random, with the burst whole.")
    phase: float | None = Field(
        None, ge=-1e6, le=1e6, description="Carrier phase at `start`, in radians. Default: random."
    )
    hop_channels: int = Field(1, ge=1, le=4096, description="Channels that its bursts hop over, about `frequency`.")
    hop_spacing: Rate | None = Field(None, description="From one channel to the next. Hops outside the band are lost.")
    hop_order: Order = Field(
        "shuffled", description="A shuffled cycle, random, rising, a fixed step, or powers of a root."
    )
    hop_used: int | None = Field(
        None, ge=1, le=4096, description="How many of the channels one unit picks. Default: all."
    )
    hop_every: int = Field(1, ge=1, le=1024, description="Bursts on a channel before the next hop.")
    hop_level_db: Decibels = Field(0.0, ge=0, description="The deviation of the level from one burst to the next.")
    reply: Duration | None = Field(
        None, description="The length of a hopper's reply, on the same channel. Default: none."
    )
    reply_after: Seconds = Field(0.0, description="From the end of a burst to its reply.")
    reply_db: Decibels = Field(0.0, description="The reply's level, beside the burst's.")

    def occupied(self, sample_rate: float) -> float:
        """The bandwidth in Hz."""
        raise InputError("its Params do not say how wide it is. Give them `occupied(self, sample_rate)`, in Hz.")

    @property
    def middle(self) -> float:
        """From the carrier to the middle of its band, in Hz."""
        return 0.0


class KeyedParams(SignalParams):
    symbol_rate: Rate = Field(description="Symbols per second.")
    timing: float = Field(0.0, ge=0, le=1, description="How far the symbol clock is into a symbol as a burst starts.")


def check_fits(params: SignalParams, window: Window) -> None:
    """Raise `ValueError` if the signal would alias, or miss the window."""
    bandwidth = params.occupied(window.sample_rate)
    carrier = _default_carrier(bandwidth, window) if params.frequency is None else params.frequency
    middle = carrier + params.middle
    if params.hop_channels > 1:
        check_hopping(params, carrier, window)
    elif params.reply or params.hop_spacing:
        raise ValueError("`reply` and `hop_spacing` are a hopper's. Give `hop_channels` too")
    elif abs(middle) + bandwidth / 2 > window.sample_rate / 2:
        raise ValueError(
            f"the signal spans {show(middle - bandwidth / 2, 'Hz')} to {show(middle + bandwidth / 2, 'Hz')}, but "
            f"the sample rate holds only ±{show(window.sample_rate / 2, 'Hz')} about the centre. "
            "Narrow it, bring its `frequency` (an offset from the centre) nearer to 0, or raise `sample_rate`"
        )
    if (
        params.hop_channels == 1
        and params.start is not None
        and round(params.start * window.sample_rate) >= window.length
    ):
        raise ValueError(f"`start` is past the end of an example, which lasts {show(window.duration, 's')}")
    if params.duration is not None and params.duration * window.sample_rate < 1:
        raise ValueError(f"`duration` is under one sample, {show(1 / window.sample_rate, 's')}. Lengthen it")
    if params.period is not None and (params.duration is None or params.duration > params.period):
        raise ValueError("`period` needs a `duration` that is no longer than it")
    if params.period is not None and window.duration / params.period > MAX_BURSTS:
        raise ValueError(f"`period` makes over {MAX_BURSTS:,} bursts in an example. Lengthen it")


def _default_carrier(bandwidth: float, window: Window) -> float:
    """The middle of the band, which for a real signal runs from 0 Hz up. One too wide for that stays at 0 Hz."""
    return window.sample_rate / 4 if window.real and bandwidth <= window.sample_rate / 2 else 0.0


def bandwidth_of(kind: str, values: dict[str, Any], window: Window) -> float:
    return unchecked(SIGNALS[kind].Params, values).occupied(window.sample_rate)


def band_of(kind: str, values: dict[str, Any], window: Window) -> tuple[float, float]:
    """Its middle and half its width, from `complete` parameters."""
    params = unchecked(SIGNALS[kind].Params, values)
    return values["frequency"] + params.middle, params.occupied(window.sample_rate) / 2


def complete(kind: str, values: dict[str, Any], window: Window, rng: Generator) -> dict[str, Any]:
    """Drawn parameters, with the carrier, start and phase drawn too where the recipe leaves them open."""
    values = {name: value for name, value in values.items() if value is not None}
    room = min(window.duration, values.get("period", math.inf)) - values.get("duration", math.inf)
    start = math.floor(rng.random() * max(room, 0) * window.sample_rate) / window.sample_rate
    if values.get("hop_channels", 1) > 1:
        start = hopping_start(values["duration"], values["period"], window, rng)
    carrier = _default_carrier(bandwidth_of(kind, values, window), window) if window.real else 0.0
    return {"frequency": carrier, "start": start, "phase": 2 * math.pi * rng.random(), **values}


def render(kind: str, values: dict[str, Any], window: Window, rng: Generator) -> Clip:
    """One window of the signal, from `complete` parameters."""
    params, rate = unchecked(SIGNALS[kind].Params, values), window.sample_rate
    if params.hop_channels > 1:
        clip = _silence(window)
        hops = add_bursts(kind, params, hops_of(params, window, rng), clip, rng)
        return Clip(clip.iq, rate, tuple(map(_at_least_resolution, hops)), clip.on)
    clip = _train(kind, params, window, rng)
    phase = params.phase - 2 * np.pi * params.frequency * round(params.start * rate) / rate
    clip = Clip(clip.iq, rate, tuple(map(_at_least_resolution, clip.boxes)), clip.on)
    return shift_clip(clip, params.frequency, phase=phase)


def _silence(window: Window) -> Clip:
    return Clip(np.zeros(window.length, np.complex64), window.sample_rate, (), np.zeros(window.length, bool))


def _train(kind: str, params: SignalParams, window: Window, rng: Generator) -> Clip:
    """The bursts in their places, at 0 Hz."""
    generate, rate = SIGNALS[kind].generate, window.sample_rate
    longest = window.length if params.duration is None else round(params.duration * rate)

    def burst_of(n_samples: int) -> Clip:
        return as_clip(generate(params, n_samples=n_samples, sample_rate=rate, rng=rng), n_samples, kind)

    if not params.start and longest >= window.length:
        return burst_of(window.length)
    clip, boxes = _silence(window), []
    for start_s in np.arange(params.start or 0, window.duration, params.period or 2 * window.duration).tolist():
        first = round(start_s * rate)
        if n_samples := min(longest, window.length - first):
            burst = burst_of(n_samples)
            clip.iq[first : first + n_samples], clip.on[first : first + n_samples] = burst.iq, burst.on
            boxes += [box.moved(by_s=first / rate) for box in burst.boxes]
    return Clip(clip.iq, rate, tuple(boxes), clip.on)


def _at_least_resolution(box: Box) -> Box:
    """Keying a carrier on for a time T spreads it: ±4/T holds 97% of the energy."""
    missing = max(0.0, 8 / (box.end_s - box.start_s) - (box.high_hz - box.low_hz))
    return Box(box.start_s, box.end_s, box.low_hz - missing / 2, box.high_hz + missing / 2)


def symbol_indices(n_samples: int, symbols_per_sample: float) -> np.ndarray:
    """Which symbol each sample lies in."""
    return (np.arange(n_samples) * symbols_per_sample + 1e-9).astype(np.intp)


def simulate(kind: str, *, sample_rate: float | str, length: int, seed: int = 0, **parameters: Any) -> np.ndarray:
    """`length` complex64 samples of a signal, at unit power while it is on. The parameters are a recipe's."""
    kind, given = SIGNALS.find(kind), (sample_rate, length, *parameters.values())
    check = _checked if all(isinstance(value, int | float | str) for value in given) else _checked.__wrapped__
    window, values = check(kind, SIGNALS[kind].Params, sample_rate, length, **parameters)
    rng = stream(int(seed), "simulate")
    return at_power(render(kind, complete(kind, values, window, rng), window, rng), 1.0).iq


@lru_cache(maxsize=256, typed=True)
def _checked(
    kind: str, model: type[SignalParams], sample_rate: float | str, length: int, /, **parameters: Any
) -> tuple[Window, dict[str, Any]]:
    """Remembered, since checking takes as long as making a few thousand samples."""
    window = validate(Window, {"sample_rate": sample_rate, "length": length})
    params = validate(model, parameters, (kind,))
    with blaming((kind,)):
        check_fits(params, window)
    return window, params.model_dump(exclude_none=True)
