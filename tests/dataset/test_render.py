import numpy as np
import pytest

import rffactory as rf
from support import THREE_SNRS, build, decibels, mean_power, peak_hz, share_in_boxes

PAIR = """
classes:
  pair:
    components:
      - {simulate: tone, frequency: 60 kHz, duration: 4 ms}
      - {simulate: lfm, frequency: -50 kHz, bandwidth: 30 kHz, duration: 8 ms, gain_db: -6}
"""


def test_parts_rebuild_mixed_at_the_labelled_snr(small):
    dataset = rf.open_dataset(small)
    for row, example in dataset.examples.iterrows():
        signal, noise = dataset.parts(row)
        assert np.array_equal(signal + noise, dataset.mixed[row])
        if example["label"] == "nothing":
            assert not signal.any()
            assert mean_power(noise) == pytest.approx(1, abs=1e-4)
        else:
            on = mean_power(signal[signal != 0])
            assert decibels(on / mean_power(noise)) == pytest.approx(example["snr_db"], abs=0.01)
            assert on + mean_power(noise) == pytest.approx(1, abs=1e-4)


def test_no_two_examples_share_noise(small):
    dataset = rf.open_dataset(small)
    noises = np.array([dataset.parts(row)[1] for row in range(len(dataset))])
    noises /= np.linalg.norm(noises, axis=1, keepdims=True)
    assert np.abs(noises @ noises.conj().T - np.eye(len(noises))).max() < 5 / np.sqrt(noises.shape[1])


@pytest.mark.parametrize("offset", ["{uniform: [-20 kHz, 20 kHz]}", "-70 kHz"])  # the second wraps the chirp round
def test_two_components_keep_their_boxes_through_a_frequency_offset(tmp_path, offset):
    dataset = build(tmp_path, f"{THREE_SNRS}{PAIR}channel: [{{kind: frequency_offset, offset: {offset}}}]")
    for row, example in dataset.examples.iterrows():
        tone = dataset.boxes(row)[0]
        assert (tone.low_hz + tone.high_hz) / 2 == pytest.approx(60e3 + example["frequency_offset.offset"])
        assert share_in_boxes(dataset.raw[row], dataset.boxes(row)) > 0.95
        signal, noise = dataset.parts(row)
        tone_snr = decibels(share_in_boxes(signal, [tone]) * mean_power(signal) * 4096 / 1000 / mean_power(noise))
        assert tone_snr == pytest.approx(example["snr_db"], abs=0.25)


def test_snr_of_the_sum_over_the_whole_record(tmp_path):
    dataset = build(tmp_path, f"{THREE_SNRS}{PAIR}snr_definition: {{over: record, per: sum}}")
    measured = [decibels(np.divide(*map(mean_power, dataset.parts(row)))) for row in range(len(dataset))]
    np.testing.assert_allclose(measured, dataset.examples["snr_db"], atol=0.01)


def test_snr_in_the_occupied_band(tmp_path):
    classes = "classes: {m: {simulate: psk, symbol_rate: 50 kHz, rolloff: 0.5}}\n"
    dataset = build(tmp_path, f"{THREE_SNRS}{classes}snr_definition: {{band: occupied}}")
    for row, snr_db in enumerate(dataset.examples["snr_db"]):
        signal, noise = dataset.parts(row)
        in_band = mean_power(noise) * share_in_boxes(noise, dataset.boxes(row))
        assert decibels(mean_power(signal) / in_band) == pytest.approx(snr_db, abs=0.5)


def test_a_real_recipe_is_real_and_keeps_its_snr(tmp_path):
    classes = (
        "classes: {a: {simulate: tone, frequency: {uniform: [20 kHz, 40 kHz]}}, b: {simulate: psk, symbol_rate: 9k}}"
    )
    dataset = build(tmp_path, f"{THREE_SNRS}real: true\n{classes}", until="report")
    assert dataset.mixed.dtype == dataset.raw[0].dtype == np.float32
    for row, example in dataset.examples.iterrows():
        assert decibels(np.divide(*map(mean_power, dataset.parts(row)))) == pytest.approx(example["snr_db"], abs=0.01)
        assert abs(peak_hz(dataset.raw[row])) == pytest.approx(example["frequency"], abs=6e3)
    fresh = [abs(peak_hz(dataset.torch("mixed", fresh_noise=True)[0][0].numpy())) for _ in range(20)]
    assert 19.9e3 < min(fresh) < 30e3 < max(fresh) < 40.1e3


def test_the_receiver_acts_after_the_noise(tmp_path):
    dataset = build(
        tmp_path,
        f"{THREE_SNRS}classes: {{a: {{background: true}}}}\nreceiver: {{kind: quantize, bits: 8, headroom_db: 14}}",
    )
    step = 0.5**0.5 * 10 ** (14 / 20) / 128
    assert mean_power(dataset.mixed[0] - sum(dataset.parts(0))) == pytest.approx(2 * step**2 / 12, rel=0.05)
    assert len(np.unique(dataset.mixed[0].real)) <= 256
