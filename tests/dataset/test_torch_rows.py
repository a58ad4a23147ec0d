import numpy as np
import torch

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
