import numpy as np
import pytest
import torch
from torch.utils.data import ConcatDataset, DataLoader, Subset

import rffactory as rf
from support import THREE_SNRS, build, peak_hz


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
    dataset = build(
        tmp_path, f"{THREE_SNRS}{classes}channel: {{kind: frequency_offset, offset: {{uniform: [-5k, 5k]}}}}"
    )
    rows = dataset.torch("mixed", fresh_noise=True)
    torch.manual_seed(0)
    peaks = [peak_hz(rows[0][0].numpy()) for _ in range(60)]
    assert 14.9e3 < min(peaks) < 16.5e3
    assert 23.5e3 < max(peaks) < 25.1e3


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_give_the_stored_rows_and_fresh_noise_that_never_repeats(devices, method):
    dataset = rf.open_dataset(devices)
    [name] = dataset.features
    stored, fresh = (dataset.torch(name, fresh_noise=fresh) for fresh in (False, True))
    fresh[0]  # so that the workers inherit, or are sent, a dataset with its recordings open
    # Batches go to the workers in turn, so each gets stored rows, and then one and the same row afresh.
    rows = ConcatDataset([Subset(stored, range(4)), Subset(fresh, [0] * 4)])
    loader = DataLoader(rows, 2, num_workers=2, multiprocessing_context=method, persistent_workers=method == "spawn")
    epochs = [torch.cat([x for x, _ in loader]) for _ in range(2)]
    assert all(torch.equal(x[:4], torch.from_numpy(dataset.features[name][stored.rows[:4]])) for x in epochs)
    assert len(torch.cat([x[4:] for x in epochs]).unique(dim=0)) == 8


def test_fresh_noise_in_workers_follows_the_seed(small):
    rows = Subset(rf.open_dataset(small).torch("mixed", fresh_noise=True), range(4))
    loader, epochs = DataLoader(rows, 2, num_workers=2, multiprocessing_context="fork"), []
    for seed in (0, 0, 1):
        torch.manual_seed(seed)
        epochs.append(torch.cat([x for x, _ in loader]))
    assert [torch.equal(epochs[0], other) for other in epochs[1:]] == [True, False]
