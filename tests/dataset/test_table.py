import numpy as np
import pytest

import rffactory as rf
from support import RATE, SMALL, THREE_SNRS, build, decibels, mean_power, peak_hz


def test_every_class_has_the_same_snrs_in_each_split(small):
    table = rf.open_dataset(small).examples
    counts = table.value_counts(["split", "snr_db", "label"]).unstack()
    assert (counts.nunique(axis=1) == 1).all()
    assert table["split"].value_counts().to_dict() == {"train": 240, "val": 80, "test": 80}


def test_a_new_class_leaves_the_others_and_a_new_seed_does_not(tmp_path, small):
    old = rf.open_dataset(small).mixed[:]
    more = build(tmp_path, SMALL.replace("classes:", "classes:\n  first: {simulate: tone}"))
    assert np.array_equal(more.mixed[100:], old)
    assert not (build(tmp_path, SMALL, "--set", "seed=4").mixed[:] == old).any()


def test_a_view_changes_only_what_it_overrides(small):
    dataset = rf.open_dataset(small)
    quiet, offset = dataset.view(snr_db=-7), dataset.view("offset")
    assert quiet.examples.drop(columns="snr_db").equals(dataset.examples.drop(columns="snr_db"))
    signal, noise = quiet.parts(150)
    assert decibels(mean_power(signal) / mean_power(noise)) == pytest.approx(-7, abs=0.01)
    assert np.array_equal(quiet.mixed[150], signal + noise)
    assert np.array_equal(offset.parts(250)[1], dataset.parts(250)[1])
    assert peak_hz(offset.raw[250]) - peak_hz(dataset.raw[250]) == pytest.approx(3e3, abs=RATE / 1024)


def test_a_small_grid_is_even_and_not_tied_to_snr(tmp_path):
    classes = "classes: {a: {simulate: tone, frequency: {grid: [1, 2, 3]}, examples: 90}}"
    table = build(tmp_path, THREE_SNRS + classes, until="examples").examples
    assert table["frequency"].value_counts().tolist() == [30] * 3
    assert len(table.value_counts(["frequency", "snr_db"])) == 9
