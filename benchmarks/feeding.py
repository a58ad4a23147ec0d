"""Training steps fed by the factory, beside the same steps on one batch that is already on the device."""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from itertools import islice, repeat
from pathlib import Path

import torch
from library import build_data

from rffactory.detect.model import Model
from rffactory.recipe.load import load_recipe
from rffactory.training.batches import Batches
from rffactory.training.card import card_of
from rffactory.training.loop import learn_from

CASES = {
    ("drone_paper", "vgg11"): ["scale=0.1"],
    ("radar_paper", "scratch"): ["scale=0.1", "models.scratch.fresh_noise=true", "models.scratch.augment=[]"],
}


def steps_per_s(network: torch.nn.Module, batches: Iterator[tuple[torch.Tensor, ...]], steps: int) -> float:
    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    for _ in ("warm up, and use up what was loaded ahead", "time"):
        began = time.perf_counter()
        for batch in islice(batches, steps):
            optimizer.zero_grad()
            totals = learn_from(network, *batch)
            optimizer.step()
        totals.tolist()  # waits for the device
    return steps / (time.perf_counter() - began)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--set", action="append", default=[], help="A setting for both recipes.")
    options = parser.parse_args()
    for (recipe_name, name), settings in CASES.items():
        with tempfile.TemporaryDirectory() as data:
            recipe = load_recipe(recipe_name, [*settings, f"only={name}", "audit=false", *options.set])
            dataset, spec = build_data(recipe, Path(data)).dataset(), recipe.models[name]
            model, rows = Model.untrained(card_of(spec, dataset)), dataset.rows_of("train")
            model.network.to(options.device)
            batches = Batches(dataset, rows, dataset.targets[rows], model, spec, min((os.cpu_count() or 1) - 1, 12))
            supply = batches.over(range(2 * options.steps + 1))
            first = next(supply)
            fed, held = (steps_per_s(model.network, own, options.steps) for own in (supply, repeat(first)))
            print(f"{spec.kind}: {fed:.1f} steps a second fed, {held:.1f} held: {fed / held:.0%}")
