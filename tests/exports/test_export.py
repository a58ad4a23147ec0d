import json
import shutil
import tracemalloc

import h5py
import numpy as np
import pytest
import sigmf

import rffactory as rf
from rffactory.exports import selection
from rffactory.recipe.load import load_recipe
from support import DEVICES, build, cli, record_devices, write

ODD_NAMES = """
sample_rate: 48 kHz
length: 64
real: true
classes:
  "=cmd()": {simulate: tone, frequency: 5 kHz, examples: 7}
  "../x": {simulate: tone, frequency: 9 kHz}
  "<b>": {background: true}
  noise: {simulate: white}
  Türklingel 门铃: {simulate: tone, frequency: 1 kHz}
  unlabelled: {simulate: tone, frequency: 2 kHz}
examples_per_class: 10
split: {train: 0.7, test: 0.3}
snr_db: {uniform: [0, 20]}
snr_definition: {over: record}
keep: false
"""


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    build(folder, ODD_NAMES)
    return folder / "data/recipe"


def exported(source, output, *options):
    result = cli("export", source, output, "--json", *options)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def refusal(*arguments):
    result = cli(*arguments)
    assert result.exit_code == 2
    return result.stderr


def assert_same(back, dataset):
    assert back.mixed[:].tobytes() == dataset.mixed[:].tobytes()
    columns = ["label", "split", "snr_db"]
    assert back.examples[columns].to_numpy().tolist() == dataset.examples[columns].to_numpy().tolist()
    assert (back.classes, back.design.background) == (dataset.classes, dataset.design.background)
    assert (back.design.window, back.design.snr_definition) == (dataset.design.window, dataset.design.snr_definition)


def test_hdf5_opens_with_h5py_alone(small, tmp_path):
    dataset = rf.open_dataset(small)
    assert exported(small, tmp_path / "a.h5")["rows"] == 400
    with h5py.File(tmp_path / "a.h5") as file:
        assert [file[name].shape for name in "XYZ"] == [(400, 1024, 2), (400, 4), (400, 1)]
        assert np.array_equal(file["X"][:] @ [1, 1j], dataset.mixed[:])
        assert list(file["classes"].asstr()[:][file["Y"][:].argmax(1)]) == list(dataset.examples["label"])
        assert list(file["Z"][:, 0]) == list(dataset.snrs)
        assert all(list(file[name].asstr()) == list(dataset.examples[name]) for name in ("split", "group"))
        card = json.loads(file["card"][()])
    assert (card["recipe"], card["splits"]["test"]["modem"]) == (dataset.layout.recipe, 20)
    assert card["sources"]["classes"]["sweep"] == [{"simulate": "lfm"}]
    assert "classes_in_every_split" in [check["name"] for check in card["audit"]]
    assert "while it is on" in card["snr"]
    assert card["versions"]["numpy"] == np.__version__


@pytest.mark.parametrize("name", ["a.sigmf", "a.sigmf-meta"])
def test_sigmf_passes_its_validator_and_marks_rows_and_bursts(small, tmp_path, name):
    dataset = rf.open_dataset(small)
    rows = dataset.rows_of("test")
    exported(small, tmp_path / name, "--split", "test")
    file = sigmf.fromfile(str(tmp_path / name))  # which checks the hash
    file.validate()
    assert np.array_equal(file.read_samples().reshape(80, -1), dataset.mixed[rows])
    notes = file.get_annotations()
    assert [
        (note["core:label"], note["rffactory:snr_db"], note["rffactory:split"])
        for note in notes
        if "rffactory:split" in note
    ] == list(dataset.examples.iloc[rows][["label", "snr_db", "split"]].itertuples(index=False))
    keys = ("sample_start", "sample_count", "freq_lower_edge", "freq_upper_edge")
    boxes = [[note[f"core:{key}"] for key in keys] for note in notes if "core:freq_lower_edge" in note]
    expected = [
        (1024 * place + start * 250e3, (end - start) * 250e3, low, high)
        for place, row in enumerate(rows)
        for start, end, low, high in dataset.boxes(row)
    ]
    assert len(boxes) == 60
    np.testing.assert_allclose(boxes, expected, atol=1)


@pytest.mark.parametrize("name", ["é <b>.h5", "é <b>.sigmf-data"])
def test_odd_names_real_samples_and_unlabelled_rows_import_back_unchanged(odd, tmp_path, monkeypatch, name):
    monkeypatch.setattr("rffactory.recipe.exported.MOST_LEVELS", 5)  # so that these few SNRs count as continuous
    files = exported(odd, tmp_path / "out" / name)["files"]
    assert sorted(map(str, tmp_path.rglob("*.*"))) == files
    assert_same(build(tmp_path, f"labels: out/{name}"), rf.open_dataset(odd))


@pytest.mark.parametrize("name", ["a.h5", "a.sigmf-meta"])
def test_init_imports_an_export_with_its_splits_and_groups(devices, tmp_path, name):
    dataset = rf.open_dataset(devices)
    rf.export(devices, tmp_path / name)
    assert cli("init", tmp_path / name, "-o", tmp_path / "back.yaml").exit_code == 0
    back = build(tmp_path, (tmp_path / "back.yaml").read_text())
    assert_same(back, dataset)
    groups = [back.example(row).components[0].parameters["group"] for row in range(len(back))]
    assert groups == list(dataset.examples["group"])


def test_a_row_keeps_its_split_in_a_part_of_an_export_and_in_a_folder_of_them(small, tmp_path):
    dataset = rf.open_dataset(small)
    for split, name in (("train", "a.h5"), ("val", "b.sigmf"), ("test", "c.h5")):
        rf.export(small, tmp_path / "out" / name, split=split)
    assert load_recipe(write(tmp_path, "labels: out/c.h5")).design.split == {"test": 1}
    fewer = build(tmp_path, "labels: out\nexamples_per_class: 10")
    splits = {iq.tobytes(): split for iq, split in zip(dataset.mixed, dataset.examples["split"], strict=True)}
    assert [splits[iq.tobytes()] for iq in fewer.mixed] == list(fewer.examples["split"])
    assert fewer.examples["split"].value_counts().to_dict() == {"train": 24, "val": 8, "test": 8}
    assert "keeps its own splits" in refusal("plan", write(tmp_path, "labels: out\nsplit: {train: 1}"))


def test_a_feature_has_its_axes_and_raw_rows_are_clean(small, tmp_path):
    dataset = rf.open_dataset(small)
    for array in ("spec", "raw"):
        exported(small, tmp_path / array, "--array", array, "--format", "hdf5")
    with h5py.File(tmp_path / "spec.h5") as spec, h5py.File(tmp_path / "raw.h5") as raw:
        assert np.array_equal(spec["X"], dataset.features["spec"][:])
        assert np.array_equal(spec["axes/frequency"], dataset.feature("spec").axes["frequency"])
        assert np.array_equal(raw["X"][:] @ [1, 1j], dataset.raw[:])
        assert set(raw["Z"][:, 0]) == {200}
    assert "not samples" in refusal("init", tmp_path / "spec.h5", "-o", tmp_path / "back.yaml")


def test_the_names_inside_fit_the_envelopes(tmp_path):
    classes = """
      OOK: {simulate: ook, symbol_rate: 10 kHz}
      BPSK: {simulate: psk, order: 2, symbol_rate: 25 kHz}
      FM: {simulate: lfm, bandwidth: 50 kHz}
    """
    build(tmp_path, f"sample_rate: 250k\nlength: 2048\nexamples_per_class: 5\nsnr_db: 60\nclasses:{classes}")
    rf.export(tmp_path / "data/recipe", tmp_path / "a.h5")
    with h5py.File(tmp_path / "a.h5") as file:
        names, envelopes = file["classes"].asstr()[:][file["Y"][:].argmax(1)], np.linalg.norm(file["X"], axis=2)
    dark = (envelopes < 0.1).mean(1)
    seen = np.where(envelopes.std(1) < 0.01, "FM", np.where(dark > 0.25, "OOK", "BPSK"))
    assert list(seen) == list(names) == ["OOK"] * 5 + ["BPSK"] * 5 + ["FM"] * 5


def test_no_folder_of_this_machine_is_in_an_export(tmp_path):
    record_devices(tmp_path / "Private", 3)
    build(tmp_path, DEVICES.replace("recordings: ", f"recordings: {tmp_path}/Private/"))
    for name in ("a.h5", "a.sigmf"):
        rf.export(tmp_path / "data/devices", tmp_path / name)
        content = (tmp_path / name).read_bytes()
        assert b"Private" not in content
        assert tmp_path.name.encode() not in content
        assert b'"file": "slow/2.cf32"' in content
    with h5py.File(tmp_path / "a.h5") as file:
        assert len(set(file["group"])) == 6


@pytest.mark.parametrize("name", ["a.h5", "a.sigmf"])
def test_memory_stays_far_under_the_size_of_the_rows(small, tmp_path, monkeypatch, name):
    monkeypatch.setattr(selection, "BLOCK_BYTES", 2**16)
    rf.export(small, tmp_path / "warm" / name, split="val")
    tracemalloc.start()
    try:
        size, peak = rf.export(small, tmp_path / name)["bytes"], tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < size / 3


@pytest.mark.parametrize("name", ["a.h5", "a.sigmf", "a.sigmf-meta"])
def test_an_interrupted_export_leaves_nothing(small, tmp_path, monkeypatch, name):
    whole = selection.Selection.blocks

    def interrupted(self):
        yield next(whole(self))
        assert not list(tmp_path.glob("a.*"))
        raise KeyboardInterrupt

    monkeypatch.setattr(selection.Selection, "blocks", interrupted)
    with pytest.raises(KeyboardInterrupt):
        rf.export(small, tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("source", "arguments", "words"),
    [
        (".", ["old.sigmf-meta"], "old.sigmf-data is there already"),
        (".", ["a.zip"], "does not say the format"),
        (".", ["a.h5", "--format", "sigmf"], "its name says hdf5"),
        (".", ["a", "--format", "hdf"], "Did you mean 'hdf5'"),
        (".", ["."], "is a folder"),
        (".", ["a.h5", "--split", "tset"], "Did you mean 'test'"),
        (".", ["a.h5", "--array", "spek"], "Did you mean 'spec'"),
        (".", ["a.sigmf", "--array", "spec"], "Export it as HDF5"),
        (".", ["a.onnx"], "models/cnn"),
        ("models/cnn", ["a.h5"], "is a model"),
        ("models/cnn", ["a.onnx", "--split", "test"], "Leave them out"),
        ("absent", ["a.h5"], "no finished build"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(small, tmp_path, monkeypatch, source, arguments, words):
    monkeypatch.chdir(tmp_path)
    old = write(tmp_path, "mine", "old.sigmf-data")
    assert words in refusal("export", small / source, *arguments)
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "mine")


def test_an_export_that_cannot_fit_is_refused(small, tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "its disk has 1 MB" in refusal("export", small, tmp_path / "a.h5")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"rffactory:split": "val"', '"rffactory:split": "dev"', "no split called 'dev'"),
        ('"rffactory:split": "val", ', "", "not rows that cover"),
        ('"core:label": "modem"', '"core:label": "other"', "no class called 'other'"),
        ('"format": 1', '"format": 2', "newer RF Factory"),
    ],
)
def test_a_damaged_export_is_refused(small, tmp_path, old, new, words):
    rf.export(small, meta := tmp_path / "a.sigmf-meta", split="val")
    meta.write_text(meta.read_text().replace(old, new, 1))
    assert words in refusal("plan", write(tmp_path, "labels: a.sigmf-meta"))
