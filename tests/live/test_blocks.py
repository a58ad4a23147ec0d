import time

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rffactory.live import blocks
from rffactory.live.blocks import Blocks


@given(sizes=st.lists(st.integers(0, 250), max_size=12))
def test_blocks_hold_every_sample_once_however_they_arrive(sizes):
    stream = np.arange(sum(sizes))
    cut = list(Blocks(iter(np.split(stream.view("V8"), np.cumsum(sizes, dtype=int))), 8, 1e-3, 100, 10))
    assert [value for block in cut for value in block.samples.view(int)[block.repeated :]] == stream.tolist()
    assert all(block.samples.view(int)[0] == block.first for block in cut)


def test_a_slow_listener_loses_whole_blocks_and_they_are_counted():
    cut, heard = Blocks(iter(np.zeros((20, 100), "V8")), 8, 1e9, 100, 10), 0
    for block in cut:
        time.sleep(0.1)
        heard += len(block.samples) - block.repeated
    assert (heard + cut.dropped, cut.dropped % 100, cut.dropped >= 1500) == (2000, 0, True)


def test_a_source_that_stops_gives_up_its_last_samples_and_is_heard_again(monkeypatch):
    def chunks():
        yield np.zeros(30, "V8")
        time.sleep(0.1)
        yield None
        time.sleep(1.5)
        yield np.zeros(100, "V8")

    monkeypatch.setattr(blocks, "STOPPED_S", 0.05)
    said = [block and (block.first, len(block.samples)) for block in Blocks(chunks(), 8, 1e-3, 100, 10)]
    assert list(dict.fromkeys(said)) == [(0, 30), None, (30, 100)]
