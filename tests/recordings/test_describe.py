import numpy as np
import pytest

import rffactory as rf
from rffactory.recordings.describe import doubts
from support import RATE, carrier, noise


@pytest.mark.parametrize(("true", "wrong", "stored", "zero"), [("cu8", "ci8", "u1", 128), ("ci8", "cu8", "i1", 0)])
def test_samples_read_with_the_wrong_sign_are_doubted(tmp_path, true, wrong, stored, zero):
    (np.rint(noise(4000, level=10).view(np.float32)) + zero).astype(stored).tofile(path := tmp_path / "a.bin")
    assert doubts(rf.open_recording(path, RATE, true)) == []
    [doubt] = doubts(rf.open_recording(path, RATE, wrong))
    assert f"Is the datatype {true}, and not {wrong}?" in doubt


def test_a_full_scale_tone_is_not_doubted_but_a_rate_with_no_prefix_is(tmp_path):
    np.rint(127 * carrier(4000, 12_345).view(float)).astype("i1").tofile(path := tmp_path / "a.ci8")
    assert doubts(rf.open_recording(path, RATE)) == []
    assert doubts(rf.open_recording(path, 250)) == ["The sample rate is only 250 Hz. Does it lack a k or an M?"]
