import json

import numpy as np
import pandas as pd
import pytest
import sigmf

import rffactory as rf
from rffactory.detect.result import Detection, Prediction
from rffactory.exports.detections import as_text, write_annotations
from support import cli, noise, pulses, through_receiver


def test_a_signal_across_the_edge_is_marked_on_both_sides_of_samples_that_a_browser_sees(tmp_path):
    noise(1000).tofile(capture := tmp_path / "a_433M_250k.cf32")
    result = Prediction("a", 1, [Detection(0, 1e-3, 100e3, 135e3, "a", 1)], {}, [])
    meta = write_annotations(rf.open_recording(capture), result, tmp_path / "marked")
    notes, data = json.loads(meta.read_text())["annotations"], meta.with_suffix(".sigmf-data")
    edges = [note[f"core:freq_{side}_edge"] - 433e6 for note in notes for side in ("lower", "upper")]
    assert edges == [100e3, 125e3, -125e3, -115e3]
    assert (data.samefile(capture), data.is_symlink()) == (True, False)


def test_detections_are_written_as_csv_and_sigmf_and_nothing_is_overwritten(devices, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    iq = through_receiver(pulses(32768, width=100, period=300, count=30, start=5000, frequency=-20e3), 99)
    iq.tofile("=g001_433.92M_250k.cf32")
    np.save("packed.npy", iq)
    noise(32768).tofile("idle.cf32")
    command = (
        "predict",
        devices / "models/best",
        "=g001_433.92M_250k.cf32",
        "packed.npy",
        "idle.cf32",
        "--sample-rate=250k",
    )
    assert cli(*command, "--output", "found.csv", "--sigmf", "marked").exit_code == 0
    table = pd.read_csv("found.csv")
    assert table["file"].tolist() == ["'=g001_433.92M_250k.cf32", "packed.npy", "idle.cf32"]
    assert (table["label"].tolist(), as_text("-1+1")) == (["quick", "quick", "unknown"], "'-1+1")
    for name, centre in (("=g001_433.92M_250k.cf32", 433.92e6), ("packed.npy", 0)):
        marked = sigmf.fromfile(f"marked/{name}.sigmf-meta")
        marked.validate()
        [note] = marked.get_annotations()
        assert np.array_equal(marked.read_samples(), iq)
        assert note["core:sample_start"] == pytest.approx(5000, abs=500)
        assert note["core:freq_lower_edge"] < centre - 20e3 < note["core:freq_upper_edge"]
    for option in (("--output", "found.csv"), ("--sigmf", "marked")):
        assert "is there already" in cli(*command, *option).stderr
