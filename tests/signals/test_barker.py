import numpy as np
import pytest

import rffactory as rf
from support import RATE


@pytest.mark.parametrize("chips", [2, 3, 4, 5, 7, 11, 13])
def test_a_barker_pulse_has_side_lobes_of_one_chip(chips):
    code = rf.simulate("barker", sample_rate=RATE, length=200, duration=chips * 10 / RATE, chips=chips, start=0)[
        : chips * 10 : 10
    ]
    lobes = np.abs(np.correlate(code, code, "full"))
    assert (lobes[chips - 1], np.delete(lobes, chips - 1).max()) == pytest.approx((chips, 1), abs=1e-4)
