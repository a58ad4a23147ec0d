import numpy as np
import pytest

import rffactory as rf
from support import carrier, computed, noise


@pytest.mark.parametrize("offset", [0, 7.5e3, -41e3])
def test_cyclic_features_part_lte_from_nr_at_any_offset_and_beside_a_spur(offset):
    shared = {"sample_rate": 15.36e6, "length": 16384, "frequency": offset}
    sent = [rf.simulate("lte_v2x", **shared), rf.simulate("nr_v2x", spacing=15e3, **shared), np.zeros(16384)]
    x, axes = computed("cyclic", np.array(sent) + noise(16384) + 2 + carrier(16384, 1.234e6, 15.36e6), 15.36e6)
    lte, nr, empty = (dict(zip(axes["statistic"], np.expm1(own[0]), strict=True)) for own in x)
    assert min(lte["prefix z"], nr["prefix z"], lte["chirp 2 z"], nr["copy z"]) > 7
    assert max(lte["copy z"], nr["chirp z"], empty["prefix z"], empty["steady z"], empty["copy z"]) < 5
