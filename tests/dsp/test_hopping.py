import numpy as np
import pytest

from rffactory.dsp.hopping import hop_cycle


@pytest.mark.parametrize(("order", "channels", "length"), [("shuffled", 45, 45), ("step", 36, 36), ("powers", 23, 22)])
def test_a_cycle_visits_no_channel_twice(order, channels, length):
    cycle = hop_cycle(order, channels, None, np.random.default_rng(1))
    assert len(cycle) == len(set(cycle)) == length
    if order == "powers":  # 5 is the least root of 23
        assert np.array_equal(np.diff(cycle)[1:] % 23, 5 * np.diff(cycle)[:-1] % 23)
