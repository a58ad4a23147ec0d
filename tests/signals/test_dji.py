import numpy as np

import rffactory as rf
from support import mean_power


def test_droneid_has_a_real_drones_chirps(recordings):
    capture = rf.open_recording(recordings / "formats/sigmf/mavic_air_2.sigmf-meta")
    note = max(capture.annotations, key=lambda note: note.stop - note.start)
    heard = capture[max(note.start - 500, 0) : note.stop + 500]
    ours = rf.simulate("dji", sample_rate=50e6, length=32_200)
    for first in (80 + 3 * 1096, 80 + 5 * 1096):
        chirp = ours[round(first / 15.36 * 50) :][:3333]
        spectra = [np.fft.fft(one, 2**16) for one in (heard, chirp)]
        middle = round((note.low_hz + note.high_hz) / 2 / 50e6 * 2**16)
        best = max(
            np.abs(np.fft.ifft(np.roll(spectra[0], -at) * spectra[1].conj())).max()
            for at in range(middle - 60, middle + 60, 3)
        )
        assert best / 3333 / (mean_power(heard) * mean_power(chirp)) ** 0.5 > 0.7
