import numpy as np
import pytest
import torch
from scipy import signal

from rffactory.core.registry import FEATURES
from rffactory.core.window import Window
from rffactory.features.base import Feature
from support import RATE, noise


def feature(kind, length=4096, real=False, **settings):
    window = Window(sample_rate=RATE, length=length, real=real)
    return Feature(kind, FEATURES[kind].Params(**settings).resolved(window), window)


@pytest.mark.parametrize("kind", FEATURES.kinds())
@pytest.mark.parametrize(("length", "real"), [(256, False), (1001, True), (40_000, False)])
def test_every_feature_has_its_shape_and_ignores_gain(kind, length, real):
    transform, iq = feature(kind, length, real), torch.from_numpy(noise(length).real if real else noise(length))
    x = transform(torch.stack([iq, iq * 1e-6, iq * 1e6, iq * 0]))
    assert (x.shape[1:], x.dtype) == (transform.shape, torch.float32)
    torch.testing.assert_close(x[1:3], torch.stack([x[0], x[0]]), atol=1e-3, rtol=0)
    assert x[3].isfinite().all()


def test_the_spectrogram_and_its_axes_match_scipy():
    iq, transform = noise(4096), feature("spectrogram", n_fft=64, hop=16, average=1)
    frequencies, times, cells = signal.spectrogram(iq, RATE, "hann", 64, 48, detrend=False, return_onesided=False)
    expected = 10 * np.log10(1 + np.fft.fftshift(cells, axes=0) / cells.mean())
    np.testing.assert_allclose(transform(torch.from_numpy(iq)[None])[0], expected, atol=1e-3)
    np.testing.assert_allclose(transform.axes["frequency"], np.fft.fftshift(frequencies))
    np.testing.assert_allclose(transform.axes["time"], times)


def test_the_radar_image_matches_scipy():
    real, transform = noise(2400).real, feature("stft_image", 2400, real=True)
    frequencies, times, cells = signal.spectrogram(real, RATE, np.hamming(128), 128, 118, 448, False, False)
    assert cells.shape == (448, 228)
    decibels = 10 * np.log10(cells[:224, 2:226] / cells[:224, 2:226].max())
    np.testing.assert_allclose(transform(torch.from_numpy(real)[None])[0], np.clip(decibels / 60 + 1, 0, 1), atol=1e-3)
    np.testing.assert_allclose(transform.axes["frequency"], frequencies[:224])
    np.testing.assert_allclose(transform.axes["time"], times[2:226])
