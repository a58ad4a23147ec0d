from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest
import torch

import rffactory as rf
from rffactory.dsp.bursts import survey
from rffactory.dsp.traffic import traffic_in
from support import RATE, noise, run


def test_a_signal_that_was_never_taught_is_unknown(small, devices):
    untaught = {"symbol_rate": 8e3, "deviation": 40e3, "duration": 0.05, "start": 0.04}
    iq = rf.simulate("fsk", sample_rate=RATE, length=32768, **untaught) + noise(32768, level=0.1)
    for folder in (small / "models/cnn", devices / "models/best"):
        result = rf.load_model(folder).predict(iq, RATE)
        assert {result.label, *(found.label for found in result.detections)} == {"unknown"}
        assert result.detections
        assert rf.load_model(folder, closed_set=True).predict(iq, RATE).label in result.notes[-1]


def test_a_loud_burst_that_the_model_takes_for_empty_air_is_unknown_but_a_step_in_gain_is_not(small):
    model, floor = rf.load_model(small / "models/cnn"), noise(32768, level=0.1)
    with torch.no_grad():
        model.network.head.bias[model.classes.index("nothing")] += 1000
    iq = floor + rf.simulate("ofdm", sample_rate=RATE, length=32768, spacing=2e3, duration=0.05, start=0.04)
    result = model.predict(iq, RATE)
    [found] = result.detections
    assert (result.label, found.label) == ("unknown", "unknown")
    assert (found.start_s, found.end_s) == pytest.approx((0.04, 0.09), abs=2e-3)
    stepped = floor * np.repeat(np.float32([1, 10, 1, 1]), 8192)
    for quiet in (model.predict(stepped, RATE), model.with_card(ignores=True).predict(iq, RATE)):
        assert (quiet.label, quiet.detections) == ("nothing", [])


def test_the_pieces_of_known_traffic_are_not_unknown(small):
    model, floor = rf.load_model(small / "models/cnn"), noise(65536, level=0.1)
    with torch.no_grad():
        model.network.head.bias[model.classes.index("nothing")] += 1000
    packets = {"sample_rate": RATE, "length": 65536, "spacing": 2e3}
    whole = floor + rf.simulate("ofdm", **packets, duration=0.04, period=0.1, start=0.02)
    iq = whole + rf.simulate("ofdm", **packets, duration=0.01, start=0.08, subcarriers=24)
    traffic = traffic_in(survey(whole, window=1024), RATE)
    assert model.predict(iq, RATE).label == "unknown"
    assert model.with_card(traffic=traffic).predict(iq, RATE).label == "nothing"


def test_a_model_can_be_taught_to_ignore_a_signal(tmp_path):
    recipe = """
    sample_rate: 250 kHz
    length: 512
    classes: {beacon: {simulate: tone}, modem: {simulate: psk, symbol_rate: 30 kHz}}
    examples_per_class: 60
    snr_db: 10
    audit: false
    models: {plain: &cnn {epochs: 20, width: 4}, taught: {<<: *cnn, ignore: {simulate: psk, symbol_rate: 80 kHz}}}
    """
    models = Path(run(tmp_path, dedent(recipe), "--until=models")["folder"], "models")
    wide, own = (
        rf.simulate("psk", sample_rate=RATE, length=512, symbol_rate=rate) + noise(512, level=0.3)
        for rate in (80e3, 30e3)
    )
    plain, taught = (rf.load_model(models / name, closed_set=True) for name in ("plain", "taught"))
    assert [model.predict(iq, RATE).label for model in (plain, taught) for iq in (own, wide)] == ["modem"] * 3 + [
        "unknown"
    ]
