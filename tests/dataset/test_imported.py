import h5py
import numpy as np
import pytest
import torch

import rffactory as rf
from support import (
    carrier,
    noise,
    refusal,
    run,
)


def radioml(folder):
    labels, snrs = np.repeat(np.arange(3), 60), np.tile(np.repeat([-10, 0, 10], 20), 3)
    iq = noise(180 * 256).reshape(180, -1) + carrier(256, 1, 16) ** labels[:, None] * 10 ** (snrs[:, None] / 20)
    with h5py.File(folder / "set.hdf5", "w") as file:
        file["X"], file["Y"], file["Z"] = np.dstack([iq.real, iq.imag]).astype("f4"), np.eye(24)[labels], snrs[:, None]
    return "labels: {recordings: set.hdf5, sample_rate: 1M}\nsample_rate: 1M\n", iq, snrs


def drone_v2(folder):
    labels, snrs = np.repeat([0, 3, 4], 15), np.tile([-10, 0, 10], 15)
    iq = noise(45 * 256).reshape(45, -1) + carrier(256, 1, 16) ** labels[:, None]
    for row, (one, label, snr) in enumerate(zip(iq, labels, snrs, strict=True)):
        content = {
            "x_iq": torch.tensor(np.array([one.real, one.imag], "f4")),
            "y": torch.tensor(label),
            "snr": torch.tensor(snr),
        }
        torch.save(content, folder / f"IQdata_sample{row}_target{label}_snr{snr}.pt")
    return "labels: .\nsample_rate: 14M\n", iq, snrs


def drone_v1(folder):
    labels, snrs = np.repeat([0, 3, 4], 15), np.tile([-10, 0, 10], 15)
    iq = noise(45 * 256).reshape(45, -1) + carrier(256, 1, 16) ** labels[:, None]
    content = {"x_iq": np.stack([iq.real, iq.imag], 1).astype("f4"), "y": labels, "snr": snrs.astype("i4")}
    torch.save({name: torch.tensor(values) for name, values in content.items()}, folder / "dataset.pt")
    return "labels: dataset.pt\nsample_rate: 14M\n", iq, snrs


@pytest.mark.parametrize("layout", [radioml, drone_v1, drone_v2])
def test_a_mixed_set_is_imported_as_it_is_and_goes_on_to_a_report(tmp_path, layout):
    text, iq, snrs = layout(tmp_path)
    outcome = run(
        tmp_path, text + "models: {best: {epochs: 1, width: 8}, each: {kind: knn, neighbours: 1, per_snr: own_rows}}"
    )
    dataset = rf.open_dataset(outcome["folder"])
    places = [np.flatnonzero((iq.astype(np.complex64) == row).all(axis=1)).item() for row in dataset.mixed]
    assert sorted(places) == list(range(len(iq)))
    assert np.array_equal(dataset.examples["snr_db"], snrs[places])
    assert dataset.examples.query("split == 'test'").value_counts(["label", "snr_db"]).nunique() == 1
    assert outcome["models"]["each"]["by_snr"]["10"] == 1
    assert dataset.design.background == ([] if layout is radioml else ["Noise"])
    assert "has its noise already" in refusal(tmp_path, text + "views: {faint: {snr_db: -5}}")
