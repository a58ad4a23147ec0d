import json

import numpy as np
import pytest

import rffactory as rf
from support import RATE, cli, noise, pulses, through_receiver


@pytest.fixture(scope="module")
def model(small):
    return rf.load_model(small / "models/cnn")


def chirp(rate, frequency, seconds=0.04, start=0.02, level=0.1):
    settings = {"bandwidth": 60e3, "duration": 0.002, "start": start, "frequency": frequency}
    sent = rf.simulate("lfm", sample_rate=rate, length=round(seconds * rate), **settings)
    return sent + noise(len(sent), level=level)


@pytest.mark.parametrize(("rate", "frequency"), [(RATE, -50e3), (125e3, 10e3), (1e6, 0), (1e6, 375e3), (2.4e6, -1e6)])
def test_a_burst_is_found_in_place_at_any_rate_and_gain(model, rate, frequency):
    results = [model.predict(chirp(rate, frequency) * gain, sample_rate=rate) for gain in (1, 1e-3, 1e3)]
    for result in results:
        [found] = result.detections
        assert result.label == found.label == "sweep"
        assert result.confidence == pytest.approx(results[0].confidence, abs=1e-3)
        assert (found.start_s, found.end_s) == pytest.approx((0.02, 0.022), abs=0.001)
        assert (found.low_hz, found.high_hz) == pytest.approx((frequency - 30e3, frequency + 30e3), abs=20e3)
        assert bool(result.notes) == (rate != RATE)


def test_a_short_capture_is_filled_with_its_own_noise(model):
    assert model.predict(chirp(RATE, 0, seconds=0.003, start=0.0005), RATE).label == "sweep"


def test_a_signal_that_never_stops_is_not_taken_for_the_receiver(model):
    for kind, settings, label in (("tone", {}, "beacon"), ("psk", {"symbol_rate": 30e3, "order": 4}, "modem")):
        iq = rf.simulate(kind, sample_rate=RATE, length=50_000, frequency=40e3, **settings) + noise(50_000, level=0.3)
        assert [found.label for found in model.predict(iq, RATE).detections] == [label]


@pytest.mark.parametrize("iq", [noise(50_000), np.zeros(5000, np.complex64), np.zeros(1, np.complex64)])
def test_empty_air_is_background_or_unknown(model, devices, iq):
    results = model.predict(iq, RATE), rf.load_model(devices / "models/best").predict(iq, RATE)
    assert [(result.label, result.detections) for result in results] == [("nothing", []), ("unknown", [])]
    assert sum(results[1].scores.values()) == pytest.approx(1)


def test_a_device_is_known_on_the_other_ones_carrier_and_receiver(devices, tmp_path):
    sent = pulses(32768, width=100, period=300, count=30, start=5000, frequency=-20e3)
    through_receiver(sent, 99, spur_hz=100e3, level=0.2).tofile(tmp_path / "heard.iq")
    result = cli(
        "predict",
        devices / "models/best",
        tmp_path / "heard.iq",
        "--datatype",
        "cf32",
        "--sample-rate",
        "250k",
        "--json",
    )
    [answer] = json.loads(result.stdout)
    assert (answer["file"], answer["label"]) == (str(tmp_path / "heard.iq"), "quick")
    assert [found["label"] for found in answer["detections"]] == ["quick"]


def test_one_bad_file_does_not_cost_the_others_their_answers(small, tmp_path):
    chirp(RATE, 0).tofile(tmp_path / "good.cf32")
    result = cli("predict", small / "models/cnn", tmp_path / "gone.cf32", tmp_path / "good.cf32", "--sample-rate", RATE)
    assert result.exit_code == 2
    assert "good.cf32: sweep" in result.stdout
    assert "gone.cf32: there is no such file" in result.stderr


@pytest.mark.parametrize(
    ("iq", "rate", "message"),
    [
        (noise(9), None, "needs the samples' rate"),
        (np.ones((2, 9)), RATE, "one row"),
        (np.r_[1, np.nan], RATE, "sample 1"),
        (noise(9), 2.4, "Check its unit"),
    ],
)
def test_bad_samples_are_refused(model, iq, rate, message):
    with pytest.raises(rf.InputError, match=message):
        model.predict(iq, rate)


def test_an_option_that_overrules_the_file_is_noted(small, tmp_path):
    noise(2000).tofile(tmp_path / "a.cf32")
    result = cli("predict", small / "models/cnn", tmp_path / "a.cf32", "--sample-rate", RATE, "--datatype", "cu8")
    assert "though the file says cf32_le" in result.stdout
