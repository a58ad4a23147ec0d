import numpy as np
import pytest
from scipy import signal, special

import rffactory as rf
from rffactory.core.window import Window
from rffactory.signals.base import complete, render
from support import share_in_boxes


def lines(kind, **settings):
    """Amplitudes at each multiple of a 1 kHz tone."""
    return np.abs(np.fft.fft(rf.simulate(kind, sample_rate=48e3, length=480, tone=1e3, **settings)))[::10] / 480


@pytest.mark.parametrize(
    ("settings", "theory"),
    [
        ({"depth": 0.5}, [0.25, 1, 0.25]),
        ({"carrier": False}, [1, 0, 1]),
        ({"sideband": "upper", "carrier": False}, [0, 0, 1]),
        ({"sideband": "lower", "depth": 0.5}, [0.5, 1, 0]),
    ],
)
def test_am_by_a_tone_has_its_three_lines(settings, theory):
    np.testing.assert_allclose(lines("am", **settings)[[-1, 0, 1]], theory / np.linalg.norm(theory), atol=1e-5)


def test_fm_by_a_tone_has_bessels_lines():
    np.testing.assert_allclose(lines("fm", deviation=2405)[:8], np.abs(special.jv(range(8), 2.405)), atol=2e-3)


def test_each_analogue_receiver_hears_the_same_voice():
    def sent(kind, **settings):
        return rf.simulate(kind, sample_rate=48e3, length=48_000, seed=3, phase=0, **settings)

    voice, fm = sent("am", carrier=False).real, sent("fm", deviation=5e3)
    deviations = np.angle(fm * np.r_[1, fm[:-1]].conj()) * 48e3 / (2 * np.pi)
    sides = [sent("am", sideband=side, carrier=False) for side in ("upper", "lower")]
    for heard in (np.abs(sent("am")), deviations, *np.real(sides)):
        assert np.corrcoef(heard, voice)[0, 1] > 0.9999
    assert 3.5e3 < np.abs(deviations).max() < 5001
    frequencies, density = signal.welch(sides[0], 48e3, nperseg=2048, return_onesided=False)
    assert density[(frequencies < 0) | (frequencies > 4e3)].sum() < 1e-4 * density.sum()
    loudness = (voice.reshape(-1, 1200) ** 2).mean(axis=1)
    assert loudness.max() > 5 * loudness.min() > 0


@pytest.mark.parametrize("hops", [{}, {"hop_channels": 3, "hop_spacing": 9e3}])
@pytest.mark.parametrize(("sideband", "sign"), [("upper", 1), ("lower", -1)])
def test_a_single_sidebands_box_is_on_its_side(sideband, sign, hops):
    window, rng = Window(sample_rate=48e3, length=9600), np.random.default_rng(0)
    values = {"sideband": sideband, "carrier": False, "duration": 0.04, "period": 0.05} | hops
    clip = render("am", complete("am", values, window, rng), window, rng)
    assert share_in_boxes(clip.iq, clip.boxes, 48e3) > 0.99
    assert all(box.high_hz - box.low_hz < 4.3e3 for box in clip.boxes)
    with pytest.raises(rf.InputError, match="spans"):
        rf.simulate("am", sample_rate=48e3, length=100, sideband=sideband, frequency=sign * 21e3)
    rf.simulate("am", sample_rate=48e3, length=100, sideband=sideband, frequency=-sign * 23e3)
