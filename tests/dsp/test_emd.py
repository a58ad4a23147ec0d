import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PyEMD import EMD

import rffactory as rf
from support import likeness


def assert_equals_pyemd(x, count=3):
    x = x / np.sqrt(np.mean(x**2))
    reference = EMD()
    reference.emd(x, max_imf=count)
    theirs, their_residue = reference.get_imfs_and_residue()
    imfs, residue = rf.emd(x, count)
    np.testing.assert_allclose(imfs[: len(theirs)], theirs, atol=1e-9, rtol=0)
    np.testing.assert_allclose(residue, their_residue, atol=1e-9, rtol=0)
    assert not imfs[len(theirs) :].any()


SHAPES = {
    "noise": lambda x: x,
    "walk": np.cumsum,
    "clipped": lambda x: x.clip(-0.7, 0.7),
    "integers": lambda x: np.round(2 * x) + 0.5,
    "tones": lambda x: np.sin(np.arange(len(x)) * x[0]) + np.sin(np.arange(len(x)) * x[1] / 20),
}


@settings(max_examples=150)
@given(n=st.integers(8, 500), seed=st.integers(0, 10**6), shape=st.sampled_from(list(SHAPES)), count=st.integers(1, 8))
def test_it_equals_pyemd(n, seed, shape, count):
    assert_equals_pyemd(SHAPES[shape](np.random.default_rng(seed).normal(size=n)), count)


def test_it_equals_pyemd_on_a_long_record_with_gaps():
    assert_equals_pyemd(rf.simulate("its_g5", sample_rate=30.72e6, length=16384, payload=40).real.astype(float))


@pytest.mark.parametrize(
    "x", [[], [1.0], np.zeros(99), np.full(99, 7), np.arange(99), np.arange(9999) % 2, np.arange(9999) // 50 % 2]
)
def test_a_degenerate_record_ends_and_sums_to_itself(x):
    imfs, residue = rf.emd(x, 4)
    assert imfs.shape == (4, len(x))
    np.testing.assert_allclose(imfs.sum(axis=0) + residue, x, atol=1e-9)


@pytest.mark.parametrize("gain", [1e-200, 1e-4, 1e200])
def test_gain_changes_nothing_else(gain):
    x = np.random.default_rng(0).normal(size=2000)
    np.testing.assert_allclose(rf.emd(x * gain)[0] / gain, rf.emd(x)[0], atol=1e-9)


@pytest.mark.parametrize("method", ["emd", "eemd", "ceemdan"])
def test_every_method_parts_two_tones_the_same_way_each_time(method):
    fast, slow = np.sin(np.arange(300) * 1.3), np.sin(np.arange(300) * 0.1)
    imfs, residue = rf.emd(fast + slow, 1, method=method, trials=4)
    assert min(likeness(imfs[0], fast), likeness(residue, slow)) > 0.95
    assert np.array_equal(imfs, rf.emd(fast + slow, 1, method=method, trials=4)[0])


@pytest.mark.parametrize(("x", "words"), [([1j, 2], "x.real"), ([[1.0]], "one row"), ([1, np.nan], "NaN")])
def test_bad_input_is_named(x, words):
    with pytest.raises(rf.InputError, match=words):
        rf.emd(x)
