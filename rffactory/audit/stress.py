"""A model's accuracy on the same test examples under conditions that it will meet in the field."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import torch
from numpy.random import Generator

from rffactory.channel.clock_offset import Params as Clock
from rffactory.channel.clock_offset import apply as clock_offset
from rffactory.channel.fading import Params as Fading
from rffactory.channel.fading import apply as fading
from rffactory.channel.quantize import Params as Converter
from rffactory.channel.quantize import apply as quantize
from rffactory.core.clip import Clip
from rffactory.dataset.batch import offset_in_band, own_parts
from rffactory.dataset.dataset import Dataset
from rffactory.dataset.example import Example
from rffactory.detect.model import Model
from rffactory.dsp.mix import white_noise
from rffactory.dsp.receiver import through_any_receiver
from rffactory.dsp.shift import analytic, shift_frequency
from rffactory.training.boxes import box_table
from rffactory.training.card import has_bare_carrier
from rffactory.training.predictions import in_batches
from rffactory.training.scores import main_score

UNCHANGED = "as built"
CLOCK_PPM = 100
Change = Callable[[np.ndarray, Example, Generator], np.ndarray]


def stress_table(model: Model, dataset: Dataset, rows: np.ndarray) -> dict[str, float]:
    """Its score by condition."""
    rate, window, spurs = dataset.sample_rate, dataset.design.window, not has_bare_carrier(dataset)
    clip = partial(Clip.always_on, sample_rate=rate)

    def retuned(iq: np.ndarray, example: Example, rng: Generator) -> np.ndarray:
        return shift_frequency(iq, offset_hz=offset_in_band(example, window, rng), sample_rate=rate)

    def multipath(iq: np.ndarray, _: Example, rng: Generator) -> np.ndarray:
        faded = fading(Fading(profile="eva", doppler=5), clip(iq), rng=rng).iq
        return faded * np.float32(np.linalg.norm(iq) / np.linalg.norm(faded))

    def clock_error(iq: np.ndarray, _: Example, rng: Generator) -> np.ndarray:
        return clock_offset(Clock(ppm=CLOCK_PPM * rng.choice([-1, 1])), clip(iq), rng=rng).iq

    def other_noise(iq: np.ndarray, _: Example, rng: Generator) -> np.ndarray:
        return through_any_receiver(white_noise(len(iq), rng), rng, spurs=spurs)

    def rounded(iq: np.ndarray, _: Example, rng: Generator) -> np.ndarray:
        return quantize(Converter(bits=8), clip(iq), rng=rng).iq

    # An imported row fills the band with noise, and a retuned scene would have left its boxes.
    unfit = ["retuned", "other noise"] if dataset.design.imported else ["retuned"] if model.detects else []
    said: dict[str, list[pd.DataFrame]] = {}
    for own in in_batches(rows, model):
        parts = own_parts(dataset, own)

        def changed(iq: torch.Tensor, change: Change, examples: list[Example] = parts.examples) -> torch.Tensor:
            out = (analytic(iq) if window.real else iq.clone()).numpy()
            for row, example in zip(out, examples, strict=True):
                if row.any():
                    row[:] = change(row, example, example.stream(dataset.design.seed, "stress"))
            return torch.from_numpy(out.real.copy() if window.real else out)

        heard = {
            UNCHANGED: (mixed := parts.mixed()),
            "retuned": replace(parts, signal=changed(parts.signal, retuned)).mixed(),
            "other noise": replace(parts, noise=changed(parts.noise, other_noise)).mixed(),
            "multipath": replace(parts, signal=changed(parts.signal, multipath)).mixed(),
            "clock error": replace(parts, signal=changed(parts.signal, clock_error)).mixed(),
            "8-bit rounding": changed(mixed, rounded),
        }
        for name, iq in heard.items():
            if name not in unfit:
                said.setdefault(name, []).append(_answers(model, dataset, own, model.feature(iq.to(model.device))))
    return {name: round(main_score(pd.concat(tables, ignore_index=True)), 4) for name, tables in said.items()}


def _answers(model: Model, dataset: Dataset, rows: list[int], features: torch.Tensor) -> pd.DataFrame:
    if model.detects:
        return box_table(model, dataset, rows, model.find(features))
    said = model.logits(features)[:, : len(model.classes)].argmax(axis=1)
    return pd.DataFrame({"label": dataset.targets[rows], "predicted": said})
