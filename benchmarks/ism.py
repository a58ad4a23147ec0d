"""`init` and `run` on nine real devices, then `predict` on recordings that training never saw."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import command, ism_folder

import rffactory as rf

RATE = 250e3
IDLE = 4096  # samples before any file's device sends. Some hold a carrier, or another sender's faint pulse.
NO_CLASS = ("background", "unknown")
TRIALS = 5


def read(path: Path) -> np.ndarray:
    return ((np.fromfile(path, np.uint8).astype(np.float32) - 128) / 128).view(np.complex64)


def elsewhere(iq: np.ndarray, other: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """`iq` on another carrier, plus the idle samples of `other` at the level they were recorded at."""
    moved = iq * np.exp(2j * np.pi * rng.uniform(-0.5, 0.5) * np.arange(len(iq)))
    return moved + np.resize(other[:IDLE], len(iq))


def main(folder: Path, seed: int, split: str) -> None:
    recipe = folder / "ism.yaml"
    recipe.unlink(missing_ok=True)
    command("init", ism_folder(), "--datatype", "cu8", "--sample-rate", RATE, "--output", recipe)
    _, seconds = command("run", recipe, "--data", folder, "--set", f"seed={seed}")
    print(f"{len(recipe.read_text().splitlines())}-line recipe built and trained in {seconds:.0f} s")

    table = pd.read_parquet(folder / "ism/models/best/predictions.parquet").query("split == @split")
    for title, rows in (("all SNRs", table), ("0 dB and above", table.query("snr_db >= 0"))):
        recalls = (rows["label"] == rows["predicted"]).groupby(rows["label"]).mean()
        print(f"{split} balanced accuracy, {title}: {recalls.mean():.3f}")

    model, rng = rf.load_model(folder / "ism/models/best"), np.random.default_rng(0)
    recorded = table.query("label != 'background'")[["label", "group"]].drop_duplicates()
    files = [(label, read(folder / name)) for label, name in recorded.to_numpy()]
    untouched, same, moved, quiet, unnamed, short = [], [], [], [], [], []
    for label, iq in files:
        said = [model.predict(iq * gain, sample_rate=RATE).label for gain in (1, 1e-3, 1e3)]
        untouched.append(said[0] == label)
        same.append(len(set(said)) == 1)
        others = [other for other_label, other in files if other_label != label]
        for place in rng.choice(len(others), TRIALS):
            moved.append(model.predict(elsewhere(iq, others[place], rng), sample_rate=RATE).label == label)
        idle = model.predict(np.resize(iq[:IDLE], len(iq)), sample_rate=RATE)
        quiet.append(not idle.detections)
        unnamed.append(idle.label in NO_CLASS)
        short.append(model.predict(iq[:IDLE], sample_rate=RATE).label in NO_CLASS)
    for title, right in (
        ("untouched files right", untouched),
        ("same answer at 1/1000 and 1000 times the gain", same),
        ("right when shifted, with another class's idle samples added", moved),
        ("no detection in idle samples alone", quiet),
        ("no class for idle samples alone", unnamed),
        ("no class for them unrepeated, an eighth of a window", short),
    ):
        print(f"{title}: {sum(right)} of {len(right)} ({np.mean(right):.1%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--split", default="test", help="Use val while tuning.")
    parser.add_argument("--data", type=Path, help="Keep the build here.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.data or Path(scratch), options.seed, options.split)
