import json

import numpy as np
import pandas as pd
import preparation
import pytest
import torch

import rffactory as rf
from rffactory.core.registry import MODELS
from rffactory.recipe.load import load_recipe
from rffactory.training.card import task_of
from rffactory.training.folds import folds_of
from support import CHECKOUT, DEVICES, SMALL, build, carrier, cli, noise, pulses, run, write

PAPER = load_recipe("drone_paper")


def test_the_paper_has_its_counts_and_every_link_loads():
    counts = {label: spec.count for label, spec in PAPER.design.classes.items()}
    assert (sum(counts.values()), counts["Noise"], PAPER.design.labels.index("Noise")) == (17_744, 8872, 4)
    assert len(load_recipe("drone_links").design.labels) == 12


@pytest.mark.parametrize(
    ("name", "count"), [("vgg11", 9_358_535), ("vgg13", 9_543_431), ("vgg16", 14_855_687), ("vgg19", 20_167_943)]
)
def test_each_vgg_has_the_papers_parameters_and_trains_them_all(name, count):
    spec = PAPER.models[name]
    task = task_of(spec, PAPER.design, PAPER.features["spec"].transform)
    assert task.image_shape == (2, 1024, 1024)
    network = MODELS[spec.kind].build(
        spec.params, task.model_copy(update={"axes": task.axes | {"frequency": 32, "time": 32}})
    )
    network(torch.randn(2, 2, 32, 32)).square().sum().backward()
    assert sum(weight.numel() for weight in network.parameters() if weight.grad is not None) == count


def test_the_spectrogram_has_the_papers_values():
    iq = np.array([carrier(2**20, 5, 1024), noise(2**20)], np.complex64)
    tone, white = PAPER.features["spec"].transform(torch.from_numpy(iq)).square().sum(1)
    np.testing.assert_allclose(tone[5], 0.25, rtol=1e-4)
    assert float(white.mean()) == pytest.approx(3.66e-4, rel=0.01)


def test_a_recording_is_prepared_as_plain_scipy_would(tmp_path):
    size, sent = 4 * 4096, pulses(24 * 4096, width=3000, period=8 * 4096, count=3, start=5000, frequency=2e6, rate=56e6)
    (recorded := (sent + noise(len(sent), level=1e-3)).astype(np.complex64)).tofile(tmp_path / "a.cf32")
    text = """
sample_rate: 14 MHz
length: 4096
center_frequency: 2440 MHz
decimator: chebyshev
examples_per_class: 15
snr_db: -6
classes: {a: {recordings: a.cf32, sample_rate: 56 MHz, center_frequency: 2440 MHz, vectors: true}}
features: {spec: {kind: complex_spectrogram, normalise: false}}
"""
    dataset = build(tmp_path, text, until="features")
    assert set(dataset.examples["start_sample"]) == {0, 8192, 16384}
    for row, start in dataset.examples["start_sample"].items():
        expected = preparation.plain(recorded[4 * start :][:size], dataset.parts(row)[1], frame=64)
        np.testing.assert_allclose(dataset.features["spec"][row], expected, atol=1e-4)


def test_folds_test_each_row_once_and_are_reported_with_detection(tmp_path):
    text = (
        SMALL.replace("epochs: 25, width: 8", "epochs: 3, width: 4, folds: 3, test_views: []") + "embeddings: {cnn: {}}"
    )
    scores = run(tmp_path, text, "--set", "examples_per_class=30")["models"]["cnn"]
    tables = [pd.read_parquet(tmp_path / f"data/small/models/cnn/fold_{n}/predictions.parquet") for n in (1, 2, 3)]
    tested = [table.query("split == 'test'") for table in tables]
    assert sorted(pd.concat(tested)["row"]) == list(range(120))
    assert all(set(own["label"].value_counts()) == {10} for own in tested)
    each = [(own["label"] == own["predicted"]).mean() for own in tested]
    assert scores["folds"]["accuracy"] == pytest.approx({"mean": np.mean(each), "deviation": np.std(each, ddof=1)})
    matrix = np.array(scores["confusion"])
    assert scores["detection"]["balanced_accuracy"] == pytest.approx(
        (matrix[:3, :3].sum() / 90 + matrix[3, 3] / 30) / 2
    )
    assert "Over 3 folds" in (tmp_path / "data/small/report/index.html").read_text()


def test_folds_keep_a_recording_whole(devices, tmp_path):
    dataset = rf.open_dataset(devices)
    for parts in folds_of(dataset, 3):
        groups = [set(dataset.examples["group"][rows]) for rows in parts]
        assert sum(map(len, groups)) == len(set.union(*groups)) == 12
    with pytest.raises(rf.InputError, match="has 6 recordings or groups to divide, and needs 7"):
        folds_of(dataset, 7)
    with pytest.raises(rf.InputError, match="cannot go with `folds`"):
        load_recipe(write(tmp_path, DEVICES + "models: {best: {folds: 3, labelled: 0.1}}"))


def test_multiscale_measures_a_burst_that_no_cell_shows():
    burst = np.pad(
        rf.simulate("ofdm", sample_rate=14e6, length=60 * 512, subcarriers=80, spacing=15e3), (300 * 512, 1688 * 512)
    )
    loud = np.pad(noise(200 * 512, 1, level=20), (900 * 512, 948 * 512))
    iq = (burst * 10 ** (-14 / 20) + loud + 0.5 + noise(2**20)).astype(np.complex64)
    first, second = load_recipe("drone").features["bursts"].transform(torch.from_numpy(iq)[None])[0, :2].exp()
    assert first[1].item() == pytest.approx(0.04 * 14 / 1.2, rel=0.25)  # it reads 0.38 to 0.47, by the seed
    assert first[2:4].tolist() == pytest.approx([60, 44], rel=0.05)
    assert first[0] > 2.5 * second[0]


def test_the_drone_recipe_learns(tmp_path):
    settings = ["length=131072", "examples_per_class=30", "snr_db=10", "features.bursts.n_fft=256", "embeddings={}"]
    settings.append("models.best.background_s=0.5")
    result = cli("run", "drone", "--data", tmp_path, "--json", *(f"--set={one}" for one in settings))
    assert json.loads(result.stdout)["models"]["best"]["balanced_accuracy"] > 0.7


def test_the_paper_runs_on_a_folder_of_its_published_files(tmp_path):
    (folder := tmp_path / "noisy_drone_rf_signal_classification_v2").mkdir()
    for row in range(20):
        iq = torch.from_numpy(noise(1024, row).view(np.float32).reshape(-1, 2).T.copy())
        torch.save(
            {"x_iq": iq, "y": torch.tensor(row % 2 * 4), "snr": torch.tensor(0)},
            folder / f"IQdata_sample{row}_target{row % 2 * 4}_snr0.pt",
        )
    documented = (CHECKOUT / "docs/drone.md").read_text().split("```yaml")[1].split("```")[0]
    small = ["length=1024", "models.vgg11.width=2", "models.vgg11.epochs=1", "embeddings={}"]
    outcome = run(tmp_path, documented, "--only", "vgg11", *(f"--set={one}" for one in small))
    assert (outcome["models"]["vgg11"]["examples"], len(outcome["models"]["vgg11"]["fits"])) == (20, 5)
