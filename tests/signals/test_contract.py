import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rffactory as rf
from rffactory.core.registry import SIGNALS
from rffactory.core.window import Window
from rffactory.signals.base import complete, render
from support import RATE, mean_power, share_in_boxes


@pytest.mark.parametrize("kind", ["ask", "oqpsk", "gmsk", "am", "fm", "ble", "ieee802154", "fsk", "ofdm"])
@given(rate=st.sampled_from([3e6, 1e9]), symbol_rate=st.sampled_from([1e-3, 1e6]), seed=st.integers(0, 99))
def test_a_sliver_of_a_signal_is_never_silent(kind, rate, symbol_rate, seed):
    settings = {"symbol_rate": symbol_rate} if kind[-1] == "k" else {}
    settings |= {"spacing": symbol_rate / 100 + 1e-3, "subcarriers": 2 + seed} if kind == "ofdm" else {}
    settings |= {"deviation": 1e5, "bt": 0.1} if kind == "fsk" else {}
    assert mean_power(rf.simulate(kind, sample_rate=rate, length=16, seed=seed, **settings)) > 0.05


NEEDED = {"symbol_rate": 10e3, "deviation": 8e3, "bandwidth": 50e3, "duration": 0.01, "spacing": 1e3}


def rate_for(kind):
    return 20e6 if kind in ("dji", "its_g5", "lte_v2x", "nr_v2x", "ble", "ieee802154", "zigbee") else RATE


def needed(kind):
    return {name: NEEDED[name] for name, field in SIGNALS[kind].Params.model_fields.items() if field.is_required()}


@pytest.mark.parametrize("kind", SIGNALS.kinds())
def test_every_signal_is_seeded_and_at_unit_power_while_on(kind):
    one, again, other = (
        rf.simulate(kind, sample_rate=rate_for(kind), length=4096, seed=seed, **needed(kind)) for seed in (1, 1, 2)
    )
    assert (one.shape, one.dtype) == ((4096,), np.complex64)
    assert np.array_equal(one, again)
    assert not np.array_equal(one, other)
    assert mean_power(one[one != 0]) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("kind", SIGNALS.kinds())
def test_every_signal_lies_in_its_boxes(kind):
    rate, rng = rate_for(kind), np.random.default_rng(0)
    window, timing = Window(sample_rate=rate, length=16384), {"duration": 2500 / rate, "period": 5000 / rate}
    clip = render(kind, complete(kind, needed(kind) | timing, window, rng), window, rng)
    assert 3 <= len(clip.boxes) <= 8
    assert share_in_boxes(clip.iq, clip.boxes, rate) > 0.93  # square pulses have 95% in the main lobe


def test_a_signal_that_would_alias_is_refused():
    with pytest.raises(rf.InputError, match="holds only ±125 kHz"):
        rf.simulate("psk", sample_rate=RATE, length=100, symbol_rate=100e3, frequency=60e3)
