import numpy as np

import rffactory as rf
from rffactory.training.labels import labelled_rows


def test_a_labelled_share_counts_validation_labels(small):
    dataset = rf.open_dataset(small)
    train, val = (labelled_rows(dataset, 0.2, split) for split in ("train", "val"))
    assert (np.bincount(dataset.targets[train]).tolist(), np.bincount(dataset.targets[val]).tolist()) == (
        [15] * 4,
        [5] * 4,
    )
    assert set(dataset.examples["split"][val]) == {"val"}
