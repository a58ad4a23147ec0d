"""The 2.4 GHz band in a busy building, for use as noise: Wi-Fi and Bluetooth over a receiver's own floor."""

from functools import cached_property

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.core.clip import Clip
from rffactory.core.settings import unchecked
from rffactory.core.units import Decibels, Hertz
from rffactory.dsp.mix import unit_power, white_noise
from rffactory.dsp.resample import heard_at, heard_length
from rffactory.signals.base import SignalParams
from rffactory.signals.cores.hops import add_bursts
from rffactory.signals.fsk import Params as Fsk
from rffactory.signals.standards.ieee80211 import MODES, Mode, packet, packet_length

CHANNEL, SLOT_S, SIFS_S = 20e6, 625e-6, 10e-6
STATIONS_DB = (0, -6, -14)
CLASSIC, LOW_ENERGY = (160e3, 79, 1e6), (250e3, 40, 2e6)  # Bluetooth's deviation, channels and their spacing
PACKETS = ((1, 126e-6), (1, 366e-6), (3, 1622e-6), (5, 2870e-6))  # the slots that each takes, and its length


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
        if params.wifi_load:
            _add_wifi(params, iq, sample_rate, rng)
        _add_bluetooth(params, iq, sample_rate, rng)
        iq += np.complex64(10 ** (params.dc_db / 20) * np.exp(2j * np.pi * rng.random()))
        if params.steps:
            iq = (np.rint(iq.view(np.float32) * np.float32(params.steps)) / np.float32(params.steps)).view(np.complex64)
    return Clip.one_burst(iq, sample_rate, bandwidth=sample_rate)


class _Packet:
    """Wi-Fi as the receiver hears it. Its samples are made only if asked for, since a short example holds few."""

    def __init__(self, size: int, mode: Mode, sample_rate: float, offset_hz: float, rng: Generator) -> None:
        self.content, self.seed = rng.bytes(size), int(rng.integers(1, 128))
        self.mode, self.sample_rate, self.offset_hz = mode, sample_rate, offset_hz
        self.length = heard_length(packet_length(size, mode), CHANNEL, sample_rate)

    @cached_property
    def iq(self) -> np.ndarray:
        sent = unit_power(packet(self.content, self.mode, seed=self.seed))
        return heard_at(sent, CHANNEL, self.sample_rate, self.offset_hz)


def _add_wifi(params: Params, iq: np.ndarray, sample_rate: float, rng: Generator) -> None:
    """Each of a few stations repeats an 802.11g frame of 50 µs to 5 ms, which another acknowledges."""
    frames = []
    for place in rng.integers(len(MODES), size=len(STATIONS_DB)):
        size = min(int(150 ** rng.random() * MODES[place].data_bits), 4095)  # 8 to 1,200 symbols
        frames.append(_Packet(size, MODES[place], sample_rate, params.wifi_offset, rng))
    answer, wait = _Packet(14, MODES[2], sample_rate, params.wifi_offset, rng), round(SIFS_S * sample_rate)
    lengths = [frame.length for frame in frames]
    idle, first = (sum(lengths) / len(lengths) + answer.length) * (1 / params.wifi_load - 1), -max(lengths)
    while (first := first + round(rng.exponential(idle))) < len(iq):
        sender, other = rng.permutation(len(frames))[:2]
        for sent, station in ((frames[sender], sender), (answer, other)):
            if -sent.length < first < len(iq):
                gain = 10 ** ((params.wifi_db + STATIONS_DB[station]) / 20) * np.exp(2j * np.pi * rng.random())
                inside = sent.iq[max(-first, 0) : len(iq) - first]
                iq[max(first, 0) : first + sent.length] += inside * np.complex64(gain)
            first += sent.length + wait


def _add_bluetooth(params: Params, iq: np.ndarray, sample_rate: float, rng: Generator) -> None:
    time_s, bursts = -rng.uniform(0, 5 * SLOT_S), []
    deviation, channels, spacing = LOW_ENERGY if rng.random() < 0.3 else CLASSIC
    while time_s < len(iq) / sample_rate:
        slots, lasts_s = PACKETS[rng.integers(len(PACKETS))]
        if rng.random() < params.bluetooth_load:
            gain = 10 ** ((params.bluetooth_db + rng.choice(STATIONS_DB)) / 20)
            bursts.append((time_s, lasts_s, (int(rng.integers(channels)) - channels // 2 + 1) * spacing, gain))
        time_s += slots * SLOT_S
    link = unchecked(Fsk, {"symbol_rate": 1e6, "deviation": deviation, "bt": 0.5})
    add_bursts("fsk", link, bursts, Clip(iq, sample_rate, (), np.zeros(len(iq), bool)), rng)
