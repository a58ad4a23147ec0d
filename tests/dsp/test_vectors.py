import numpy as np
import pytest
from scipy import ndimage

from rffactory.dsp.vectors import smoothed_energy
from support import noise


@pytest.mark.parametrize("n_samples", [1, 100, 1921, 2048, 4097, 9000])
def test_smoothed_energy_is_a_moving_mean(n_samples):
    iq = noise(n_samples)
    expected = ndimage.uniform_filter1d(np.abs(iq.astype(complex)) ** 2, 256, mode="constant")
    np.testing.assert_allclose(smoothed_energy(iq), expected, rtol=1e-5)
