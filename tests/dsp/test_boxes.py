import numpy as np

from rffactory.dsp.boxes import ranked


def test_a_large_box_outranks_a_small_one_of_nearly_its_score_but_not_a_strong_one():
    small, large, strong = [0, 4, 0, 4, 5], [0, 64, 0, 64, 4.5], [0, 4, 0, 4, 20]
    assert ranked(np.array([small, large, strong])).tolist() == [strong, large, small]
