import json

import numpy as np
import torch

import rffactory as rf
from rffactory.recipe.load import load_recipe
from rffactory.training.labels import labelled_rows
from rffactory.training.run import run_fits
from support import run


def test_the_model_learns_and_is_scored_on_each_view(small):
    scores = json.loads((small / "report/metrics.json").read_text())["models"]["cnn"]
    assert scores["balanced_accuracy"] > 0.95
    assert list(scores["by_snr"]) == ["0", "10", "20"]
    assert scores["views"]["offset"]["balanced_accuracy"] > 0.95
    assert scores["views"]["faint"]["balanced_accuracy"] < 0.4


def test_classes_that_differ_only_in_frequency_are_learned_from_either_feature(tmp_path):
    text = """
sample_rate: 250 kHz
length: 512
examples_per_class: 60
snr_db: 10
split: {train: 0.7, test: 0.3}
classes: {low: {simulate: tone, frequency: -62.5 kHz}, high: {simulate: tone, frequency: 62.5 kHz}}
features: {spec: spectrogram, iq: iq}
models: {a: {features: spec, epochs: 30, width: 8}, b: {features: iq, epochs: 30, width: 8}}
"""
    models = run(tmp_path, text)["models"]
    assert [(model["balanced_accuracy"], model["fits"][0]["best_epoch"]) for model in models.values()] == [(1, 30)] * 2


def test_a_teacher_labels_the_other_rows_and_their_own_labels_are_never_read(small, tmp_path):
    student = "models.student={kind: knn, teacher: cnn, labelled: 0.1}"
    spec = load_recipe(small.parents[1] / "recipe.yaml", ["models.cnn.labelled=0.1", student]).models["student"]
    dataset = rf.open_dataset(small)
    truth = dict(zip((x.tobytes() for x in dataset.features["spec"]), dataset.targets.tolist(), strict=True))
    hidden = np.setdiff1d(dataset.rows_of("train"), labelled_rows(dataset, 0.1, "train"))
    dataset.targets[hidden] = -1
    run_fits("student", spec, dataset, tmp_path, torch.device("cpu"))
    learned = rf.load_model(tmp_path).network
    assert json.loads((tmp_path / "history.json").read_text())["guessed"] > 0.8 * len(hidden)
    assert [truth[x.numpy().tobytes()] for x in learned.rows] == learned.targets.tolist()
