import numpy as np

import rffactory as rf


def test_lora_chirps_demodulate_to_a_preamble_and_clean_symbols():
    iq = rf.simulate("lora", sample_rate=1e6, length=256 * 20, bandwidth=5e5, spreading_factor=7, preamble=8)
    symbols = iq[::2].reshape(20, 128)
    peaks = np.abs(np.fft.fft(symbols * symbols[0].conj()))
    assert peaks.max(axis=1).min() > 0.95 * 128
    assert not peaks.argmax(axis=1)[:8].any()
    assert len(set(peaks.argmax(axis=1)[8:])) > 9
