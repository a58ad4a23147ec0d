import numpy as np
import pytest

import rffactory as rf
from rffactory.detect.novelty import limit_for
from rffactory.training.familiarity import MARGIN, upper_limit


def test_the_limit_falls_with_the_number_of_windows(small):
    limits = rf.load_model(small / "models/cnn").card.unknown_beyond
    assert limits == sorted(limits, reverse=True)
    assert limit_for(limits, 1e6) <= limit_for(limits, 3) < limit_for(limits, 1) < limit_for([], 1)
    draws = np.random.default_rng(0).exponential(size=100_000)
    assert upper_limit(draws) == pytest.approx(MARGIN * np.log(100), rel=0.02)
