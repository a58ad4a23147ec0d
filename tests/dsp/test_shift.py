import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from rffactory.dsp.shift import analytic, from_phase, shift_frequency
from support import carrier, noise


@given(bins=st.integers(-2048, 2048), n_samples=st.integers(1, 4096))
def test_a_shift_by_whole_bins_rolls_the_spectrum(bins, n_samples):
    iq = noise(n_samples)
    shifted = shift_frequency(iq, offset_hz=bins, sample_rate=n_samples)
    np.testing.assert_allclose(np.fft.fft(shifted), np.roll(np.fft.fft(iq), bins), atol=1e-3)


def test_phase_does_not_drift_over_a_long_vector():
    shifted = shift_frequency(np.ones(2**21, np.complex64), offset_hz=101_234.5, sample_rate=250e3)
    assert np.abs(shifted - carrier(2**21, 101_234.5)).max() < 1e-6


@pytest.mark.parametrize("n_samples", [256, 257])
def test_analytic_signal_matches_scipy(n_samples):
    real = noise(n_samples).real
    np.testing.assert_allclose(analytic(torch.from_numpy(real)), signal.hilbert(real), atol=1e-5)


@given(st.lists(st.floats(-1e9, 1e9), min_size=1))
def test_a_carrier_is_exact_at_any_phase(cycles):
    np.testing.assert_allclose(from_phase(np.array(cycles)), np.exp(2j * np.pi * np.fmod(cycles, 1)), atol=1e-6)
