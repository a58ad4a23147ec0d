import numpy as np

import rffactory as rf
from rffactory.dataset.batch import batch_features, fresh_parts
from rffactory.dataset.dataset import Dataset
from support import peak_hz


def test_displaced_rows_move_whole_and_stay_in_band(small):
    dataset = rf.open_dataset(small)
    pulse, tone = (fresh_parts(dataset, [row] * 40, range(40), displace=1).signal.numpy() for row in (0, 200))
    starts = (pulse != 0).argmax(axis=1)
    assert set(np.count_nonzero(pulse, axis=1)) == {500}
    assert 50 < np.ptp(starts) <= 204
    assert 30e3 < np.ptp([peak_hz(row) for row in tone]) < 50.5e3


def test_rows_rendered_together_equal_the_stored_ones(small):
    dataset = rf.open_dataset(small)
    unstored = Dataset(dataset.layout, dataset.design.conditions)
    np.testing.assert_allclose(
        batch_features(unstored, "spec", [3, 150, 399]), dataset.features["spec"][[3, 150, 399]], atol=1e-3
    )
