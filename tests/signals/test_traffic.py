import numpy as np
import pytest

import rffactory as rf


def test_traffic_has_its_load_its_band_and_its_floor():
    iq = rf.simulate("traffic", sample_rate=14e6, length=2**22, wifi_load=0.3, wifi_db=30, bluetooth_load=0)
    cells = np.abs(np.fft.fft(iq.reshape(-1, 128) * np.hanning(128))) ** 2
    frequencies, levels = np.fft.fftfreq(128, 1 / 14e6), cells.mean(axis=1)
    busy = levels > 8 * np.quantile(levels, 0.2)
    assert busy.mean() == pytest.approx(0.3, abs=0.06)
    spectrum = cells[busy].mean(axis=0)
    assert spectrum[frequencies > 5.8e6].mean() < 0.05 * spectrum[frequencies < 5e6].mean()
