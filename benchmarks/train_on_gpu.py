"""Train a simulated recipe's models several at a time on one GPU, and print each one's accuracy at each SNR."""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd
import torch
from library import build_data, build_model

from rffactory.build.build import Build
from rffactory.core.documents import read_document
from rffactory.evaluation.scores import score
from rffactory.recipe.load import load_recipe
from rffactory.recipe.schema import Recipe


def train(recipe: Recipe, data: Path, name: str) -> None:
    torch.set_num_threads(2)
    torch.set_float32_matmul_precision("high")
    folder = build_model(Build(recipe, data), name, torch.device("cuda"))
    history = read_document(folder / "history.json")
    losses = " ".join(f"{loss:.3f}" for loss in history["train_loss"][:: len(history["train_loss"]) // 8 + 1])
    lines = [f"{name}: {history['seconds']:.0f} s, loss {losses}"]
    if not recipe.models[name].pretrains:
        scores = score(
            pd.read_parquet(folder / "predictions.parquet").query("split == 'test'"), recipe.design.labels, []
        )
        levels = " ".join(f"{level:.3f}" for level in scores["by_snr"].values())
        lines.append(f"  mean {scores['balanced_accuracy']:.3f}  by SNR {levels}")
    print("\n".join(lines), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", help="Such as benchmarks/radar_gpu.yaml.")
    parser.add_argument("--data", type=Path, default="data")
    options = parser.parse_args()
    recipe = load_recipe(options.recipe)
    with ProcessPoolExecutor(12, multiprocessing.get_context("spawn")) as pool:
        build_data(recipe, options.data, pool.map)
        run = partial(pool.submit, train, recipe, options.data)
        jobs = {name: run(name) for name, spec in recipe.models.items() if not spec.start}
        for name, spec in recipe.models.items():
            if spec.start:
                jobs[spec.start].result()
                jobs[name] = run(name)
        for job in jobs.values():
            job.result()
