"""Captures that the benchmarks and the tests make: links through a receiver, with Wi-Fi or far off the centre."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

import rffactory as rf
from rffactory.dsp.mix import white_noise
from rffactory.dsp.shift import shift_frequency


def received(iq: np.ndarray, seed: int, *, level: float = 0.03) -> np.ndarray:
    """With noise, DC and a spur, of which each seed has its own."""
    rng = np.random.default_rng(seed)
    spur = shift_frequency(np.full(len(iq), level / 2, np.complex64), offset_hz=rng.uniform(-0.4, 0.4), sample_rate=1)
    return (iq + white_noise(len(iq), rng) * level + spur + rng.uniform(0, 0.05)).astype(np.complex64)


def wifi(n_samples: int, rate: float, seed: int) -> np.ndarray:
    """802.11a at 20 MHz, on for a quarter of the time: 802.11p with the clock doubled."""
    half = n_samples // 2
    parts = [(half, 1200, 4.4e-3, 6), (n_samples - half, 400, 5e-4, 24)]
    return np.concatenate(
        [
            rf.simulate(
                "its_g5", sample_rate=rate / 2, length=size, seed=seed, payload=payload, gap=gap, data_rate=speed
            )
            for size, payload, gap, speed in parts
        ]
    )


def timing(n_samples: int, seed: int) -> dict[str, np.ndarray]:
    """At 1 MS/s, two links that differ only in how often they send."""
    link = {"symbol_rate": 50e3, "deviation": 25e3, "duration": 2e-3, "frequency": 150e3, "seed": seed}
    return {
        name: received(0.5 * rf.simulate("fsk", sample_rate=1e6, length=n_samples, period=period, **link), seed + own)
        for own, (name, period) in enumerate({"quick": 9e-3, "slow": 14e-3}.items())
    }


def crowded(n_samples: int, seed: int) -> dict[str, np.ndarray]:
    """At 20 MS/s, two links inside the band of Wi-Fi that is 12 dB louder, and the Wi-Fi alone."""
    shared = {"sample_rate": 20e6, "length": n_samples, "seed": seed, "duration": 4e-4, "period": 2.3e-3}
    links = {
        "fsk": rf.simulate("fsk", symbol_rate=250e3, deviation=250e3, frequency=3e6, **shared),
        "psk": rf.simulate("psk", symbol_rate=1e6, order=4, frequency=-2e6, **shared),
        "background": np.zeros(n_samples),
    }
    return {
        name: received(0.125 * iq + 0.5 * wifi(n_samples, 20e6, seed + own), seed + own, level=0.01)
        for own, (name, iq) in enumerate(links.items())
    }


def wide(n_samples: int, seed: int) -> dict[str, np.ndarray]:
    """At 56 MS/s, links 20 MHz above and 11 MHz below the centre."""
    shared = {"sample_rate": 56e6, "length": n_samples, "seed": seed, "duration": 5e-4, "period": 3e-3}
    links = {
        "above": rf.simulate("fsk", symbol_rate=250e3, deviation=200e3, frequency=20e6, **shared),
        "below": rf.simulate("psk", symbol_rate=500e3, order=4, frequency=-11e6, **shared),
    }
    return {name: received(0.2 * iq, seed + own) for own, (name, iq) in enumerate(links.items())}


Scene = Callable[[int, int], dict[str, np.ndarray]]
SCENES: dict[str, tuple[Scene, float]] = {"timing": (timing, 1e6), "crowded": (crowded, 20e6), "wide": (wide, 56e6)}


def save(captures: dict[str, np.ndarray], folder: Path) -> Path:
    """One long file in a folder for each class."""
    for name, iq in captures.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        iq.tofile(folder / name / "capture.cf32")
    return folder
