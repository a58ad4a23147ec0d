import numpy as np

import rffactory as rf
from support import carrier


def test_a_tone_is_its_closed_form():
    tone = rf.simulate("tone", sample_rate="250 kHz", length=1000, frequency="-20 kHz", phase=1)
    np.testing.assert_allclose(tone, carrier(1000, -20e3) * np.exp(1j), atol=1e-5)
