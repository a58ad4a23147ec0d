import numpy as np

import rffactory as rf
from support import RATE, likeness


def test_fsk_holds_each_tone_for_a_symbol():
    iq = rf.simulate("fsk", sample_rate=RATE, length=10_001, symbol_rate=2500, deviation=4500, order=4)
    frequencies = (np.angle(iq[1:] * iq[:-1].conj()) * RATE / (2 * np.pi)).reshape(-1, 100)[:, :-1]
    assert np.ptp(frequencies, axis=1).max() < 1
    assert set(np.rint(frequencies[:, 0])) == {-4500, -1500, 1500, 4500}


def test_spreading_sends_each_bit_as_a_barker_code():
    iq = rf.simulate("fsk", sample_rate=8e6, length=8 * 11 * 40, symbol_rate=1e6, deviation=3e5, spreading=11)
    chips = np.sign(np.angle(iq[4::8] * iq[3::8].conj())).reshape(40, 11)
    assert min(likeness(row, np.array([1, 1, 1, -1, -1, -1, 1, -1, -1, 1, -1])) for row in chips) > 0.999
