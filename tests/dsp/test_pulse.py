import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from rffactory.dsp.pulse import root_raised_cosine, shape_symbols, symbols_needed


@given(
    step=st.floats(1e-4, 3) | st.sampled_from([1, 1 / 2, 1 / 3, 1 / 10, 1 / 49]),
    n_samples=st.integers(1, 300),
    start=st.floats(0, 3),
)
@example(step=1 / 49, n_samples=50, start=0)  # 49 of those steps are just under 1
def test_shaping_at_any_step_is_the_sum_of_the_pulses(step, n_samples, start):
    pulse, rng = root_raised_cosine(1.0), np.random.default_rng(0)
    symbols = rng.choice([1, 1j, -1], symbols_needed(pulse, n_samples, step, start))
    times = np.arange(n_samples) * step + start
    near = times.astype(int)[:, None] + np.arange(12)
    t = times[:, None] + 5 - near
    theory = ((np.sinc(2 * t + 0.5) + np.sinc(2 * t - 0.5)) * symbols[near]).sum(axis=1)
    apart = np.abs(times - np.rint(times)) > 1e-5  # at a whole symbol, the cut-off tail may count or not
    error = np.abs(shape_symbols(symbols, pulse, n_samples=n_samples, step=step, start=start) - theory)
    assert error[apart].max(initial=0) < 1e-4
    assert error.max() < 5e-3


@given(rolloff=st.floats(0.05, 1))
def test_two_root_raised_cosines_leave_no_other_symbol_at_a_peak(rolloff):
    pulse = root_raised_cosine(rolloff)
    lone = np.arange(3 * pulse.shape[1]) == pulse.shape[1] - 1
    sent = shape_symbols(lone, pulse, n_samples=8 * pulse.shape[1], step=1 / 8).real
    peaks = np.correlate(sent, sent, "full")[len(sent) - 1 :: 8] / 8
    np.testing.assert_allclose(peaks, np.arange(len(peaks)) == 0, atol=0.01)
