import numpy as np
import pytest
from captures import crowded

import rffactory as rf
from rffactory.dsp import bursts
from rffactory.dsp.clean import keep_bursts, keyed
from rffactory.dsp.emitters import main_emitter, own_signal, without_shadows
from rffactory.dsp.traffic import is_traffic, traffic_in
from support import RATE, carrier, likeness, noise, pulses, through_receiver

CHUNK = 256 * bursts.CHUNK_COLUMNS


def survey(iq, window):
    return own_signal(bursts.survey(iq, window=window))


def cleaned(iq):
    found = survey(iq, window=32768)
    kept = keep_bursts(iq - np.complex64(found.dc), found.bursts, found.receiver_floor)
    return kept * keyed(kept, tuple(burst.box(RATE) for burst in found.bursts), RATE)


@pytest.mark.parametrize("frequency", [0, 40e3, 124.5e3])
@pytest.mark.parametrize("gain", [1e-4, 1e4])
def test_a_pulse_train_is_one_burst_where_it_was_put(frequency, gain):
    train = pulses(131072, width=200, period=800, count=50, start=30_000, frequency=frequency)
    found = survey(through_receiver(train, 0) * np.float32(gain), window=32768)
    [burst] = found.bursts
    assert burst.start == pytest.approx(30_000, abs=512)
    assert burst.stop == pytest.approx(69_400, abs=512)
    assert abs((burst.centre - frequency / RATE + 0.5) % 1 - 0.5) < 0.01
    assert found.dc / gain == pytest.approx(0.1, abs=0.005)
    assert found.noise_power / gain**2 == pytest.approx(0.03**2, rel=0.15)


@pytest.mark.parametrize("duration", [None, 0.03])
@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("tone", {}),
        ("psk", {"symbol_rate": 25e3}),
        ("psk", {"symbol_rate": 120e3}),
        ("fsk", {"symbol_rate": 1200, "deviation": 4500}),
        ("fsk", {"symbol_rate": 100, "deviation": 30e3}),
        ("ook", {"symbol_rate": 2000}),
        ("lfm", {"bandwidth": 60e3}),
    ],
)
def test_cleaning_keeps_the_signal_and_drops_the_receiver(kind, settings, duration):
    sent = rf.simulate(kind, sample_rate=RATE, length=131072, frequency=20e3, duration=duration, **settings)
    kept = cleaned(through_receiver(sent, 0, level=0.1))
    assert likeness(kept, sent) > 0.985
    for line_hz in (0, -90e3):  # they were at 0.1 and 0.05
        assert abs(np.mean((kept - sent) * carrier(len(sent), -line_hz))) < 0.01
    if duration:
        assert np.count_nonzero(kept) < 1.1 * duration * RATE


def test_noise_has_no_bursts():
    assert [survey(noise(size, size), window=4096).bursts for size in (300, 4096, 2**22)] == [[], [], []]


def test_a_burst_across_two_chunks_is_one():
    train = pulses(CHUNK + 50_000, width=20_000, period=20_000, count=1, start=CHUNK - 10_000, frequency=1e4)
    [burst] = survey(through_receiver(train, 0), window=32768).bursts
    assert (burst.start, burst.stop) == pytest.approx((CHUNK - 10_000, CHUNK + 10_000), abs=512)


def test_a_step_in_gain_and_a_weak_neighbour_are_not_the_signal():
    floor = noise(131072, level=0.02) * np.where(np.arange(131072) > 40_000, 5, 1)
    neighbour = 0.1 * pulses(131072, width=5000, period=5000, count=1, start=10_000, frequency=-70e3)
    train = pulses(131072, width=300, period=600, count=30, start=80_000, frequency=30e3)
    [burst] = survey((floor + neighbour + train).astype(np.complex64), window=32768).bursts
    assert burst.start == pytest.approx(80_000, abs=512)


@pytest.mark.parametrize(
    ("name", "first", "lasts_ms", "line_hz"),
    [
        ("tfa_twin_plus/gfile001.data", 51670, 539.6, 57.6e3),
        ("auriol_z29536/gfile001.data", 15721, 945.6, -4.88e3),
        ("dsc_contact/gfile001.data", 49121, 25.58, 5.37e3),
        ("rubicson/gfile004.data", 22790, 917.4, 121e3),
        ("silvercrest_remote/gfile001.data", 63125, 231.8, 46.4e3),
    ],
)
def test_real_bursts_are_where_the_manifest_has_them(recordings, name, first, lasts_ms, line_hz):
    [burst] = survey(rf.open_recording(recordings / "ism" / name, RATE, "cu8"), window=32768).bursts
    assert (burst.start, burst.stop) == pytest.approx((first, first + lasts_ms * 250), abs=600)
    assert burst.low < line_hz / RATE < burst.high


@pytest.mark.parametrize(("gain", "length"), [(0, 8000), (0, 150_000), (0.1, 8000)])
def test_zeros_or_a_quiet_start_are_not_the_floor(gain, length):
    iq = through_receiver(pulses(400_000, width=3000, period=3000, count=1, start=300_000, frequency=3e4), 0, level=0.3)
    iq[:length] *= gain
    found = survey(iq, window=32768)
    [burst] = found.bursts
    assert (burst.start, burst.stop) == pytest.approx((300_000, 303_000), abs=512)
    assert found.noise_power == pytest.approx(0.09, rel=0.15)


def test_simulated_bursts_with_no_noise_are_found():
    iq = rf.simulate(
        "fsk", sample_rate=RATE, length=99_000, symbol_rate=1200, deviation=4500, duration=0.02, period=0.1
    )
    assert likeness(cleaned(iq), iq) > 0.99


def test_a_click_does_not_make_a_strong_carrier_a_spur():
    iq = through_receiver(carrier(131072, 3e4), 0)
    iq[50_000:50_020] += 5
    [burst] = survey(iq, window=32768).bursts
    assert (burst.stop - burst.start, burst.centre) == pytest.approx((131072, 3e4 / RATE), abs=0.005)


def test_cleaning_leaves_no_holes_in_a_noise_like_burst():
    band = np.fft.ifft(np.fft.fft(noise(20_000)) * (np.abs(np.fft.fftfreq(20_000)) < 0.05))
    kept = cleaned(through_receiver(np.pad(3 * band, 50_000), 1))
    assert np.count_nonzero(kept[50_100:69_900]) == 19_800


def band_noise(n_samples, width, level, seed=5):
    """With `level` as its density, where white noise of unit power has 1."""
    return (
        np.fft.ifft(np.fft.fft(noise(n_samples, seed)) * (np.abs(np.fft.fftfreq(n_samples)) < width / 2)) * level**0.5
    )


def test_a_weak_wide_burst_and_a_weak_narrow_one_are_each_found_whole():
    wide = np.pad(band_noise(20_000, 0.6, 3), (30_000, 150_000))
    narrow = 0.15 * pulses(200_000, width=40_000, period=1e6, count=1, start=120_000, frequency=-50e3)  # at -16 dB
    found = bursts.survey((wide + narrow + noise(200_000)).astype(np.complex64), window=32768).bursts
    np.testing.assert_allclose([burst[:2] for burst in found], [(30_000, 50_000), (120_000, 160_000)], atol=2500)
    np.testing.assert_allclose([(burst.low, burst.high) for burst in found], [(-0.3, 0.3), (-0.2, -0.2)], atol=0.03)
    np.testing.assert_allclose([burst.power for burst in found], [1.8, 0.0225], rtol=0.25)


@pytest.mark.parametrize("step_db", [-15, 4, 10, 25])
def test_a_step_in_gain_is_no_burst_and_hides_none(step_db):
    gain = np.where((np.arange(600_000) > 200_000) & (np.arange(600_000) < 330_000), 10 ** (step_db / 20), 1)
    train = pulses(600_000, width=5000, period=200_000, count=3, start=50_000, frequency=30e3)
    found = without_shadows(bursts.survey((through_receiver(train, 0) * gain).astype(np.complex64), window=32768))
    assert [round(burst.start, -4) for burst in found.bursts if abs(burst.centre) > 0.02] == [50_000, 250_000, 450_000]


def test_a_link_is_told_from_louder_wifi_in_its_band():
    heard = {name: bursts.survey(iq, window=32768) for name, iq in crowded(2**21, 0).items()}
    others = is_traffic(heard["psk"], 20e6, traffic_in(heard["background"], 20e6))
    link = main_emitter([burst for burst, other in zip(heard["psk"].bursts, others, strict=True) if not other])
    assert len(link) > 15  # of 46; the rest collided
    assert all(burst.low < -0.1 < burst.high and burst.stop - burst.start < 9500 for burst in link)
    assert np.quantile([burst.core for burst in link], 0.9) < 0.07


def test_a_long_capture_can_be_sampled():
    iq = through_receiver(pulses(8 * CHUNK, width=3000, period=CHUNK, count=8, start=99_000, frequency=3e4), 0)
    found = without_shadows(bursts.survey(iq, window=32768, most=2 * CHUNK))
    assert (found.looked_at, [burst.start // CHUNK for burst in found.bursts]) == (0.25, [0, 4])
