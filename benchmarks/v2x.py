"""Build a V2X recipe, then try its best model on newly seeded signals in white noise and on real captures."""

import argparse
import csv
import os
import tempfile
from pathlib import Path

import numpy as np
from common import command

import rffactory as rf
from rffactory.training.predictions import predict_rows
from rffactory.training.scores import balanced_accuracy

NEW = ["seed=2718", "examples_per_class=500", "channel=[]", "keep=false", "split={test: 1}"]
NEW += ["models={}", "sweeps={}", "embeddings={}"]


def in_white_noise(recipe: str, folder: Path) -> None:
    model = rf.load_model(folder)
    with tempfile.TemporaryDirectory() as data:
        outcome, _ = command(
            "run", recipe, "--data", data, "--until", "features/cyclic", *(f"--set={one}" for one in NEW)
        )
        dataset = rf.open_dataset(outcome["folder"])
        rows = np.arange(len(dataset))
        table = predict_rows(model, dataset, "cyclic", rows, each_snr=True)
        alone = predict_rows(model, dataset.view("noise_only"), "cyclic", rows)
    print("White noise, -10 to 18 dB:", *(f"{balanced_accuracy(own):.4f}" for _, own in table.groupby("snr_db")))
    print(f"Noise alone: {balanced_accuracy(alone):.3f}")


def on_captures(folder: Path, recordings: Path) -> None:
    """802.11a read at half its rate is 802.11p."""
    model = rf.load_model(folder)
    captures = [
        ("lte_v2x", path, path.stem.rpartition("_s")[2].partition("_")[0], "cf32")
        for path in recordings.glob("lte_v2x/*.dat")
    ]
    captures += [("its_g5", path, 10e6, "ci16") for path in recordings.glob("wifi/conducted/dot11a*")]
    captures += [("its_g5", path, 10e6, None) for path in recordings.glob("wifi/npy/*.npy")]
    with (recordings / "MANIFEST.csv").open() as file:
        others = [row for row in csv.DictReader(file) if row["path"].startswith(("lte/", "bluetooth_zigbee/BLE"))]
    captures += [("unknown", recordings / row["path"], row["sample_rate_hz"], row["datatype"]) for row in others]
    for label, path, rate, datatype in sorted(captures):
        said = model.predict(rf.open_recording(path, rate, datatype))
        print(f"{'right' if said.label == label else 'WRONG'}  {said.label:<8} {said.confidence:.3f}  {path.name}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", choices=["v2x", "v2x_paper"])
    parser.add_argument("--data", type=Path, default="data")
    options = parser.parse_args()
    outcome, seconds = command("run", options.recipe, "--data", options.data)
    best, folder = outcome["models"]["best"], Path(outcome["folder"], "models", "best")
    print(f"Built in {seconds:.0f} s. On its test split: {best['balanced_accuracy']:.4f}, by SNR", end=" ")
    print(*(f"{score:.3f}" for score in best["by_snr"].values()))
    in_white_noise(options.recipe, folder)
    if options.recipe == "v2x" and "RFFACTORY_TEST_RECORDINGS" in os.environ:
        on_captures(folder, Path(os.environ["RFFACTORY_TEST_RECORDINGS"]))
