"""Draw every registered signal and impairment, into docs/images."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from pictures import IMAGES, save_picture
from signals import RATE, settings

from rffactory.channel.base import impair
from rffactory.core.clip import Clip
from rffactory.core.registry import IMPAIRMENTS, SIGNALS
from rffactory.core.window import Window
from rffactory.dsp.mix import at_power, white_noise
from rffactory.dsp.shift import shift_frequency
from rffactory.report.canvas import grid, picture
from rffactory.report.spectrograms import Spectrogram
from rffactory.signals.base import complete, render

WINDOW, SAMPLES = Window(sample_rate=RATE, length=16_384), 8
BURST = {"start": 0.1 * WINDOW.duration, "duration": 0.8 * WINDOW.duration, "phase": 0.0}
SLOW = {"symbol_rate": 25e3, "deviation": 3e6}
# Only where the defaults would show little. A part with no entry is drawn as it comes.
SIGNAL_SETTINGS: dict[str, dict[str, Any]] = {
    "am": {"audio_bandwidth": 6e6, "sideband": "upper"},
    "apsk": {"order": 32},
    "barker": {"duration": 40e-6, "period": 200e-6},
    "ble": {"payload": 8, "gap": 0},
    "fm": {"audio_bandwidth": 0.2e6, "deviation": 6e6},
    "fsk": SLOW | {"order": 4},
    "gfsk": SLOW,
    "ieee802154": {"payload": 11},
    "its_g5": {"payload": 60},
    "lfm": {"bandwidth": 12e6},
    "lora": {"bandwidth": 10e6, "spreading_factor": 10, "preamble": 2},
    "lte_v2x": {"allocation": 0.4, "aligned": True},
    "nr_v2x": {"allocation": 0.5, "spacing": 60e3, "bandwidth": 20e6, "aligned": True},
    "ook": {"symbol_rate": 40e3},
    "psk": {"order": 8},
    "qam": {"order": 32},
    "traffic": {"wifi_load": 0.7, "wifi_db": 10, "wifi_offset": -8e6, "bluetooth_load": 1},
    "zigbee": {"payload": 11},
}
IMPAIRMENT_SETTINGS: dict[str, dict[str, Any]] = {
    "amplifier": {"backoff_db": 2, "phase_deg": 10},
    "carrier_drift": {"hz_per_s": 5e9},
    "clock_offset": {"ppm": 200},
    "fading": {"profile": "etu"},
    "frequency_offset": {"offset": 150},
    "quantize": {"bits": 3},
    "ripple": {"depth_db": 10},
    "shadowing": {"gain_db": -6},
}
MODEM = {"symbol_rate": RATE / SAMPLES, "frequency": RATE / 8}


def sent(kind: str, values: dict[str, Any]) -> Clip:
    rng = np.random.default_rng(1)
    return at_power(render(kind, complete(kind, BURST | values, WINDOW, rng), WINDOW, rng), 1.0)


def symbols(clip: Clip, carrier: float) -> np.ndarray:
    """After a filter matched to the default pulse, at the transmitter's own carrier and clock."""
    first = round(BURST["start"] * RATE)
    iq = shift_frequency(clip.iq[first:], offset_hz=-carrier, sample_rate=RATE)
    edge = np.clip((np.abs(np.fft.fftfreq(len(iq), 1 / SAMPLES)) - 0.325) / 0.35, 0, 1)
    return np.fft.ifft(np.fft.fft(iq) * np.cos(np.pi / 2 * edge))[: round(BURST["duration"] * RATE) : SAMPLES][8:-8]


@picture
def draw(shown: dict[str, tuple[Clip, np.ndarray]], *, boxes: bool) -> Figure:
    figure, panels = grid(2 * len(shown), columns=8, size=(1, 1), share=False, gap=(0.06, 0.28))
    for (kind, (clip, points)), left, right in zip(shown.items(), panels[::2], panels[1::2], strict=True):
        Spectrogram(left, clip.iq, RATE, real=False).outline(clip.boxes if boxes else ())
        left.set_title(kind, loc="left")
        right.plot(points.real, points.imag, ls="", marker=".", markersize=1.5, markeredgewidth=0)
        right.set(xlim=(-2.1, 2.1), ylim=(-2.1, 2.1), aspect="equal")
    # All have the same axes, so only the first pair of the last row shows them.
    spectrogram, plane = panels[(len(panels) - 1) // 8 * 8 :][:2]
    for panel in set(panels) - {spectrogram, plane}:
        panel.set_axis_off()
    plane.set(xlabel="I (Q upwards)", xticks=[-1, 0, 1], yticks=[])
    plane.spines["left"].set_visible(False)
    return figure


def signal_pictures() -> bytes:
    shown = {}
    for kind in SIGNALS.kinds():
        clip = sent(kind, settings(kind, round(0.8 * WINDOW.length)) | SIGNAL_SETTINGS.get(kind, {}))
        points = symbols(clip, 0) if "rolloff" in SIGNALS[kind].Params.model_fields else clip.iq[clip.on][::7]
        shown[kind] = noisy(clip), points
    return draw(shown, boxes=True)


def noisy(clip: Clip) -> Clip:
    return clip.with_iq(clip.iq + white_noise(len(clip.iq), np.random.default_rng(2)) * np.float32(0.04))


def impairment_pictures() -> bytes:
    clean = sent("qam", MODEM)
    clips = {"none": noisy(clean)}
    for kind in IMPAIRMENTS.kinds():
        steps, rng = [{"kind": kind, "parameters": IMPAIRMENT_SETTINGS.get(kind, {})}], np.random.default_rng(3)
        last = IMPAIRMENTS[kind].Params.section == "receiver"
        clips[kind] = impair(noisy(clean), steps, rng) if last else noisy(impair(clean, steps, rng))
    return draw({kind: (clip, symbols(clip, MODEM["frequency"])) for kind, clip in clips.items()}, boxes=False)


if __name__ == "__main__":
    save_picture(signal_pictures(), IMAGES / "signals.png", colours=32)
    save_picture(impairment_pictures(), IMAGES / "impairments.png", colours=32)
