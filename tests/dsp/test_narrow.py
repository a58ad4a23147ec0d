from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from rffactory.dsp.narrow import Narrowed
from support import carrier, noise


@pytest.mark.parametrize("factor", [2, 4, 7])
def test_chebyshev_equals_scipys_decimator_from_end_to_end(factor):
    iq = noise(100_003)
    narrowed = Narrowed(iq, Fraction(1, factor), 0.0, chebyshev=True)
    np.testing.assert_allclose(narrowed.read(0, len(narrowed)), signal.decimate(iq.astype(complex), factor), atol=1e-5)


@pytest.mark.parametrize("ratio", [Fraction(1, 4), Fraction(125, 384), Fraction(5, 1024)])
def test_the_flat_filter_keeps_its_band_to_the_edge_and_nothing_beyond(ratio):
    inside, beyond = 0.2 + 0.47 * ratio, 0.2 + 0.53 * ratio
    iq = (carrier(400_000, inside, 1) + carrier(400_000, beyond, 1)).astype(np.complex64)
    narrowed = Narrowed(iq, ratio, 0.2, chebyshev=False)
    np.testing.assert_allclose(
        narrowed.read(0, len(narrowed))[300:-300], carrier(len(narrowed), 0.47, 1)[300:-300], atol=1e-3
    )


NARROWED = [Narrowed(noise(60_000), Fraction(1, 3), 0.1, chebyshev) for chebyshev in (False, True)]
WHOLE = [narrowed.read(0, 20_000) for narrowed in NARROWED]


@given(start=st.integers(0, 19_999), size=st.integers(1, 9000), which=st.integers(0, 1))
def test_a_slice_is_part_of_the_whole(start, size, which):
    stop = min(start + size, 20_000)
    np.testing.assert_allclose(NARROWED[which].read(start, stop), WHOLE[which][start:stop], atol=1e-5)
