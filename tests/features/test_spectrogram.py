import numpy as np
import torch
from scipy import signal

from support import RATE, feature, noise


def test_the_spectrogram_and_its_axes_match_scipy():
    iq, transform = noise(4096), feature("spectrogram", n_fft=64, hop=16, average=1)
    frequencies, times, cells = signal.spectrogram(iq, RATE, "hann", 64, 48, detrend=False, return_onesided=False)
    expected = 10 * np.log10(1 + np.fft.fftshift(cells, axes=0) / cells.mean())
    np.testing.assert_allclose(transform(torch.from_numpy(iq)[None])[0], expected, atol=1e-3)
    np.testing.assert_allclose(transform.axes["frequency"], np.fft.fftshift(frequencies))
    np.testing.assert_allclose(transform.axes["time"], times)
