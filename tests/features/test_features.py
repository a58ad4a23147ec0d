from itertools import product

import numpy as np
import pytest
import torch
from PyEMD import EMD
from scipy import signal

import rffactory as rf
from rffactory.core.registry import FEATURES, MODELS
from rffactory.core.window import Window
from rffactory.features.base import Feature
from rffactory.models.base import Task
from support import RATE, carrier, likeness, mean_power, noise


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


def computed(kind, iq, rate=RATE, **settings):
    window = Window(sample_rate=rate, length=iq.shape[-1])
    transform = Feature(kind, FEATURES[kind].Params(**settings).resolved(window), window)
    return transform(torch.from_numpy(np.atleast_2d(iq).astype(np.complex64))).numpy(), transform.axes


def test_imfs_tell_a_tone_from_its_mirror_image():
    (up, down), axes = computed("imf", np.array([carrier(512, 30e3), carrier(512, -30e3)]))
    assert list(axes["channel"]) == ["i1", "i2", "i3", "q1", "q2", "q3"]
    assert likeness(up[0] + 1j * up[3], carrier(512, 30e3)) > 0.999
    assert likeness(down[0] + 1j * down[3], carrier(512, -30e3)) > 0.999


def test_the_singular_values_are_pyemds_and_scipys_and_measure_rate_and_length():
    iq = noise(4096)
    imfs = EMD().emd(iq.real.astype(float) / mean_power(iq) ** 0.5, max_imf=3)[:3]
    frequencies = np.diff(np.unwrap(np.angle(signal.hilbert(imfs)))) * RATE / (2 * np.pi)
    [ours], _ = computed("hilbert_svd", iq)
    np.testing.assert_allclose(ours, np.linalg.svd(frequencies, compute_uv=False), rtol=1e-5)
    np.testing.assert_allclose(ours / RATE / 4095**0.5, [0.40, 0.13, 0.035], rtol=0.25)


def test_spectral_correlation_is_its_definition_and_shows_a_symbol_rate():
    iq, size, hop, n = noise(128), 8, 2, 128
    taper, bins, frames = np.hamming(size), np.arange(-4, 4), np.arange(n // hop)
    padded = np.pad(iq / mean_power(iq) ** 0.5, (0, size))
    waves = np.exp(-2j * np.pi * bins * (frames[:, None, None] * hop + np.arange(size)[:, None]) / size)
    bands = np.einsum("pn,pnk->pk", padded[frames[:, None] * hop + np.arange(size)] * taper, waves) / np.linalg.norm(
        taper
    )
    lines, expected = np.fft.fft(bands[:, :, None] * bands[:, None].conj(), axis=0) / len(frames), np.zeros(2 * n + 1)
    for q, k, other in product(range(-8, 9), range(size), range(size)):
        place = n + (k - other) * n // size + q
        expected[place] = max(expected[place], abs(lines[q, k, other]))
    np.testing.assert_allclose(computed("spectral_correlation", iq, channels=size)[0][0], expected, atol=1e-4)

    [x], axes = computed("spectral_correlation", np.random.default_rng(0).choice([-1, 1], 820).repeat(10)[:8192])
    beyond = axes["cycle_frequency"] > RATE / 32
    assert len(x) == 16_385
    assert axes["cycle_frequency"][beyond][x[beyond].argmax()] == pytest.approx(RATE / 10, rel=0.002)


def test_the_cyclic_test_has_its_false_alarm_rate_and_names_the_strongest_line():
    module, task = MODELS["cyclic_test"], Task(axes={"line": 3}, outputs=3, wraps=False, uses_carrier=False)
    quiet, _ = computed("cyclic_lines", noise(2000 * 2048).reshape(2000, -1), 10e6)
    test = module.build(module.Params(false_alarm=0.1), task)
    np.testing.assert_allclose((quiet > test.threshold).mean(axis=0), 0.1, atol=4 * (0.09 / 2000) ** 0.5)
    sent = [rf.simulate(kind, sample_rate=10e6, length=20_000, **own) for kind, own in V2X_PAIR]
    lines = torch.from_numpy(computed("cyclic_lines", np.array(sent), 10e6)[0])
    module.fit(module.Params(), test, lines, torch.arange(2))
    assert test(lines).argmax(1).tolist() == [0, 1]
    assert np.array_equal(test(torch.from_numpy(quiet)).argmax(1) == 2, quiet.max(axis=1) < test.threshold)


V2X_PAIR = (("its_g5", {"payload": 4000}), ("lte_v2x", {}))


@pytest.mark.parametrize("offset", [0, 7.5e3, -41e3])
def test_cyclic_features_part_lte_from_nr_at_any_offset_and_beside_a_spur(offset):
    shared = {"sample_rate": 15.36e6, "length": 16384, "frequency": offset}
    sent = [rf.simulate("lte_v2x", **shared), rf.simulate("nr_v2x", spacing=15e3, **shared), np.zeros(16384)]
    x, axes = computed("cyclic", np.array(sent) + noise(16384) + 2 + carrier(16384, 1.234e6, 15.36e6), 15.36e6)
    lte, nr, empty = (dict(zip(axes["statistic"], np.expm1(own[0]), strict=True)) for own in x)
    assert min(lte["prefix z"], nr["prefix z"], lte["chirp 2 z"], nr["copy z"]) > 7
    assert max(lte["copy z"], nr["chirp z"], empty["prefix z"], empty["steady z"], empty["copy z"]) < 5
