"""What all simulated signals share: a carrier, a phase, a place in the window, and perhaps hops.

A signal's file has `Params`, derived from `SignalParams`, and `generate`, which makes one burst at 0 Hz.
"""

import math
from typing import Any

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.core.clip import Box, Clip
from rffactory.core.registry import SIGNALS
from rffactory.core.seeds import stream
from rffactory.core.settings import Settings, blaming, validate
from rffactory.core.units import Decibels, Duration, Hertz, Rate, Seconds, show
from rffactory.core.window import Window
from rffactory.dsp.hopping import Order, hop_cycle
from rffactory.dsp.mix import at_power
from rffactory.dsp.resample import heard_at
from rffactory.dsp.shift import shift_clip, shift_frequency

MAX_BURSTS = 10_000
Placed = tuple[float, float, float, float]
"""A burst's start and length in seconds, its place in Hz, and its amplitude."""


class SignalParams(Settings):
    frequency: Hertz | None = Field(
        None, description="Carrier, as an offset from the centre. Default: 0, or a quarter of the rate if real."
    )
    duration: Duration | None = Field(None, description="Length of a burst. Default: always on.")
    period: Duration | None = Field(None, description="Time from one burst's start to the next. Default: one burst.")
    start: Seconds | None = Field(None, description="Start of the first burst. Default: random, with the burst whole.")
    phase: float | None = Field(None, description="Carrier phase at `start`, in radians. Default: random.")
    hop_channels: int = Field(1, ge=1, le=4096, description="Channels that its bursts hop over, about `frequency`.")
    hop_spacing: Rate | None = Field(None, description="From one channel to the next. Hops outside the band are lost.")
    hop_order: Order = Field(
        "shuffled", description="A shuffled cycle, random, rising, a fixed step, or powers of a root."
    )
    hop_used: int | None = Field(None, ge=1, description="How many of the channels one unit picks. Default: all.")
    hop_every: int = Field(1, ge=1, description="Bursts on a channel before the next hop.")
    hop_level_db: Decibels = Field(0.0, ge=0, description="The deviation of the level from one burst to the next.")
    reply: Duration | None = Field(
        None, description="The length of a hopper's reply, on the same channel. Default: none."
    )
    reply_after: Seconds = Field(0.0, description="From the end of a burst to its reply.")
    reply_db: Decibels = Field(0.0, description="The reply's level, beside the burst's.")

    def occupied(self, sample_rate: float) -> float:
        """The bandwidth in Hz, about the carrier."""
        raise NotImplementedError


def check_fits(params: SignalParams, window: Window) -> None:
    """Raise `ValueError` if the signal would alias, or miss the window."""
    bandwidth = params.occupied(window.sample_rate)
    carrier = _default_carrier(bandwidth, window) if params.frequency is None else params.frequency
    if params.hop_channels > 1:
        _check_hopping(params, carrier, window)
    elif params.reply or params.hop_spacing:
        raise ValueError("`reply` and `hop_spacing` are a hopper's. Give `hop_channels` too")
    elif abs(carrier) + bandwidth / 2 > window.sample_rate / 2:
        raise ValueError(
            f"the signal spans {show(carrier - bandwidth / 2, 'Hz')} to {show(carrier + bandwidth / 2, 'Hz')}, but "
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


def _check_hopping(params: SignalParams, carrier: float, window: Window) -> None:
    if not (params.hop_spacing and params.period and params.duration):
        raise ValueError("a hopper needs `hop_spacing`, `period` and `duration`")
    if not (np.abs(_channels(params, carrier)) < window.sample_rate / 2).any():
        raise ValueError(
            "none of its channels is in the band. `frequency` is their middle, as an offset from the centre"
        )
    if params.reply and params.duration + params.reply_after + params.reply > params.period:
        raise ValueError("a burst, the wait and the `reply` are together longer than `period`")


def _channels(params: SignalParams, carrier: float) -> np.ndarray:
    return carrier + (np.arange(params.hop_channels) - (params.hop_channels - 1) / 2) * (params.hop_spacing or 0)


def _default_carrier(bandwidth: float, window: Window) -> float:
    """The middle of the band, which for a real signal runs from 0 Hz up. One too wide for that stays at 0 Hz."""
    return window.sample_rate / 4 if window.real and bandwidth <= window.sample_rate / 2 else 0.0


def bandwidth_of(kind: str, values: dict[str, Any], window: Window) -> float:
    return SIGNALS[kind].Params.model_construct(**values).occupied(window.sample_rate)


def complete(kind: str, values: dict[str, Any], window: Window, rng: Generator) -> dict[str, Any]:
    """Drawn parameters, with the carrier, start and phase drawn too where the recipe leaves them open."""
    room = min(window.duration, values.get("period", math.inf)) - values.get("duration", math.inf)
    start = math.floor(rng.uniform(0, max(room, 0)) * window.sample_rate) / window.sample_rate
    if values.get("hop_channels", 1) > 1:
        start = _hopping_start(values["duration"], values["period"], window, rng)
    carrier = _default_carrier(bandwidth_of(kind, values, window), window) if window.real else 0.0
    return {"frequency": carrier, "start": start, "phase": rng.uniform(0, 2 * np.pi), **values}


def _hopping_start(duration: float, period: float, window: Window, rng: Generator) -> float:
    """Anywhere in a period, provided that the window holds half a burst, or else is half filled by one."""
    least = min(duration, window.duration) / 2
    return float(rng.uniform(least - duration, min(window.duration - least, period + least - duration)) % period)


def _hops(params: SignalParams, window: Window, rng: Generator) -> list[Placed]:
    """From a point in the cycle at which one of the bursts that are half in the window is on a channel in the band."""
    assert params.period and params.duration and params.start is not None and params.frequency is not None
    starts = np.arange(params.start - params.period, window.duration, params.period)
    held = np.minimum(starts + params.duration, window.duration) - np.maximum(starts, 0)
    halves = np.flatnonzero(held >= min(params.duration / 2, held.max()))
    channels, fitting = _channels(params, params.frequency), np.zeros(0, int)
    while not len(fitting):  # a unit may have picked no channel in the band
        cycle = channels[hop_cycle(params.hop_order, params.hop_channels, params.hop_used, rng)].repeat(
            params.hop_every
        )
        inside = np.flatnonzero(np.abs(cycle) < window.sample_rate / 2)
        fitting = np.unique((inside[:, None] - halves[: len(cycle)]) % len(cycle))
    places = cycle[(rng.choice(fitting) + np.arange(len(starts))) % len(cycle)]
    gains = 10 ** (rng.normal(0, params.hop_level_db, len(starts)) / 20)
    bursts = [(start, params.duration, place, gain) for start, place, gain in zip(starts, places, gains, strict=True)]
    if reply := params.reply:
        later, level = params.duration + params.reply_after, 10 ** (params.reply_db / 20)
        bursts += [(start + later, reply, place, gain * level) for start, _, place, gain in bursts]
    return sorted(bursts)


def add_bursts(kind: str, params: SignalParams, bursts: list[Placed], clip: Clip, rng: Generator) -> list[Box]:
    """Add to a clip's samples and its `on` whatever of each burst lies in its time and band. Returns their boxes."""
    rate, half, boxes = clip.sample_rate, params.occupied(clip.sample_rate) / 2, []
    for start_s, lasts_s, place, gain in bursts:
        start, stop = round(start_s * rate), min(round((start_s + lasts_s) * rate), len(clip.iq))
        if stop <= max(start, 0) or abs(place) - half >= rate / 2:
            continue
        faster = max(math.ceil(2 * half / rate), 1)
        burst = SIGNALS[kind].generate(params, n_samples=(stop - start) * faster, sample_rate=rate * faster, rng=rng)
        iq, phase = at_power(burst, gain**2).iq, rng.uniform(0, 2 * np.pi)
        if abs(place) + half > rate / 2:
            iq = heard_at(iq, rate * faster, rate, place) * np.complex64(np.exp(1j * phase))
        else:
            iq = shift_frequency(iq, offset_hz=place, sample_rate=rate, phase=phase)
        first = max(start, 0)
        clip.iq[first:stop] += iq[first - start :]
        # A sliver of a burst from beyond the edge does not count towards the power.
        clip.on[first:stop] |= burst.on[::faster][first - start :] & (abs(place) < rate / 2)
        boxes.append(Box(first / rate, stop / rate, max(place - half, -rate / 2), min(place + half, rate / 2)))
    return boxes


def render(kind: str, values: dict[str, Any], window: Window, rng: Generator) -> Clip:
    """One window of the signal, from `complete` parameters."""
    module, rate = SIGNALS[kind], window.sample_rate
    params = module.Params.model_construct(**values)
    longest = window.length if params.duration is None else round(params.duration * rate)
    iq, on = np.zeros(window.length, np.complex64), np.zeros(window.length, bool)
    if params.hop_channels > 1:
        hops = add_bursts(kind, params, _hops(params, window, rng), Clip(iq, rate, (), on), rng)
        return Clip(iq, rate, tuple(map(_at_least_resolution, hops)), on)
    boxes: list[Box] = []
    for start_s in np.arange(params.start, window.duration, params.period or 2 * window.duration):
        first = round(start_s * rate)
        if n_samples := min(longest, window.length - first):
            burst = module.generate(params, n_samples=n_samples, sample_rate=rate, rng=rng)
            iq[first : first + n_samples], on[first : first + n_samples] = burst.iq, burst.on
            boxes += [box.moved(by_s=first / rate) for box in burst.boxes]
    clip = Clip(iq, rate, tuple(map(_at_least_resolution, boxes)), on)
    turns = params.frequency * round(params.start * rate) / rate
    return shift_clip(clip, params.frequency, phase=params.phase - 2 * np.pi * turns)


def _at_least_resolution(box: Box) -> Box:
    """Keying a carrier on for a time T spreads it: ±4/T holds 97% of the energy."""
    missing = max(0.0, 8 / (box.end_s - box.start_s) - (box.high_hz - box.low_hz))
    return box._replace(low_hz=box.low_hz - missing / 2, high_hz=box.high_hz + missing / 2)


def symbol_indices(n_samples: int, symbols_per_sample: float) -> np.ndarray:
    """Which symbol each sample lies in."""
    return (np.arange(n_samples) * symbols_per_sample + 1e-9).astype(np.intp)


def from_phase(cycles: np.ndarray) -> np.ndarray:
    """exp(2πj·cycles). Whole turns are dropped in float64, after which float32 is exact enough, and much faster."""
    radians = ((cycles - np.rint(cycles)) * (2 * np.pi)).astype(np.float32)
    iq = np.empty(len(radians), np.complex64)
    iq.real, iq.imag = np.cos(radians), np.sin(radians)
    return iq


def simulate(kind: str, *, sample_rate: float | str, length: int, seed: int = 0, **parameters: Any) -> np.ndarray:
    """`length` complex64 samples of a signal, at unit power while it is on. The parameters are a recipe's."""
    window = validate(Window, {"sample_rate": sample_rate, "length": length})
    kind = SIGNALS.find(kind)
    params = validate(SIGNALS[kind].Params, parameters, (kind,))
    with blaming((kind,)):
        check_fits(params, window)
    rng = stream(int(seed), "simulate")
    clip = render(kind, complete(kind, params.model_dump(exclude_none=True), window, rng), window, rng)
    return at_power(clip, 1.0).iq
