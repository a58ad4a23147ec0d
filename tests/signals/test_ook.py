import numpy as np
import pytest

import rffactory as rf
from support import RATE


def test_ook_keys_whole_bits_about_half_the_time():
    bits = np.abs(rf.simulate("ook", sample_rate=RATE, length=100_000, symbol_rate=2500)).round(4).reshape(-1, 100)
    assert set(bits.ravel()) == {0, 1}
    assert not np.ptp(bits, axis=1).any()
    assert bits.mean() == pytest.approx(0.5, abs=4 * 0.5 / np.sqrt(1000))
