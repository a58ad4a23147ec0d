"""The 2.4 GHz band in a busy building, for use as noise: Wi-Fi and Bluetooth over a receiver's own floor."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.core.clip import Clip
from rffactory.core.units import Decibels, Hertz
from rffactory.core.window import Window
from rffactory.dsp.mix import unit_power, white_noise
from rffactory.dsp.resample import heard_at
from rffactory.signals.base import SignalParams
from rffactory.signals.fsk import Params as Fsk
from rffactory.signals.placing.hops import add_bursts
from rffactory.signals.standards.ieee80211 import MODES, Mode, packet

CHANNEL, SLOT_S, SIFS_S = 20e6, 625e-6, 10e-6
STATIONS_DB = (0, -6, -14)
# Deviation, channels, their spacing, and the slots that a packet takes with its length.
CLASSIC, LOW_ENERGY = (160e3, 79, 1e6), (250e3, 40, 2e6)
PACKETS = ((1, 126e-6), (1, 366e-6), (3, 1622e-6), (5, 2870e-6))


class Params(SignalParams):
    busy: bool = Field(True, description="false leaves plain white noise.")
    wifi_load: float = Field(0.15, ge=0, le=0.9, description="The share of the time that Wi-Fi is on.")
    wifi_db: Decibels = Field(20.0, description="The nearest of three stations, over the floor in the whole band.")
    wifi_offset: Hertz = Field(
        -3e6, description="Where its 20 MHz channel lies. The default is channel 6 from 2440 MHz."
    )
    bluetooth_load: float = Field(0.2, ge=0, le=1, description="The share of slots in use, over all the channels.")
    bluetooth_db: Decibels = Field(10.0, description="Its power over the floor in the whole band.")
    dc_db: Decibels = Field(-25.0, description="The receiver's line at 0 Hz, over its floor.")
    steps: float | None = Field(None, gt=0, description="The floor's RMS in a converter's steps. Default: no rounding.")

    def occupied(self, sample_rate: float) -> float:
        return sample_rate


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    iq = white_noise(n_samples, rng)
    if params.busy:
        for first, burst in _wifi(params, n_samples, sample_rate, rng):
            iq[max(first, 0) : max(first + len(burst), 0)] += burst[max(-first, 0) : n_samples - first]
        _add_bluetooth(params, iq, sample_rate, rng)
        iq += np.complex64(10 ** (params.dc_db / 20) * np.exp(2j * np.pi * rng.random()))
        if params.steps:
            iq = (np.rint(iq.view(np.float32) * np.float32(params.steps)) / np.float32(params.steps)).view(np.complex64)
    return Clip.one_burst(iq, sample_rate, bandwidth=sample_rate)


def _wifi(params: Params, n_samples: int, sample_rate: float, rng: Generator) -> Iterator[tuple[int, np.ndarray]]:
    """Each of a few stations repeats an 802.11g frame of 50 µs to 5 ms, which another acknowledges."""

    def heard(size: int, mode: Mode) -> np.ndarray:
        iq = unit_power(packet(rng.bytes(size), mode, seed=int(rng.integers(1, 128))))
        return heard_at(iq, CHANNEL, sample_rate, params.wifi_offset)

    if not params.wifi_load:
        return
    modes = [MODES[place] for place in rng.integers(len(MODES), size=len(STATIONS_DB))]
    frames = [heard(min(int(8 * 150 ** rng.random() * mode.data_bits / 8), 4095), mode) for mode in modes]
    answer, wait = heard(14, MODES[2]), round(SIFS_S * sample_rate)
    idle, first = (
        (np.mean([len(iq) for iq in frames]) + len(answer)) * (1 / params.wifi_load - 1),
        -max(map(len, frames)),
    )
    while (first := first + round(rng.exponential(idle))) < n_samples:
        sender, other = rng.permutation(len(frames))[:2]
        for iq, station in ((frames[sender], sender), (answer, other)):
            if -len(iq) < first < n_samples:
                gain = 10 ** ((params.wifi_db + STATIONS_DB[station]) / 20) * np.exp(2j * np.pi * rng.random())
                yield first, iq * np.complex64(gain)
            first += len(iq) + wait


def _add_bluetooth(params: Params, iq: np.ndarray, sample_rate: float, rng: Generator) -> None:
    window, time_s, bursts = (
        Window.model_construct(sample_rate=sample_rate, length=len(iq)),
        -rng.uniform(0, 5 * SLOT_S),
        [],
    )
    deviation, channels, spacing = (CLASSIC, LOW_ENERGY)[rng.random() < 0.3]
    while time_s < window.duration:
        slots, lasts_s = PACKETS[rng.integers(len(PACKETS))]
        if rng.random() < params.bluetooth_load:
            gain = 10 ** ((params.bluetooth_db + rng.choice(STATIONS_DB)) / 20)
            bursts.append((time_s, lasts_s, (int(rng.integers(channels)) - channels // 2 + 1) * spacing, gain))
        time_s += slots * SLOT_S
    link = Fsk.model_construct(symbol_rate=1e6, deviation=deviation, bt=0.5)
    add_bursts("fsk", link, bursts, Clip(iq, sample_rate, (), np.zeros(len(iq), bool)), rng)
