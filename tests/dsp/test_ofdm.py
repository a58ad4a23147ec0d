import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rffactory.dsp.ofdm import ofdm
from support import noise


@given(
    n_fft=st.sampled_from([16, 32, 64]),
    prefixes=st.lists(st.integers(0, 100), min_size=1, max_size=3),
    first=st.sampled_from([-6, -5.5, 0]),
)
def test_it_is_its_defining_sum(n_fft, prefixes, first):
    grid = noise(12 * len(prefixes)).reshape(-1, 12)
    waves = (np.exp(2j * np.pi * np.outer(np.r_[-prefix:n_fft], first + np.arange(12)) / n_fft) for prefix in prefixes)
    theory = np.concatenate([wave @ row / n_fft for wave, row in zip(waves, grid, strict=True)])
    np.testing.assert_allclose(ofdm(grid, n_fft=n_fft, prefixes=prefixes, first=first), theory, atol=1e-6)
