import numpy as np
import pytest
import torch
import xarray as xr

import rffactory as rf
from support import RATE, SMALL, build, decibels, mean_power, peak_hz, share_in_boxes

HEAD = "name: r\nsample_rate: 250 kHz\nlength: 4096\nexamples_per_class: 12\nsnr_db: [-10, 0, 20]\n"
PAIR = """
classes:
  pair:
    components:
      - {simulate: tone, frequency: 60 kHz, duration: 4 ms}
      - {simulate: lfm, frequency: -50 kHz, bandwidth: 30 kHz, duration: 8 ms, gain_db: -6}
"""


def test_parts_rebuild_mixed_at_the_labelled_snr(small):
    dataset = rf.open_dataset(small)
    for row, example in dataset.examples.iterrows():
        signal, noise = dataset.parts(row)
        assert np.array_equal(signal + noise, dataset.mixed[row])
        if example["label"] == "nothing":
            assert not signal.any()
            assert mean_power(noise) == pytest.approx(1, abs=1e-4)
        else:
            on = mean_power(signal[signal != 0])
            assert decibels(on / mean_power(noise)) == pytest.approx(example["snr_db"], abs=0.01)
            assert on + mean_power(noise) == pytest.approx(1, abs=1e-4)


def test_no_two_examples_share_noise(small):
    dataset = rf.open_dataset(small)
    noises = np.array([dataset.parts(row)[1] for row in range(len(dataset))])
    noises /= np.linalg.norm(noises, axis=1, keepdims=True)
    assert np.abs(noises @ noises.conj().T - np.eye(len(noises))).max() < 5 / np.sqrt(noises.shape[1])


def test_every_class_has_the_same_snrs_in_each_split(small):
    table = rf.open_dataset(small).examples
    counts = table.value_counts(["split", "snr_db", "label"]).unstack()
    assert (counts.nunique(axis=1) == 1).all()
    assert table["split"].value_counts().to_dict() == {"train": 240, "val": 80, "test": 80}


def test_xarray_opens_the_stores_with_labels_and_axes(small):
    dataset = rf.open_dataset(small)
    for name, array, rows in (
        ("raw", "iq", dataset.raw),
        ("mixed", "iq", dataset.mixed),
        ("features/spec", "x", dataset.features["spec"]),
    ):
        stored = xr.open_zarr(small / f"{name}.zarr", consolidated=False)
        assert np.array_equal(stored[array], rows[:])
        assert list(stored["label"].values) == list(dataset.examples["label"])
        assert stored["time"].units == "s"
    row = dataset.examples.query("label == 'beacon' and snr_db == 20").index[0]
    found = stored["x"][row].mean("time").idxmax("frequency")
    assert found == pytest.approx(dataset.examples["frequency"][row], abs=RATE / 32)


def test_arrays_are_identical_at_any_worker_count_and_unstored(tmp_path):
    tones = "".join(f"  t{hz}: {{simulate: tone, frequency: {hz} kHz}}\n" for hz in (-60, 20))
    text = f"{HEAD}classes:\n{tones}  m: {{simulate: psk, symbol_rate: 9 kHz}}\nfeatures: {{spec: {{}}, iq: iq}}"
    size = ("--set", "length=40000", "--set", "examples_per_class=29")
    options = {"1": ("--workers", 1), "2": ("--workers", 2), "5": ("--workers", 5), "unkept": ("--set", "keep=false")}
    first, *others = (build(tmp_path / name, text, *size, *own, until="features") for name, own in options.items())
    assert len(list((tmp_path / "5/data/r/mixed.zarr/iq/c").iterdir())) > 3
    assert not list((tmp_path / "unkept").rglob("*.zarr"))
    for other in others:
        assert first.examples.equals(other.examples)
        assert other.boxes(40) == first.boxes(40)
        for one, two in (
            (first.raw, other.raw),
            (first.mixed, other.mixed),
            *zip(first.features.values(), other.features.values(), strict=True),
        ):
            assert np.array_equal(one[:], two[:])
    assert [round(peak_hz(iq) / 1000) for iq in others[1].mixed[:58]] == [-60] * 29 + [20] * 29


def test_a_new_class_leaves_the_others_and_a_new_seed_does_not(tmp_path, small):
    old = rf.open_dataset(small).mixed[:]
    more = build(tmp_path, SMALL.replace("classes:", "classes:\n  first: {simulate: tone}"))
    assert np.array_equal(more.mixed[100:], old)
    assert not (build(tmp_path, SMALL, "--set", "seed=4").mixed[:] == old).any()


@pytest.mark.parametrize("offset", ["{uniform: [-20 kHz, 20 kHz]}", "-70 kHz"])  # the second wraps the chirp round
def test_two_components_keep_their_boxes_through_a_frequency_offset(tmp_path, offset):
    dataset = build(tmp_path, f"{HEAD}{PAIR}channel: [{{kind: frequency_offset, offset: {offset}}}]")
    for row, example in dataset.examples.iterrows():
        tone = dataset.boxes(row)[0]
        assert (tone.low_hz + tone.high_hz) / 2 == pytest.approx(60e3 + example["frequency_offset.offset"])
        assert share_in_boxes(dataset.raw[row], dataset.boxes(row)) > 0.95
        signal, noise = dataset.parts(row)
        tone_snr = decibels(share_in_boxes(signal, [tone]) * mean_power(signal) * 4096 / 1000 / mean_power(noise))
        assert tone_snr == pytest.approx(example["snr_db"], abs=0.25)


def test_snr_of_the_sum_over_the_whole_record(tmp_path):
    dataset = build(tmp_path, f"{HEAD}{PAIR}snr_definition: {{over: record, per: sum}}")
    measured = [decibels(np.divide(*map(mean_power, dataset.parts(row)))) for row in range(len(dataset))]
    np.testing.assert_allclose(measured, dataset.examples["snr_db"], atol=0.01)


def test_snr_in_the_occupied_band(tmp_path):
    classes = "classes: {m: {simulate: psk, symbol_rate: 50 kHz, rolloff: 0.5}}\n"
    dataset = build(tmp_path, f"{HEAD}{classes}snr_definition: {{band: occupied}}")
    for row, snr_db in enumerate(dataset.examples["snr_db"]):
        signal, noise = dataset.parts(row)
        in_band = mean_power(noise) * share_in_boxes(noise, dataset.boxes(row))
        assert decibels(mean_power(signal) / in_band) == pytest.approx(snr_db, abs=0.5)


def test_a_real_recipe_is_real_and_keeps_its_snr(tmp_path):
    classes = (
        "classes: {a: {simulate: tone, frequency: {uniform: [20 kHz, 40 kHz]}}, b: {simulate: psk, symbol_rate: 9k}}"
    )
    dataset = build(tmp_path, f"{HEAD}real: true\n{classes}", until="report")
    assert dataset.mixed.dtype == dataset.raw[0].dtype == np.float32
    for row, example in dataset.examples.iterrows():
        assert decibels(np.divide(*map(mean_power, dataset.parts(row)))) == pytest.approx(example["snr_db"], abs=0.01)
        assert abs(peak_hz(dataset.raw[row])) == pytest.approx(example["frequency"], abs=6e3)
    fresh = [abs(peak_hz(dataset.torch("mixed", fresh_noise=True)[0][0].numpy())) for _ in range(20)]
    assert 19.9e3 < min(fresh) < 30e3 < max(fresh) < 40.1e3


def test_the_receiver_acts_after_the_noise(tmp_path):
    dataset = build(
        tmp_path, f"{HEAD}classes: {{a: {{background: true}}}}\nreceiver: {{kind: quantize, bits: 8, headroom_db: 14}}"
    )
    step = 0.5**0.5 * 10 ** (14 / 20) / 128
    assert mean_power(dataset.mixed[0] - sum(dataset.parts(0))) == pytest.approx(2 * step**2 / 12, rel=0.05)
    assert len(np.unique(dataset.mixed[0].real)) <= 256


def test_a_view_changes_only_what_it_overrides(small):
    dataset = rf.open_dataset(small)
    quiet, offset = dataset.view(snr_db=-7), dataset.view("offset")
    assert quiet.examples.drop(columns="snr_db").equals(dataset.examples.drop(columns="snr_db"))
    signal, noise = quiet.parts(150)
    assert decibels(mean_power(signal) / mean_power(noise)) == pytest.approx(-7, abs=0.01)
    assert np.array_equal(quiet.mixed[150], signal + noise)
    assert np.array_equal(offset.parts(250)[1], dataset.parts(250)[1])
    assert peak_hz(offset.raw[250]) - peak_hz(dataset.raw[250]) == pytest.approx(3e3, abs=RATE / 1024)


def test_torch_rows_are_the_stored_ones_or_fresh_in_every_worker_and_epoch(small):
    dataset = rf.open_dataset(small)
    x, label = dataset.torch("spec", split="test")[-1]
    assert np.array_equal(x, dataset.features["spec"][-1])
    assert dataset.classes[label] == "nothing"
    fresh = torch.utils.data.Subset(dataset.torch("spec", fresh_noise=True), [0] * 8)
    loader = torch.utils.data.DataLoader(fresh, batch_size=2, num_workers=2, multiprocessing_context="spawn")
    assert len(torch.cat([x for _ in range(2) for x, _ in loader]).unique(dim=0)) == 16


def test_a_fresh_carrier_stays_where_the_recipe_allows(tmp_path):
    classes = "classes: {a: {simulate: tone, frequency: 20 kHz}}\n"
    dataset = build(tmp_path, f"{HEAD}{classes}channel: {{kind: frequency_offset, offset: {{uniform: [-5k, 5k]}}}}")
    rows = dataset.torch("mixed", fresh_noise=True)
    torch.manual_seed(0)
    peaks = [peak_hz(rows[0][0].numpy()) for _ in range(60)]
    assert 14.9e3 < min(peaks) < 16.5e3
    assert 23.5e3 < max(peaks) < 25.1e3


def test_a_small_grid_is_even_and_not_tied_to_snr(tmp_path):
    classes = "classes: {a: {simulate: tone, frequency: {grid: [1, 2, 3]}, examples: 90}}"
    table = build(tmp_path, HEAD + classes, until="examples").examples
    assert table["frequency"].value_counts().tolist() == [30] * 3
    assert len(table.value_counts(["frequency", "snr_db"])) == 9
