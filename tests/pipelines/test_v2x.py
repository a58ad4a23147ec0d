import json
from pathlib import Path

import pandas as pd
import pytest

import rffactory as rf
from support import cli


def build(name, folder, *options):
    result = cli("run", name, "--data", folder, "--json", *options)
    assert result.exit_code == 0, result.stderr
    return Path(json.loads(result.stdout)["folder"])


def test_the_paper_has_its_signals_levels_and_split(tmp_path):
    table = rf.open_dataset(build("v2x_paper", tmp_path, "--until", "examples")).examples
    assert table["split"].value_counts().to_dict() == {"train": 3000, "test": 1500}
    assert set(table.value_counts(["label", "snr_db"])) == {100}
    assert len(table.query("label == 'nr_v2x'").value_counts(["bandwidth", "spacing"])) == 5


def test_every_model_of_the_paper_builds_and_its_report_explains_itself(tmp_path):
    folder = build("v2x_paper", tmp_path, "--scale", 0.02, "--set", "snr_db=[0, 10]", "--set", "embeddings.cyclic=null")
    models = json.loads((folder / "report/metrics.json").read_text())["models"]
    assert models["best"]["balanced_accuracy"] == 1
    assert models["forest_per_snr"]["examples"] == models["forest"]["examples"]
    fit = pd.read_parquet(folder / "models/forest_per_snr/snr_10/predictions.parquet")
    assert set(rf.open_dataset(folder).examples["snr_db"][fit["row"]]) == {10}
    assert "Why the scores differ from the printed ones" in (folder / "report/index.html").read_text()


@pytest.fixture(scope="module")
def v2x(tmp_path_factory):
    settings = ["examples_per_class=80", "models.best.epochs=8", "models.best.test_views=[]", "snr_db=[0, 10]"]
    settings += ["embeddings={best: {neighbours: [5, 9]}, cyclic: {method: t-SNE}}"]
    return build("v2x", tmp_path_factory.mktemp("v2x"), *(f"--set={one}" for one in settings))


def test_a_model_trained_on_simulation_names_real_captures(v2x, recordings):
    model = rf.load_model(v2x / "models/best")
    modem = rf.open_recording(next(recordings.glob("lte_v2x/*qc9150*")), 15.36e6, "cf32")
    wifi = rf.open_recording(next(recordings.glob("wifi/conducted/dot11a_36*")), 10e6, "ci16")
    assert [model.predict(capture).label for capture in (modem, wifi)] == ["lte_v2x", "its_g5"]


def test_the_explorer_shows_a_points_spectrogram_and_changes_layout_and_colour(v2x, page):
    errors = []
    page.on("pageerror", errors.append)
    page.goto((v2x / "report/index.html").as_uri())
    points = page.locator("#points path")
    assert (points.count(), page.locator("#layout option").count()) == (48, 3)
    before = points.last.get_attribute("transform"), points.last.get_attribute("fill")
    page.select_option("#layout", index=2)
    page.select_option("#colour", "SNR")
    assert before[0] != points.last.get_attribute("transform")
    assert before[1] != points.last.get_attribute("fill")
    points.last.hover()
    assert page.inner_text("#caption").startswith("nr_v2x, ")
    assert "-4352px -256px" in page.get_attribute("#spectrogram", "style")
    page.locator("#key span").last.hover()
    assert [own.get_attribute("opacity") for own in (points.first, points.last)] == ["0.08", "1"]
    assert not errors
