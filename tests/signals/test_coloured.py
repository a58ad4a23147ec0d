import numpy as np
import pytest
from scipy import signal

import rffactory as rf
from support import RATE


def test_coloured_noise_has_the_shape_asked_for():
    def density(**settings):
        iq = rf.simulate("coloured", sample_rate=RATE, length=2**19, **settings)
        assert abs(iq.mean()) < 1e-5
        return signal.welch(iq, RATE, nperseg=256, detrend=False, return_onesided=False)

    frequency, brown = density(exponent=2)
    assert np.polyfit(np.log(frequency[12:128]), np.log(brown[12:128]), 1)[0] == pytest.approx(-2, abs=0.05)
    frequency, band = density(exponent=0, low=40e3, high=90e3)
    filters = (signal.butter(8, edge, kind, analog=True) for edge, kind in ((40e3, "high"), (90e3, "low")))
    theory = np.prod([np.abs(signal.freqs(*one, np.abs(frequency))[1]) ** 2 for one in filters], axis=0)
    np.testing.assert_allclose(band / band.mean(), theory / theory.mean(), rtol=0.1, atol=0.01)
