"""Few labels, pre-training, and fits for each SNR."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rffactory as rf
from support import DEVICES, SMALL, built, record_devices, run

PRETRAINED = (
    SMALL.partition("models:")[0]
    + """
models:
  pre: {kind: convnext_v2_mae, widths: [4, 8, 8, 16], depths: [1, 1, 1, 1], patch: 8, decoder_width: 16, epochs: 12,
        snr_db: clean, normalise_targets: false, learning_rate: 5e-3}
  tuned: {kind: convnext_v2, start: pre, epochs: 2, labelled: 0.1, test_views: []}
  each: {kind: knn, per_snr: true, test_views: [offset]}
  pooled: {kind: svm, test_each_snr: true, test_views: [], paper: {0: 0.25, 10: 0.75}}
sweeps:
  frozen: {model: tuned, settings: {freeze: [none, early, encoder]}}
"""
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return Path(run(tmp_path_factory.mktemp("pretrained"), PRETRAINED)["folder"])


@pytest.fixture(scope="module")
def metrics(folder):
    return json.loads((folder / "report/metrics.json").read_text())


def test_pretraining_learns_without_labels_and_cannot_predict(folder, metrics):
    [fit] = metrics["pretraining"]["pre"]["fits"]
    assert fit["labelled"] == 0
    assert fit["train_loss"][-1] < 0.8 * fit["train_loss"][0]
    with pytest.raises(rf.InputError, match="only pre-trained"):
        rf.load_model(folder / "models/pre").predict(np.ones(99, complex), 250e3)


def test_each_freezing_mode_keeps_its_part_of_the_start(folder, metrics):
    start = rf.load_model(folder / "models/pre").network.encoder
    kept = []
    for row in metrics["sweeps"]["frozen"]:
        tuned = rf.load_model(folder / "models" / row["model"]).network.encoder
        changes = [
            (a[0].expand.weight - b[0].expand.weight).abs().max()
            for a, b in zip(start.stages, tuned.stages, strict=True)
        ]
        assert max(changes) < 0.01  # two steps from the start, and not from a new draw
        kept.append([bool(change == 0) for change in changes])
    assert kept == [[False] * 4, [True, True, False, False], [True] * 4]


def test_a_changed_start_rebuilds_only_what_starts_from_it(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "data/small", symlinks=True)
    assert built(run(tmp_path, PRETRAINED, "--only", "frozen")) == ["report"]
    rebuilt = built(run(tmp_path, PRETRAINED, "--set", "models.pre.epochs=1"))
    assert set(rebuilt) == {"models/pre", "models/tuned", "models/frozen_2", "models/frozen_3", "report"}


def test_every_test_row_is_scored_at_every_snr(folder, metrics):
    for name in ("each", "pooled"):
        assert {snr: level["examples"] for snr, level in metrics["models"][name]["levels"].items()} == {
            "0": 80,
            "10": 80,
            "20": 80,
        }
    assert metrics["models"]["each"]["views"]["offset"]["examples"] == 240
    dataset, alone = rf.open_dataset(folder), rf.load_model(folder / "models/each/snr_10")
    seen = dataset.view(snr_db=10).features["spec"][dataset.rows_of("train")]
    np.testing.assert_allclose(alone.network.rows, seen.reshape(240, -1), atol=1e-3)
    table, pooled = (
        pd.read_parquet(folder / "models/pooled/predictions.parquet"),
        rf.load_model(folder / "models/pooled"),
    )
    for row in table.query("split == 'test' and snr_db == 0")[::9].itertuples():
        scores = pooled.predict(dataset.view(snr_db=0).mixed[row.row], 250e3).scores
        assert scores[row.predicted] == pytest.approx(row.confidence, abs=1e-3)


def test_the_report_has_the_table_the_paper_and_the_rebuilt_pictures(folder, page):
    page.goto((folder / "report/index.html").as_uri())
    assert all(
        text in page.inner_text("body") for text in ("Table: frozen", "freeze early", "Inference per example", "0.750")
    )
    assert page.locator("img[alt^='Original, masked and rebuilt']").evaluate("image => image.naturalWidth") > 300


@pytest.mark.parametrize("with_classes", [True, False])
def test_pretraining_on_unlabelled_recordings_stays_out_of_the_test_files(tmp_path, with_classes):
    record_devices(tmp_path)
    record_devices(tmp_path / "more", 8)  # six of each eight are copies of the classes' files
    pre = "models: {pre: {kind: convnext_v2_mae, widths: [4, 4, 4, 4], patch: 8, epochs: 1}}"
    options = ["--set", "classes.unlabeled={recordings: more, sample_rate: 250k, examples: 200}"]
    options += [] if with_classes else ["--set", "classes.quick=null", "--set", "classes.slow=null"]
    dataset = rf.open_dataset(run(tmp_path, DEVICES + pre, *options)["folder"])
    table = dataset.examples.assign(file=dataset.examples["source"].str.removeprefix("more/"))
    assert dataset.classes == ["quick", "slow"] * with_classes
    assert set(table.query("label == 'unlabelled'")["split"]) == {"train"}
    assert table.groupby("file")["split"].nunique().max() == 1
    assert table["file"].nunique() == 16
