import numpy as np
import pytest

import rffactory as rf
from rffactory.live import blocks
from rffactory.live.sources import Source
from rffactory.live.watch import watch
from rffactory.recordings.datatypes import parse_datatype
from support import RATE, noise


def watched(small, chunks):
    source = Source("radio", (chunk.view("V8") for chunk in chunks), RATE, parse_datatype("cf32"), False, None)
    return [line for line, _ in watch(rf.load_model(small / "models/cnn"), source, false_alarms=6, threads=2)]


def test_a_source_at_another_pace_is_remarked_on(small, monkeypatch):
    monkeypatch.setattr(blocks, "PACED_S", 0)
    lines = [line for line in watched(small, [noise(500_000)]) if line["state"] == "running"]
    assert [line["start_s"] for line in lines] == [0, 1]
    assert (lines[0]["warning"], "not 250 kS/s" in lines[1]["warning"]) == (None, True)


def test_shorts_taken_for_floats_are_refused(small):
    with pytest.raises(rf.InputError, match=r"radio: read as cf32.*ci16 for interleaved shorts"):
        watched(small, [(noise(20_000).view(np.float32) * 100).astype(np.int16)])
