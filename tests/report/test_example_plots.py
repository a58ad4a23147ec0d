import numpy as np
import pytest
from matplotlib.figure import Figure

import rffactory as rf
from rffactory.report.example_plots import STRONG, WEAK, draw_feature, one_per_class, raw


@pytest.mark.parametrize(("quantile", "snr_db"), [(STRONG, 20), (WEAK, 0)])
def test_each_class_is_shown_at_one_snr(small, quantile, snr_db):
    dataset = rf.open_dataset(small)
    shown = dataset.examples.iloc[one_per_class(dataset, quantile)]
    assert (list(shown["label"]), set(shown["snr_db"])) == (dataset.classes, {snr_db})


def test_stored_rows_and_their_boxes_are_drawn_as_rendered_ones(small, tmp_path):
    dataset = rf.open_dataset(small)
    assert raw(dataset, dataset.layout.stages["raw"]) == raw(dataset, tmp_path)


@pytest.mark.parametrize(
    ("name", "label"), [("frequency", "Frequency (kHz)"), ("time", "Time (ks)"), ("moment_order", "Moment order")]
)
def test_a_feature_along_one_axis_has_a_unit_only_if_it_is_known(name, label):
    draw_feature(panel := Figure().subplots(), np.ones((2, 3, 50)), {name: np.linspace(0, 5e3, 50)})
    assert (panel.get_xlabel(), len(panel.lines)) == (label, 6)
