from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, signal

import rffactory as rf
from rffactory.core.window import Window
from rffactory.dsp.hopping import hop_cycle
from rffactory.recipe.load import load_recipe
from rffactory.signals.base import complete, render
from support import likeness, mean_power, share_in_boxes

RATE = 14e6


def rendered(kind, values, length, seed=0, rate=RATE):
    window, rng = Window(sample_rate=rate, length=length), np.random.default_rng(seed)
    return render(kind, complete(kind, values, window, rng), window, rng)


def test_gfsk_on_eight_channels_gives_ten_labelled_hops():
    link = {"symbol_rate": 1e5, "deviation": 5e4, "bt": 0.5, "duration": 1e-3, "period": 1e-3, "start": 0}
    clip = rendered("fsk", link | {"hop_channels": 8, "hop_spacing": 1e6, "hop_order": "rising"}, 140_000)
    places = [(box.low_hz + box.high_hz) / 2e6 + 3.5 for box in clip.boxes]
    assert [box.start_s for box in clip.boxes] == pytest.approx(np.arange(10) * 1e-3)
    assert [(later - earlier) % 8 for earlier, later in pairwise(places)] == [1] * 9
    assert share_in_boxes(clip.iq, clip.boxes, RATE) > 0.99


@pytest.mark.parametrize(("order", "channels", "length"), [("shuffled", 45, 45), ("step", 36, 36), ("powers", 23, 22)])
def test_a_cycle_visits_no_channel_twice(order, channels, length):
    cycle = hop_cycle(order, channels, None, np.random.default_rng(1))
    assert len(cycle) == len(set(cycle)) == length
    if order == "powers":  # 5 is the least root of 23
        assert np.array_equal(np.diff(cycle)[1:] % 23, 5 * np.diff(cycle)[:-1] % 23)


@given(seed=st.integers(0, 10**6), length=st.sampled_from([500, 4000, 50_000]))
def test_an_example_holds_half_a_burst_or_is_half_full(seed, length):
    link = {"duration": 2e-3, "period": 14e-3, "hop_channels": 45, "hop_spacing": 1.7e5, "hop_used": 9}
    assert rendered("tone", link, length, seed, rate=1e6).on.sum() >= min(2000, length) / 2 - 1


def test_a_hop_on_the_edge_is_cut_and_not_folded():
    link = {"symbol_rate": 1e6, "duration": 1e-3, "period": 1e-3, "hop_channels": 2, "hop_spacing": 40e6}
    iq = rendered("psk", link | {"frequency": 26.9e6}, 28_000).iq
    frequencies, density = signal.welch(iq, RATE, return_onesided=False)
    assert density[(frequencies > -6.8e6) & (frequencies < 0)].max() < 1e-3 * density.max()


def measured(recipe, label, seed):
    """Each burst's start, length, centre and width, from samples of the whole 2.4 GHz band or of its middle."""
    [component] = load_recipe(recipe, ["models={}", "sweeps={}", "embeddings={}"]).design.classes[label].components
    values = component.source.draw(np.random.default_rng(seed)) | {"hop_level_db": 0, "reply_db": 0}
    iq, rate = rendered(component.source.kind, values, 2**21, seed, rate=42e6).iq, 42e6
    found = []
    for [span] in ndimage.find_objects(ndimage.label(iq != 0)[0]):
        frequencies = np.fft.fftshift(np.fft.fftfreq(span.stop - span.start, 1 / rate))
        share = np.cumsum(np.fft.fftshift(np.abs(np.fft.fft(iq[span])) ** 2))
        low, high = np.interp([0.02, 0.98], share / share[-1], frequencies)
        if span.start and span.stop < len(iq) and max(-low, high) < 19e6:
            found.append((span.start / rate, (span.stop - span.start) / rate, (low + high) / 2, high - low))
    return np.array(found).T


@pytest.mark.parametrize(
    ("recipe", "label", "seed", "lengths_ms", "interval_ms", "first_mhz", "spacing_mhz", "width_mhz"),
    [
        ("drone_paper", "DJI", 1, [2.18], 14, 2404, 1.7, 1.2),
        ("drone_paper", "FutabaT7", 1, [1.7], 8, 2405.376, 2.048, 1.7),
        ("drone_paper", "FutabaT14", 1, [1.4], 15, 2405.376, 3.072, 1.7),
        ("drone_paper", "FutabaT14", 0, [0.6], 6.3, 2405.376, 2.048, 1.7),
        ("drone_paper", "Graupner", 1, [1.9, 3.7], 5, 2404.03, 1.014, 0.27),
        ("drone_paper", "Taranis", 1, [4.4], 9, None, 1.5, 0.15),
        ("drone_paper", "Taranis", 0, [3.1], 9, None, 1.5, 0.22),
        ("drone_paper", "Turnigy", 1, [1.3], 3.85, 2400.5, 0.5, 0.6),
        ("drone_links", "ExpressLRS", 1, [1.507], 2, 2400.4, 1, 0.81),
        ("drone_links", "OcuSync_control", 2, [0.501], None, 2401, 2, 1.1),
    ],
)
def test_each_link_has_its_published_bursts_and_grid(
    recipe, label, seed, lengths_ms, interval_ms, first_mhz, spacing_mhz, width_mhz
):
    starts, lengths, centres, widths = measured(recipe, label, seed)
    assert sorted(set((lengths * 1e3).round(3))) == pytest.approx(lengths_ms, abs=0.002)
    assert np.median(widths) / 1e6 == pytest.approx(width_mhz, rel=0.2)
    steps = (centres / 1e6 + 2440 - (first_mhz or 2440 + centres[0] / 1e6)) / spacing_mhz
    np.testing.assert_allclose(steps, steps.round(), atol=0.12 / spacing_mhz)
    waits = np.diff(starts) * 1e3 / (interval_ms or np.diff(starts).min() * 1e3)
    np.testing.assert_allclose(waits, waits.round(), atol=0.01)


def test_lora_chirps_demodulate_to_a_preamble_and_clean_symbols():
    iq = rf.simulate("lora", sample_rate=1e6, length=256 * 20, bandwidth=5e5, spreading_factor=7, preamble=8)
    symbols = iq[::2].reshape(20, 128)
    peaks = np.abs(np.fft.fft(symbols * symbols[0].conj()))
    assert peaks.max(axis=1).min() > 0.95 * 128
    assert not peaks.argmax(axis=1)[:8].any()
    assert len(set(peaks.argmax(axis=1)[8:])) > 9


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


def test_spreading_sends_each_bit_as_a_barker_code():
    iq = rf.simulate("fsk", sample_rate=8e6, length=8 * 11 * 40, symbol_rate=1e6, deviation=3e5, spreading=11)
    chips = np.sign(np.angle(iq[4::8] * iq[3::8].conj())).reshape(40, 11)
    assert min(likeness(row, np.array([1, 1, 1, -1, -1, -1, 1, -1, -1, 1, -1])) for row in chips) > 0.999


def test_traffic_has_its_load_its_band_and_its_floor():
    iq = rf.simulate("traffic", sample_rate=RATE, length=2**22, wifi_load=0.3, wifi_db=30, bluetooth_load=0)
    cells = np.abs(np.fft.fft(iq.reshape(-1, 128) * np.hanning(128))) ** 2
    frequencies, levels = np.fft.fftfreq(128, 1 / RATE), cells.mean(axis=1)
    busy = levels > 8 * np.quantile(levels, 0.2)
    assert busy.mean() == pytest.approx(0.3, abs=0.06)
    spectrum = cells[busy].mean(axis=0)
    assert spectrum[frequencies > 5.8e6].mean() < 0.05 * spectrum[frequencies < 5e6].mean()
