import numpy as np
import pytest
from scipy import ndimage

import rffactory as rf


@pytest.mark.parametrize(
    ("kind", "settings", "bt", "tones"),
    [
        ("msk", {}, None, [-0.25, 0.25]),
        ("gmsk", {}, 0.3, [-0.25, 0.25]),
        ("gfsk", {"deviation": 1800, "order": 4, "bt": 1}, 1, [-0.6, -0.2, 0.2, 0.6]),
    ],
)
def test_continuous_phase_equals_its_decoded_symbols_sent_again(kind, settings, bt, tones):
    """At 6⅔ samples a symbol. It is sent again at 400, through SciPy's Gaussian filter."""
    iq = rf.simulate(kind, sample_rate=20_000, length=2000, symbol_rate=3000, **settings)
    cycles = np.unwrap(np.angle(iq).astype(float)) / (2 * np.pi)
    middles = np.interp(np.arange(299) + 0.5, (np.arange(1999) + 0.5) * 0.15, np.diff(cycles) / 0.15)
    decoded = np.take(tones, np.abs(middles[:, None] - tones).argmin(axis=1))
    frequency = decoded.repeat(400)
    if bt:
        frequency = ndimage.gaussian_filter1d(frequency, 400 * np.sqrt(np.log(2)) / (2 * np.pi * bt), truncate=5)
    assert np.ptp((np.r_[0, frequency.cumsum()][::60][:1990] / 400 - cycles[:1990])[30:-30]) < 1e-4
    assert set(decoded) == set(tones)
    assert np.ptp(np.abs(iq)) < 1e-5
