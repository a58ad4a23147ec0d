"""The bundled radar recipes."""

import json

import numpy as np
import pytest

import rffactory as rf
from rffactory.dataset.catalog import Catalog
from rffactory.dataset.table import Drawer, make_table
from rffactory.recipe.load import load_recipe
from rffactory.training.labels import labelled_counts
from support import cli, decibels, likeness, mean_power, run

BARKER = np.array([1, 1, 1, 1, 1, -1, -1, 1, 1, -1, 1, -1, 1])
AXES = ("gain_db", "frequency", "duration", "start")


def test_the_plan_has_the_papers_counts():
    planned = json.loads(cli("plan", "radar_paper", "--only", "pretraining_length", "--json").stdout)
    assert (planned["examples"], planned["splits"]) == (34_668, {"train": 27_738, "test": 6930})
    long, short = (
        planned["stages"][f"models/{name}"]["seconds"] for name in ("pretrained", "pretraining_length_1_start")
    )
    assert short / long == pytest.approx(450 / 800)
    paper, ours = (load_recipe(name) for name in ("radar_paper", "radar"))
    assert (paper.design.classes, paper.design.seed) == (ours.design.classes, ours.design.seed)
    for recipe in (paper, ours):
        counts = [sum(own.values()) for own in labelled_counts(recipe.design, recipe.models["best"].labelled).values()]
        assert (sum(counts), set(counts)) == (1733, {288, 289})


def test_a_class_has_every_pair_of_grid_points_once_in_either_order():
    design = load_recipe("radar", ["overlaps.signals.BPSK=null"]).design
    table = make_table(Drawer(design, design.conditions, Catalog.load(None), {})).query("label == 'CW+LFM'")
    first, second = (list(map(tuple, table[[axis + suffix for axis in AXES]].to_numpy())) for suffix in ("", "_2"))
    assert (
        len({frozenset(pair) for pair in zip(first, second, strict=True) if pair[0] != pair[1]}) == len(table) == 5778
    )
    assert np.mean([a < b for a, b in zip(first, second, strict=True)]) == pytest.approx(0.5, abs=0.03)


def closed_form(kind, gain_db, frequency, duration, start, bandwidth):
    n = np.arange(round(duration * 80e6))
    t = n / 80e6
    sweep = np.pi * bandwidth * t * (t / duration - 1) if kind == "lfm" else 0
    pulse = np.sin(2 * np.pi * frequency * t + sweep) * (BARKER[13 * n // len(n)] if kind == "barker" else 1)
    return 10 ** (gain_db / 20) * np.pad(pulse, (round(start * 80e6), 2400))[:2400]


def test_radar_builds_the_papers_pulses_and_scores_every_view(tmp_path):
    outcome = run(tmp_path, "extends: radar", "--scale", 0.005, "--set", "models.best.templates=32")
    assert [len(scores["by_snr"]) for scores in outcome["models"]["best"]["views"].values()] == [9, 9, 9]
    dataset = rf.open_dataset(outcome["folder"])
    for row, example in dataset.examples.iterrows():
        drawn = ([example[axis + suffix] for axis in (*AXES, "bandwidth")] for suffix in ("", "_2"))
        theory = sum(closed_form(kind, *own) for kind, own in zip(example["source"].split("+"), drawn, strict=True))
        np.testing.assert_allclose(dataset.raw[row], theory / np.sqrt(mean_power(theory)), atol=0.01)
        assert decibels(np.divide(*map(mean_power, dataset.parts(row)))) == pytest.approx(example["snr_db"], abs=0.01)
    assert likeness(dataset.view(snr_db="clean").mixed[0], dataset.raw[0]) == pytest.approx(1)
    off_grid = dataset.view("off_grid").examples
    assert off_grid[["label", "split"]].equals(dataset.examples[["label", "split"]])
    assert off_grid["frequency"].nunique() == off_grid["phase"].nunique() == len(off_grid)


def test_every_model_and_sweep_of_the_paper_trains_for_a_few_steps(tmp_path):
    recipe = load_recipe("radar_paper")
    settings = ["features.image.size=64", "snr_db=0", "scale=0.001"]
    for name in recipe.text["models"].keys() - {"svm", "knn"}:
        settings.append(f"models.{name}.batch_size={16 if recipe.models[name].pretrains else 2}")
    outcome = run(tmp_path, "extends: radar_paper", *(word for setting in settings for word in ("--set", setting)))
    assert {name: len(rows) for name, rows in outcome["sweeps"].items()} == {
        name: len(sweep.rows) for name, sweep in recipe.sweeps.items()
    }
    for name, model in outcome["models"].items():
        assert model["examples"] == 12
        assert name in ("svm", "knn") or 0 < model["fits"][0]["train_loss"][0] < 100
    assert "Scaled down" in (tmp_path / "data/recipe/report/index.html").read_text()
