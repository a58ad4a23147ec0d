import numpy as np
import pytest
import xarray as xr

import rffactory as rf
from support import RATE, THREE_SNRS, build, peak_hz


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
    text = f"{THREE_SNRS}classes:\n{tones}  m: {{simulate: psk, symbol_rate: 9 kHz}}\nfeatures: {{spec: {{}}, iq: iq}}"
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
