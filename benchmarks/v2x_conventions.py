"""The V2X paper's table and figures with each technology at its own rate and length, beside `v2x_paper`'s common ones.

It also times each method against the length of a record.
"""

import argparse
import timeit
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from common import command
from matplotlib.figure import Figure
from pictures import IMAGES, save_picture
from scipy import signal

import rffactory as rf
from rffactory.core.registry import FEATURES, MODELS, SIGNALS
from rffactory.core.window import Window
from rffactory.dataset.dataset import Dataset
from rffactory.dsp.mix import mix_parts, white_noise
from rffactory.evaluation.embedding import in_plane, reduced, shown_rows
from rffactory.evaluation.scores import confusion
from rffactory.features.base import Feature
from rffactory.models.base import Task
from rffactory.recipe.load import load_recipe
from rffactory.report.canvas import TILE, grid, legend, picture
from rffactory.report.score_plots import confusions

RECIPE = load_recipe("v2x_paper")
METHODS = {"forest": "IF + forest", "svm": "SCF + SVM", "test": "Cyclic test"}
CONVENTIONS = ("own rates", "common rate")
CORRELATED = 8192


def native_record(dataset: Dataset, row: int, *, with_signal: bool) -> tuple[np.ndarray, float]:
    """A row's signal as one packet, subframe or slot at its standard's rate, in noise; and that rate."""
    example = dataset.example(row)
    [drawn] = example.components
    if drawn.source == "its_g5":
        rate, length = (
            10e6,
            401 + 80 * -(-(22 + 8 * drawn.parameters["payload"]) // int(8 * drawn.parameters["data_rate"])),
        )
    else:
        carrier = SIGNALS[drawn.source].Params(**drawn.parameters).carrier
        rate, length = carrier.sample_rate, carrier.slot_length(0)
    iq = rf.simulate(drawn.source, sample_rate=rate, length=length, seed=row, aligned=True, **drawn.parameters)
    noise = white_noise(length, np.random.default_rng(row))
    return sum(mix_parts(iq, noise, snr_db=example.snr_db if with_signal else -200, signal_power=1)), rate


@cache
def feature(kind: str, rate: float, length: int) -> Feature:
    window = Window(sample_rate=rate, length=length)
    settings: dict[str, Any] = {"samples": length} if kind == "spectral_correlation" else {}
    return Feature(kind, FEATURES[kind].Params(**settings).resolved(window), window)


def native_features(dataset: Dataset, *, with_signal: bool) -> dict[str, torch.Tensor]:
    """The spectral correlation needs one length, so for it a record is cut short or padded with zeros."""
    found: dict[str, list[torch.Tensor]] = {name: [] for name in METHODS}
    for row in range(len(dataset)):
        iq, rate = native_record(dataset, row, with_signal=with_signal)
        for name, own in found.items():
            taken = np.pad(iq, (0, CORRELATED))[:CORRELATED] if name == "svm" else iq
            kind = RECIPE.features[RECIPE.models[name].features].transform.kind
            own.append(feature(kind, rate, len(taken))(torch.from_numpy(taken)[None]))
    return {name: torch.cat(own) for name, own in found.items()}


def fitted(dataset: Dataset, name: str, features: torch.Tensor, among: np.ndarray) -> pd.DataFrame:
    """The predictions of the recipe's model `name`, trained and tested on the rows `among`."""
    spec, (train, test) = RECIPE.models[name], (np.intersect1d(dataset.rows_of(s), among) for s in ("train", "test"))
    task = Task(axes={"line": features.shape[1]}, outputs=3 + spec.params.rejects, wraps=False, uses_carrier=False)
    model = MODELS[spec.kind].build(spec.params, task)
    MODELS[spec.kind].fit(spec.params, model, features[train], torch.tensor(dataset.targets[train]))
    logits = model(features[test]).numpy()
    predicted = np.array(dataset.classes)[logits[:, :3].argmax(1)]
    return dataset.examples.iloc[test].assign(predicted=predicted, empty=logits.argmax(1) == 3)


def stored(folder: Path, name: str) -> pd.DataFrame:
    return pd.concat(map(pd.read_parquet, (folder / "models" / name).rglob("predictions.parquet")))


def right(table: pd.DataFrame) -> pd.Series:
    """As in the paper, finding nothing is an error."""
    return (table["label"] == table["predicted"]) & (table["empty"] < 0.5)


@picture
def signals(dataset: Dataset) -> Figure:
    rows = dataset.examples.query("snr_db == 10").drop_duplicates("label")["label"]
    figure, panels = grid(12, columns=4, size=(1.55, 0.95), share=False, gap=(0.7, 0.8))
    for line, (row, label) in enumerate(rows.items()):
        records = native_record(dataset, row, with_signal=True), (dataset.mixed[row], dataset.sample_rate)
        for side, (iq, rate) in enumerate(records):
            in_time, in_frequency = panels[4 * line + 2 * side :][:2]
            in_time.plot(
                np.arange(len(iq))[:: len(iq) // 1500] / rate * 1e6, iq.real[:: len(iq) // 1500], "-", marker="", lw=0.4
            )
            bins, density = map(np.fft.fftshift, signal.welch(iq, rate, return_onesided=False, detrend=False))
            in_frequency.plot(bins / 1e6, 10 * np.log10(density / density.max()), marker="", lw=0.8)
            in_time.set(title=f"{label}, {CONVENTIONS[side]}", xlabel="Time (µs)", ylabel="In-phase")
            in_frequency.set(xlabel="Frequency (MHz)", ylabel="Power (dB)")
    return figure


@picture
def layouts(dataset: Dataset, native: dict[str, torch.Tensor]) -> Figure:
    rows = shown_rows(dataset)
    figure, panels = grid(4, columns=4, size=(2.05, 2.05), share=False, gap=(0.2, 0))
    for place, panel in enumerate(panels):
        name, common = ("forest", "svm")[place % 2], place // 2
        vectors = dataset.features[RECIPE.models[name].features][rows] if common else native[name].numpy()[rows]
        points = in_plane(reduced(vectors), "tsne", 30)
        for target in range(len(dataset.classes)):
            panel.plot(*points[dataset.targets[rows] == target].T, ls="", ms=3, mew=0, alpha=0.8)
        panel.set(title=f"{METHODS[name].partition(' ')[0]}, {CONVENTIONS[common]}", xticks=[], yticks=[])
    legend(panels[0], panels[0].lines, dataset.classes)
    return figure


@picture
def curves(tables: dict[tuple[str, str, str], pd.DataFrame]) -> Figure:
    figure, panels = grid(2, columns=2, size=TILE, share=False)
    for panel, convention in zip(panels, CONVENTIONS, strict=True):
        for name in METHODS:
            table = tables[convention, name, "per_snr"]
            scores = right(table).groupby(table["snr_db"].to_numpy()).mean()
            [line] = panel.plot(scores)
            alone = [right(tables[convention, name, "noise"]).mean()] * 2
            panel.plot(scores.index[[0, -1]], alone, ":", color=line.get_color(), marker=line.get_marker(), mfc="white")
        panel.grid()
        panel.set(title=f"{convention}; dotted: noise alone", xlabel="SNR (dB)", ylabel="Accuracy", ylim=(0, 1.03))
    legend(panels[0], panels[0].lines[::2], METHODS.values(), letters=80)
    return figure


def print_times() -> None:
    kinds = ("hilbert_svd", "spectral_correlation", "cyclic_lines", "cyclic")
    print("\nMilliseconds for one record of noise at 15.36 MS/s\n| Samples |", " | ".join(kinds), "|")
    for length in (2048, 8192, 32768, 131072):
        iq = torch.from_numpy(white_noise(length, np.random.default_rng(0)))[None]
        times = [min(timeit.repeat(partial(feature(kind, 15.36e6, length), iq), number=1, repeat=5)) for kind in kinds]
        print(f"| {length:,} |", " | ".join(f"{1e3 * seconds:.1f}" for seconds in times), "|")


def main(data: Path, pictures: Path) -> None:
    folder = Path(command("run", "v2x_paper", "--data", data)[0]["folder"])
    dataset = rf.open_dataset(folder)
    native, silent = (native_features(dataset, with_signal=sent) for sent in (True, False))
    every, levels, tables = np.arange(len(dataset)), dataset.examples.groupby("snr_db").indices.values(), {}
    for name in METHODS:
        tables["own rates", name, "pooled"] = fitted(dataset, name, native[name], every)
        tables["own rates", name, "noise"] = fitted(dataset, name, silent[name], every)
        tables["own rates", name, "per_snr"] = pd.concat(fitted(dataset, name, native[name], own) for own in levels)
        for kind, suffix in {"pooled": "", "noise": "_noise", "per_snr": "_per_snr" * (name != "test")}.items():
            tables["common rate", name, kind] = stored(folder, name + suffix)

    print("| Convention | Method | Precision / recall / F1:", " | ".join(dataset.classes), "| Accuracy | Noise alone |")
    for convention in CONVENTIONS:
        for name, title in METHODS.items():
            table, cells = tables[convention, name, "pooled"], []
            for label in dataset.classes:
                true, said = table["label"] == label, (table["predicted"] == label) & (table["empty"] < 0.5)
                sizes = said.sum(), true.sum(), (said.sum() + true.sum()) / 2
                cells.append(" / ".join(f"{(true & said).sum() / max(size, 1):.2f}" for size in sizes))
            scores = [f"{right(tables[convention, name, kind]).mean():.3f}" for kind in ("pooled", "noise")]
            print("|", " | ".join([convention, title, *cells, *scores]), "|")
    matrices = {
        f"{METHODS[name]}, {convention}": confusion(tables[convention, name, "pooled"], dataset.classes).tolist()
        for convention in CONVENTIONS
        for name in ("forest", "svm")
    }
    drawn = {"signals": signals(dataset), "tsne": layouts(dataset, native), "snr": curves(tables)}
    for name, png in (drawn | {"confusion": confusions(matrices, dataset.classes, columns=4, inches=1.8)}).items():
        save_picture(png, pictures / f"v2x_{name}.png")
    print_times()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default="data")
    parser.add_argument("--pictures", type=Path, default=IMAGES)
    options = parser.parse_args()
    torch.manual_seed(0)
    main(options.data, options.pictures)
