import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from rffactory.dsp.resample import fill_band, resample
from support import noise


@given(n_in=st.integers(8, 200), n_out=st.integers(8, 200))
def test_resampling_matches_scipy(n_in, n_out):
    iq = noise(2 * n_in + 1)  # odd lengths have no Nyquist bin, which SciPy treats apart
    np.testing.assert_allclose(resample(iq, 2 * n_out + 1), signal.resample(iq, 2 * n_out + 1), atol=1e-5)


def test_a_filled_band_is_as_dense_as_the_rest():
    wide = resample(noise(20_000, level=3), 80_000) + fill_band(
        20_000, 80_000, noise_power=9, rng=np.random.default_rng(1)
    )
    density = signal.welch(wide, nperseg=32, detrend=False, return_onesided=False)[1]
    np.testing.assert_allclose(density, 36, rtol=0.1)
