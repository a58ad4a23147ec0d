import numpy as np
import pytest

import rffactory as rf
from rffactory.detect.alarms import Background
from rffactory.detect.capture import as_capture
from rffactory.detect.pooling import Hearing
from rffactory.detect.windows import Windows
from support import RATE, noise


def test_a_long_faint_signal_is_heard_without_any_burst(small):
    card = rf.load_model(small / "models/cnn").card
    steady = np.log([1e-4, 0.999, 1e-4, 1e-3])
    windows = Windows(as_capture(noise(500_000), RATE, card), card)
    result = Hearing(
        windows, lambda batch: (np.tile(steady, (len(batch), 1)), np.zeros((len(batch), 0))), None
    ).prediction()
    assert [(found.label, found.start_s, found.end_s) for found in result.detections] == [("modem", 0, 2)]


@pytest.mark.parametrize(("length", "evidence", "is_heard"), [(1024, 1, True), (700, 1, False), (700, 9, True)])
def test_a_padded_capture_must_pass_what_background_scores(small, length, evidence, is_heard):
    background = Background.of(np.random.default_rng(0).exponential(size=2000), 1, is_busy=False)  # 1 in 300 pass 5.7
    card = rf.load_model(small / "models/cnn").card.model_copy(update={"background_scores": background})
    windows = Windows(as_capture(noise(length), RATE, card), card)
    heard = Hearing(windows, lambda batch: (np.array([[-30, evidence, -30, 0]]), np.zeros((1, 0))), None)
    assert bool(heard.prediction().detections) == is_heard
