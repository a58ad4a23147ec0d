import numpy as np
import torch
from scipy import signal

from support import RATE, feature, noise


def test_the_radar_image_matches_scipy():
    real, transform = noise(2400).real, feature("stft_image", 2400, real=True)
    frequencies, times, cells = signal.spectrogram(real, RATE, np.hamming(128), 128, 118, 448, False, False)
    assert cells.shape == (448, 228)
    decibels = 10 * np.log10(cells[:224, 2:226] / cells[:224, 2:226].max())
    np.testing.assert_allclose(transform(torch.from_numpy(real)[None])[0], np.clip(decibels / 60 + 1, 0, 1), atol=1e-3)
    np.testing.assert_allclose(transform.axes["frequency"], frequencies[:224])
    np.testing.assert_allclose(transform.axes["time"], times[2:226])
