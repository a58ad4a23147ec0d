import numpy as np
from PyEMD import EMD
from scipy import signal

from support import RATE, computed, mean_power, noise


def test_the_singular_values_are_pyemds_and_scipys_and_measure_rate_and_length():
    iq = noise(4096)
    imfs = EMD().emd(iq.real.astype(float) / mean_power(iq) ** 0.5, max_imf=3)[:3]
    frequencies = np.diff(np.unwrap(np.angle(signal.hilbert(imfs)))) * RATE / (2 * np.pi)
    [ours], _ = computed("hilbert_svd", iq)
    np.testing.assert_allclose(ours, np.linalg.svd(frequencies, compute_uv=False), rtol=1e-5)
    np.testing.assert_allclose(ours / RATE / 4095**0.5, [0.40, 0.13, 0.035], rtol=0.25)
