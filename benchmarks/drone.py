"""Build `drone`; then try its model on newly seeded vectors at low SNR, and time `predict` on one core."""

import argparse
import resource
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch
from common import command
from detection import beside_real_time

import rffactory as rf
from rffactory.training.predictions import predict_rows
from rffactory.training.scores import balanced_accuracy

NEW = ["seed=2718", "examples_per_class=200", "snr_db=[-20, -14]", "split={test: 1}", "models={}", "embeddings={}"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default="data")
    outcome, seconds = command("run", "drone", "--data", parser.parse_args().data)
    best, folder = outcome["models"]["best"], Path(outcome["folder"])
    disk = sum(path.stat().st_size for path in (folder / "stages").rglob("*"))
    memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
    print(f"Built in {seconds / 60:.1f} minutes, with {disk / 1e6:.0f} MB of disk and {memory:.0f} MB in one process")
    print(f"Balanced accuracy {best['balanced_accuracy']:.3f}")
    print(f"Drone or noise {best['detection']['balanced_accuracy']:.3f}")
    print("By SNR:", *(f"{snr}: {score:.3f}" for snr, score in best["by_snr"].items()))

    model = rf.load_model(folder / "models" / "best")
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as data:
        settings = (f"--set={one}" for one in [*NEW, "features.bursts.keep=false"])
        dataset = rf.open_dataset(
            command("run", "drone", "--data", data, "--until", "features", *settings)[0]["folder"]
        )
        table = predict_rows(model, dataset, "bursts", np.arange(len(dataset)), each_snr=True)
        print("Newly seeded:", *(f"{snr:g}: {balanced_accuracy(own):.3f}" for snr, own in table.groupby("snr_db")))
        print(beside_real_time("predict", partial(model.predict, sample_rate=14e6), dataset))
