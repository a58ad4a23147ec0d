"""Helpers that tests share."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from typer.testing import CliRunner

import rffactory as rf
from rffactory.cli.app import app
from rffactory.core.registry import FEATURES
from rffactory.core.window import Window
from rffactory.features.base import Feature

CHECKOUT = Path(__file__).parents[1]
RATE = 250e3

# The heads of recipes.
SHORT = "sample_rate: 250 kHz\nlength: 2048\nexamples_per_class: 30\n"
THREE_SNRS = "name: r\nsample_rate: 250 kHz\nlength: 4096\nexamples_per_class: 12\nsnr_db: [-10, 0, 20]\n"

SMALL = """
name: small
seed: 3
sample_rate: 250 kHz
length: 1024
classes:
  sweep: {simulate: lfm, bandwidth: 60 kHz, duration: 2 ms, frequency: &anywhere {uniform: [-80 kHz, 80 kHz]}}
  modem: {simulate: psk, symbol_rate: 30 kHz, order: 4, frequency: *anywhere}
  beacon: {simulate: tone, frequency: *anywhere}
  nothing: {background: true}
examples_per_class: 100
snr_db: [0, 10, 20]
views:
  faint: {snr_db: -35}
  offset: {channel: [{kind: frequency_offset, offset: 3 kHz}]}
features:
  spec: {kind: spectrogram}
models:
  cnn: {kind: compact_cnn, features: spec, epochs: 25, width: 8}
"""


def cli(*arguments):
    """Run a command in this process. An exception that would be a traceback is raised."""
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


def program(*arguments, **options):
    """Run `python -m` in a process of its own."""
    return subprocess.run([sys.executable, "-m", *map(str, arguments)], capture_output=True, text=True, **options)


def write(folder, text, name="recipe.yaml"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, "utf-8")
    return folder / name


def run(folder, text, *options):
    """Build a recipe in `folder`, and return what `run --json` says."""
    result = cli("run", write(folder, text), "--data", folder / "data", "--json", *options)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def build(folder, text, *options, until="mixed"):
    return rf.open_dataset(run(folder, text, "--until", until, *options)["folder"])


def refusal(folder, text):
    result = cli("run", write(folder, text), "--data", folder / "data", "--until", "examples")
    assert result.exit_code == 2
    return result.stderr


def splits_of_files(dataset):
    return dataset.examples.groupby("source")["split"].agg(set).to_dict()


def built(outcome):
    return [stage for stage, state in outcome["stages"].items() if state == "built"]


def statuses(outcome):
    return {check["name"]: check["status"] for check in outcome["checks"]}


def noise(n_samples, seed=0, level=1.0):
    return (np.random.default_rng(seed).normal(size=(n_samples, 2)) @ [1, 1j] * level / 2**0.5).astype(np.complex64)


def carrier(n_samples, frequency, rate=RATE):
    return np.exp(2j * np.pi * frequency / rate * np.arange(n_samples))


def peak_hz(iq, rate=RATE):
    return np.fft.fftfreq(len(iq), 1 / rate)[np.abs(np.fft.fft(iq)).argmax()]


def decibels(ratio):
    return 10 * np.log10(ratio)


def mean_power(iq):
    return np.mean(np.abs(iq.astype(complex)) ** 2)


def likeness(one, other):
    return abs(np.vdot(one, other)) / np.linalg.norm(one) / np.linalg.norm(other)


def share_in_boxes(iq, boxes, rate=RATE):
    """The share of the energy that lies inside `boxes`, which must not overlap."""
    inside = 0.0
    for box in boxes:
        part = np.zeros_like(iq)
        span = slice(round(box.start_s * rate), round(box.end_s * rate))
        part[span] = iq[span]
        frequencies = np.fft.fftfreq(len(iq), 1 / rate)
        inside += np.sum(np.abs(np.fft.fft(part)[(frequencies >= box.low_hz) & (frequencies <= box.high_hz)]) ** 2)
    return inside / np.sum(np.abs(np.fft.fft(iq)) ** 2)


def pulses(n_samples, *, width, period, count, start, frequency, rate=RATE):
    """A train of square pulses; sizes in samples."""
    time = np.arange(n_samples) - start
    return ((time >= 0) & (time < period * count) & (time % period < width)) * carrier(n_samples, frequency, rate)


def feature(kind, length=4096, real=False, rate=RATE, **settings):
    window = Window(sample_rate=rate, length=length, real=real)
    return Feature(kind, FEATURES[kind].Params(**settings).resolved(window), window)


def computed(kind, iq, rate=RATE, **settings):
    """A feature of each row of `iq`, and its axes."""
    import torch

    transform = feature(kind, iq.shape[-1], rate=rate, **settings)
    return transform(torch.from_numpy(np.atleast_2d(iq).astype(np.complex64))).numpy(), transform.axes


def through_receiver(iq, seed, *, spur_hz=-90e3, level=0.03):
    return (iq + noise(len(iq), seed, level) + 0.1 + 0.05 * carrier(len(iq), spur_hz)).astype(np.complex64)


def record_devices(folder, count=6):
    """Two devices that differ in pulse timing, each always on one carrier and heard by its own receiver."""
    for name, width, period, frequency, spur in (("quick", 100, 300, 40e3, -90e3), ("slow", 400, 900, -20e3, 100e3)):
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            train = pulses(
                32768, width=width, period=period, count=9000 // period, start=9000 + 500 * number, frequency=frequency
            )
            through_receiver(train, number + width, spur_hz=spur).tofile(folder / name / f"{number}.cf32")


DEVICES = """
name: devices
sample_rate: 250 kHz
length: 2048
classes:
  quick: {recordings: quick, sample_rate: 250 kHz}
  slow: {recordings: slow, sample_rate: 250 kHz}
examples_per_class: 40
snr_db: [0, 10, 20]
"""
