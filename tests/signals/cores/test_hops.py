from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, signal

import rffactory as rf
from rffactory.core.window import Window
from rffactory.recipe.load import load_recipe
from rffactory.signals.base import complete, render
from support import share_in_boxes


def test_a_hopper_that_would_miss_the_window_is_refused():
    link = {"duration": 1e-3, "period": 0.1, "hop_channels": 2, "hop_spacing": 1e3}
    with pytest.raises(rf.InputError, match="no burst falls"):
        rf.simulate("tone", sample_rate=1e4, length=100, start=0.05, **link)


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


@given(seed=st.integers(0, 10**6), length=st.sampled_from([500, 4000, 50_000]))
def test_an_example_holds_half_a_burst_or_is_half_full(seed, length):
    link = {"duration": 2e-3, "period": 14e-3, "hop_channels": 45, "hop_spacing": 1.7e5, "hop_used": 9}
    assert rendered("tone", link, length, seed, rate=1e6).on.sum() >= min(2000, length) / 2 - 1


def test_a_hop_on_the_edge_is_cut_and_not_folded():
    link = {"symbol_rate": 1e6, "duration": 1e-3, "period": 1e-3, "hop_channels": 2, "hop_spacing": 40e6}
    iq = rendered("psk", link | {"frequency": 26.9e6}, 28_000).iq
    frequencies, density = signal.welch(iq, RATE, return_onesided=False)
    assert density[(frequencies > -6.8e6) & (frequencies < 0)].max() < 1e-3 * density.max()


def drawn(recipe, label, lengths_ms):
    """The settings of a unit that is in the mode with bursts of these lengths."""
    [component] = load_recipe(recipe, ["models={}", "sweeps={}", "embeddings={}"]).design.classes[label].components
    units = (component.source.draw(np.random.default_rng(seed)) for seed in range(100))
    values = next(unit for unit in units if min(abs(unit["duration"] * 1e3 - np.array(lengths_ms))) < 0.002)
    return component.source.kind, values | {"hop_level_db": 0, "reply_db": 0}


def measured(kind, values):
    """Each burst's start, length, centre and width, from samples of the whole 2.4 GHz band or of its middle."""
    iq, rate = rendered(kind, values, 2**21, seed=1, rate=42e6).iq, 42e6
    found = []
    for [span] in ndimage.find_objects(ndimage.label(iq != 0)[0]):
        frequencies = np.fft.fftshift(np.fft.fftfreq(span.stop - span.start, 1 / rate))
        share = np.cumsum(np.fft.fftshift(np.abs(np.fft.fft(iq[span])) ** 2))
        low, high = np.interp([0.02, 0.98], share / share[-1], frequencies)
        if span.start and span.stop < len(iq) and max(-low, high) < 19e6:
            found.append((span.start / rate, (span.stop - span.start) / rate, (low + high) / 2, high - low))
    return np.array(found).T


@pytest.mark.parametrize(
    ("recipe", "label", "lengths_ms", "interval_ms", "first_mhz", "spacing_mhz", "width_mhz"),
    [
        ("drone_paper", "DJI", [2.18], 14, 2404, 1.7, 1.2),
        ("drone_paper", "FutabaT7", [1.7], 8, 2405.376, 2.048, 1.7),
        ("drone_paper", "FutabaT14", [1.4], 15, 2405.376, 3.072, 1.7),
        ("drone_paper", "FutabaT14", [0.6], 6.3, 2405.376, 2.048, 1.7),
        ("drone_paper", "Graupner", [1.9, 3.7], 5, 2404.03, 1.014, 0.27),
        ("drone_paper", "Taranis", [4.4], 9, None, 1.5, 0.15),
        ("drone_paper", "Taranis", [3.1], 9, None, 1.5, 0.22),
        ("drone_paper", "Turnigy", [1.3], 3.85, 2400.5, 0.5, 0.6),
        ("drone_links", "ExpressLRS", [1.507], 2, 2400.4, 1, 0.81),
        ("drone_links", "OcuSync_control", [0.501], None, 2401, 2, 1.1),
    ],
)
def test_each_link_has_its_published_bursts_and_grid(
    recipe, label, lengths_ms, interval_ms, first_mhz, spacing_mhz, width_mhz
):
    kind, values = drawn(recipe, label, lengths_ms)
    starts, lengths, centres, widths = measured(kind, values)
    assert sorted(set((lengths * 1e3).round(3))) == pytest.approx(lengths_ms, abs=0.002)
    assert np.median(widths) / 1e6 == pytest.approx(width_mhz, rel=0.2)
    steps = (centres / 1e6 + 2440 - (first_mhz or 2440 + centres[0] / 1e6)) / spacing_mhz
    np.testing.assert_allclose(steps, steps.round(), atol=0.12 / spacing_mhz)
    waits = np.diff(starts) * 1e3 / (interval_ms or values["period"] * 1e3)
    np.testing.assert_allclose(waits, waits.round(), atol=0.01)
