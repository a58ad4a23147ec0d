import numpy as np
import pytest

import rffactory as rf
from rffactory.core.window import Window
from rffactory.recordings.cut import Cut, cut_clip
from rffactory.recordings.index import survey_of
from support import (
    DEVICES,
    SHORT,
    build,
    carrier,
    decibels,
    likeness,
    mean_power,
    noise,
    peak_hz,
    pulses,
    record_devices,
    refusal,
    share_in_boxes,
    splits_of_files,
    through_receiver,
)


def test_the_captures_own_snr_and_the_effective_one_are_columns(tmp_path):
    through_receiver(
        pulses(200_000, width=3000, period=9000, count=20, start=5000, frequency=3e4), 0, level=0.3
    ).tofile(tmp_path / "a.cf32")
    table = build(tmp_path, SHORT + "classes: {a: {recordings: a.cf32, sample_rate: 250k}}", until="examples").examples
    np.testing.assert_allclose(table["recorded_snr_db"], -20 * np.log10(0.3), atol=1)
    np.testing.assert_allclose(table["effective_snr_db"], -10 * np.log10(0.09 + 10 ** (-table["snr_db"] / 10)), atol=1)


@pytest.mark.parametrize("decimator", ["flat", "chebyshev"])
def test_a_wider_capture_is_cropped_only_when_the_recipe_gives_a_centre(tmp_path, decimator):
    inside = 0.2 * pulses(2**19, width=4000, period=40_000, count=12, start=9000, frequency=230e3, rate=1e6)
    outside = pulses(2**19, width=4000, period=40_000, count=12, start=29_000, frequency=-300e3, rate=1e6)
    through_receiver(inside + outside, 0).tofile(tmp_path / "a_433M_1000k.cf32")
    text = SHORT + "classes: {a: {recordings: a_433M_1000k.cf32, retune: false}}\n"
    assert set(build(tmp_path, text).examples["recorded_offset_hz"].round(-4)) == {-300e3}
    dataset = build(tmp_path, f"{text}center_frequency: 433.2 MHz\ndecimator: {decimator}")
    assert {round(peak_hz(iq), -3) for iq in dataset.raw} == {30e3}
    assert "not all of the recipe's band" in refusal(tmp_path, f"{text}center_frequency: 434 MHz")


def test_a_wider_noise_is_heard_in_all_its_band(tmp_path):
    (noise(2**18) + carrier(2**18, 400e3, 1e6)).astype(np.complex64).tofile(tmp_path / "a.cf32")
    dataset = build(tmp_path, SHORT + "classes: {a: {background: true}}\nnoise: {recordings: a.cf32, sample_rate: 1M}")
    assert 1 <= sum(np.abs(np.fft.fft(iq)).max() > 1000 for iq in dataset.mixed) <= 15


@pytest.mark.parametrize("settings", ["clean: true", "clean: false"])
def test_a_narrower_capture_has_no_empty_edges(tmp_path, settings):
    through_receiver(
        pulses(200_000, width=3000, period=9000, count=20, start=5000, frequency=3e4), 0, level=0.3
    ).tofile(tmp_path / "a.cf32")
    dataset = build(
        tmp_path, SHORT + f"snr_db: 30\nclasses: {{a: {{recordings: a.cf32, sample_rate: 100k, {settings}}}}}"
    )
    levels = np.median(np.abs(np.fft.fft(dataset.mixed[:] * np.hanning(2048))).reshape(30, 8, -1), axis=(0, 2))
    assert levels.max() / levels.min() < 1.4


def test_examples_are_the_transmitter_on_a_random_carrier(devices):
    dataset = rf.open_dataset(devices)
    assert all(len(splits) == 1 for splits in splits_of_files(dataset).values())
    peaks = []
    for row, example in dataset.examples.query("label == 'slow'").iterrows():
        iq, shift = dataset.raw[row], example["shift_hz"]
        start = 9000 + 500 * int(example["source"][5])
        sent = pulses(32768, width=400, period=900, count=10, start=start, frequency=-20e3 + shift)
        assert likeness(iq, sent[example["start_sample"] :][:2048]) > 0.98
        assert abs(np.mean(iq * carrier(2048, -100e3 - shift))) < 0.003  # the spur was at 0.05
        assert np.mean(iq == 0) > 0.4
        assert share_in_boxes(iq, dataset.boxes(row)) > 0.95
        signal, added = dataset.parts(row)
        assert decibels(mean_power(signal[signal != 0]) / mean_power(added)) == pytest.approx(
            example["snr_db"], abs=0.01
        )
        peaks.append(peak_hz(iq))
    assert min(peaks) < -80e3 < 80e3 < max(peaks)


def test_retune_and_clean_can_be_switched_off(tmp_path):
    record_devices(tmp_path, 3)
    dataset = build(tmp_path, DEVICES, "--set", "classes.quick.retune=false", "--set", "classes.slow.clean=false")
    for row, example in dataset.examples.iterrows():
        if example["label"] == "quick":
            assert peak_hz(dataset.raw[row]) == pytest.approx(40e3, abs=200)
        else:
            recorded = np.fromfile(tmp_path / example["source"], np.complex64)[example["start_sample"] :][:2048]
            assert likeness(dataset.raw[row], recorded) > 0.99999


@pytest.mark.parametrize(("rate", "frequency"), [(1e6, 400e3), (125e3, 30e3)])
def test_a_capture_at_another_rate_keeps_its_timing(tmp_path, rate, frequency):
    (tmp_path / "a").mkdir()
    for number in range(3):
        sent = pulses(2**17, width=rate // 500, period=2**17, count=1, start=60_000, frequency=frequency, rate=rate)
        through_receiver(sent, number).tofile(tmp_path / "a" / f"{number}.cf32")
    classes = f"classes: {{a: {{recordings: a, sample_rate: {rate}}}}}"
    dataset = build(tmp_path, f"sample_rate: 250 kHz\nlength: 2048\nexamples_per_class: 12\n{classes}")
    for iq, shift in zip(dataset.raw, dataset.examples["shift_hz"], strict=True):
        assert np.sum(np.abs(iq) > 0.5) == pytest.approx(500, abs=10)
        assert peak_hz(iq) == pytest.approx(frequency + shift, abs=200)


def test_a_window_that_holds_only_a_gap_of_a_burst_has_no_box_for_it(tmp_path):
    sent = pulses(32768, width=100, period=1000, count=9, start=9000, frequency=40e3)
    through_receiver(sent, 0).tofile(tmp_path / "a.cf32")
    recording, window = rf.open_recording(tmp_path / "a.cf32", 250e3), Window(sample_rate=250e3, length=2048)
    found = survey_of(recording, window)
    trains = [found.bursts[0]._replace(start=start, stop=stop) for start, stop in ((9000, 10_700), (11_000, 17_100))]
    clips = [
        cut_clip(recording, found, Cut(at, (0, 32768), trains, 40e3, 0, True), window, None) for at in (9800, 10_300)
    ]
    assert [len(clip.boxes) for clip in clips] == [2, 1]
    assert not clips[1].on[:600].any()


def test_every_busy_vector_comes_once_before_any_comes_twice(tmp_path):
    levels = np.tile([1, 1e-3, 0.2, 1e-3], 5).repeat(512)
    levels[512 + 100 : 512 + 110] = 0.11  # a click in a quiet vector, which only its peak shows
    for number in range(3):
        (levels * noise(len(levels), number)).astype(np.complex64).tofile(tmp_path / f"{number}.cf32")
    text = """
sample_rate: 1 MHz
length: 512
examples_per_class: 44
split: {train: 0.5, val: 0.25, test: 0.25}
classes: {a: {recordings: "*.cf32", sample_rate: 1 MHz, vectors: true}}
"""
    table = build(tmp_path, text, until="raw").examples
    assert table["source"].nunique() == 3
    for split, own in table.groupby("split"):
        assert sorted(own["start_sample"] // 512) == sorted([1, *range(0, 20, 2)] * (2 if split == "train" else 1))
