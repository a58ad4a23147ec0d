import numpy as np
import pytest
import torch
from scipy import stats
from scipy.special import erfc

from rffactory.dsp.mix import mix_parts, white_noise
from rffactory.dsp.shift import shift_frequency
from support import mean_power, noise


def test_a_torch_batch_gives_what_numpy_rows_give():
    iq, other = noise(3000).reshape(3, -1), noise(3000, 1).reshape(3, -1)
    offsets, snrs = np.array([0.1, -0.3, 0]), np.array([-5, 0, 20])
    shifted = shift_frequency(torch.from_numpy(iq), offset_hz=offsets, sample_rate=1)
    batch = torch.add(*mix_parts(shifted, torch.from_numpy(other), snr_db=snrs, signal_power=np.ones(3)))
    for row in range(3):
        one = shift_frequency(iq[row], offset_hz=offsets[row], sample_rate=1)
        np.testing.assert_allclose(
            batch[row], sum(mix_parts(one, other[row], snr_db=snrs[row], signal_power=1)), atol=1e-5
        )


def test_bpsk_error_rate_matches_theory():
    rng = np.random.default_rng(0)
    bits = rng.choice([-1, 1], 400_000).astype(np.complex64)
    mixed = sum(mix_parts(bits, 37 * white_noise(len(bits), rng), snr_db=3, signal_power=1))
    expected = erfc(10 ** (3 / 20)) / 2
    assert abs(np.mean(np.sign(mixed.real) != bits.real) - expected) < 4 * np.sqrt(expected / len(bits))
    assert mean_power(mixed) == pytest.approx(1, abs=0.01)


def test_white_noise_is_gaussian_circular_and_uncorrelated():
    noise = white_noise(size := 2**20 + 5, np.random.default_rng(0)).astype(complex)
    powers, turns = np.abs(noise) ** 2, np.angle(noise) / (2 * np.pi) % 1
    for values, law in [
        (powers, "expon"),
        (turns, "uniform"),
        (noise.real * 2**0.5, "norm"),
    ]:
        assert stats.kstest(values, law).pvalue > 0.001
    assert np.count_nonzero(powers > 9) == pytest.approx(size * np.exp(-9), rel=0.3)  # 3.4 deviations of 129
    assert abs(np.corrcoef(powers, turns)[0, 1]) < 4 / size**0.5
    lags = np.abs(np.fft.ifft(np.abs(np.fft.fft(noise, 2**21)) ** 2))[1:size] / size
    assert lags.max() < 5 / size**0.5
