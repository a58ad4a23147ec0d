"""Leave each class out of training in turn: its captures should be `unknown`, and the others' still right."""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from common import command, ism_classes, ism_folder

import rffactory as rf
from rffactory.core.memory import keep_freed_memory
from rffactory.dataset.dataset import Dataset
from rffactory.dataset.layout import SCRATCH, rendering_code
from rffactory.detect.model import Model
from rffactory.dsp.mix import unit_power, white_noise
from rffactory.evaluation.drone_field import link_second, traffic_second
from rffactory.recipe.load import load_recipe
from rffactory.training.run import run_fits

ISM = "sample_rate: 250 kHz\nlength: 32768\nexamples_per_class: 200\nmodels: {best: {epochs: 16}}\nclasses:\n"
SECONDS = 6
Answers = list[tuple[str, str]]
"""Each capture's class, and what is said of it."""


def ism_answers(model: Model, dataset: Dataset, left_out: Path) -> Answers:
    """On the others' test files, and on all of the left-out device's."""
    tested = dataset.examples.query("split == 'test'")[["label", "source"]].drop_duplicates().to_numpy().tolist()
    tested += [(left_out.name, path) for path in left_out.glob("*.data")]
    return [(label, model.predict(rf.open_recording(path, 250e3, "cu8")).label) for label, path in tested]


def ism(kept: Path | None) -> Iterator[tuple[str, Answers]]:
    for device in sorted(path for path in ism_folder().iterdir() if path.is_dir()):
        with tempfile.TemporaryDirectory() as scratch:
            (recipe := Path(scratch, "ism.yaml")).write_text(ISM + ism_classes())
            data = kept / device.name if kept else scratch
            root = Path(command("run", recipe, "--data", data, f"--set=classes.{device.name}=null")[0]["folder"])
            yield device.name, ism_answers(rf.load_model(root / "models/best"), rf.open_dataset(root), device)


def drone(built: Dataset) -> Iterator[tuple[str, Answers]]:
    """Trained on the built features less one link's; tried on new seconds at 0 dB, in traffic and in white noise."""
    links, models, rate = built.design.transmitters, {}, built.sample_rate
    for link in links:
        recipe = load_recipe("drone", [f"classes.{link}=null", "models.best.epochs=10", "models.best.background_s=5"])
        layout = replace(built.layout, recipe=recipe.text, classes=recipe.design.labels)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, SCRATCH).mkdir()
            dataset = Dataset(replace(layout, code=rendering_code(recipe.design)))
            run_fits(f"without {link}", recipe.models["best"], dataset, Path(folder), torch.device("cpu"))
            models[link] = rf.load_model(folder)
    answers: dict[str, Answers] = {link: [] for link in links}
    for second in range(SECONDS):
        noise = traffic_second(built.drawer, "unknown", second)
        noise = unit_power(noise) if second % 2 else white_noise(len(noise), np.random.default_rng(second))
        for link in links:
            iq = noise + link_second(built.drawer, link, 0, "unknown", second)
            for left_out, model in models.items():
                answers[left_out].append((link, model.predict(iq, rate).label))
    yield from answers.items()


def show(trials: Iterator[tuple[str, Answers]]) -> None:
    found = []
    for left_out, answers in trials:
        unknown = np.mean([said == "unknown" for label, said in answers if label == left_out])
        found.append((unknown, np.mean([said == label for label, said in answers if label != left_out])))
        print(f"Without {left_out}: {unknown:.0%} unknown, {found[-1][1]:.0%} of the others right", flush=True)
    print("Mean: {:.1%} unknown, {:.1%} right".format(*np.mean(found, axis=0)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", choices=["ism", "drone"])
    parser.add_argument("--built", type=Path, default="data/drone", help="Where `rffactory run drone` has built it.")
    parser.add_argument("--data", type=Path, help="Keep `ism`'s builds here.")
    options = parser.parse_args()
    keep_freed_memory()
    show(ism(options.data) if options.recipe == "ism" else drone(rf.open_dataset(options.built)))
