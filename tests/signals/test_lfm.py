import numpy as np
import pytest
from scipy import signal

import rffactory as rf
from support import RATE


@pytest.mark.parametrize(("direction", "sign"), [("up", 1), ("down", -1)])
def test_a_chirp_matches_scipy(direction, sign):
    settings = {"bandwidth": 60e3, "duration": 0.004, "start": 0.001, "frequency": 10e3, "direction": direction}
    iq = rf.simulate("lfm", sample_rate=RATE, length=2000, **settings)
    theory = signal.chirp(np.arange(1000) / RATE, 10e3 - sign * 30e3, 0.004, 10e3 + sign * 30e3, complex=True)
    np.testing.assert_allclose(iq[250:1250] / iq[250], theory, atol=1e-4)
    assert np.count_nonzero(iq) == 1000
