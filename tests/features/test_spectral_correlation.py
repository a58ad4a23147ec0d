from itertools import product

import numpy as np
import pytest

from support import RATE, computed, mean_power, noise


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
