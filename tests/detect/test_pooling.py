import numpy as np
import pytest

import rffactory as rf
from rffactory.detect.alarms import Background
from rffactory.detect.capture import as_capture
from rffactory.detect.pooling import Hearing
from rffactory.detect.windows import Windows
from support import RATE, noise

TONE = np.exp(0.3j * np.arange(8192)).astype(np.complex64)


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


@pytest.mark.parametrize("has_own", [True, False])
def test_a_loud_stranger_is_unknown_but_does_not_make_the_sender_beside_it_so(small, has_own):
    card = rf.load_model(small / "models/cnn").card.model_copy(update={"unknown_beyond": [2, 1.5, 1.2, 1]})
    level = np.repeat([0, has_own, has_own, 0, 3, 0, 0, 0], 1024)
    windows = Windows(as_capture(noise(len(level), level=0.03) + level.astype(np.complex64) * TONE, RATE, card), card)
    loudest = np.array([level[start : start + windows.size].max() for start in windows.starts])
    logits = np.where(loudest[:, None] > 0, [-9.0, 9, -9, -9], [-9, -9, -9, 9])
    offsets = np.where(loudest == 3, 5, 0.5)[:, None]
    result = Hearing(windows, lambda batch: (logits, offsets), None).prediction()
    assert result.label == ("modem" if has_own else "unknown")
    assert [found.label for found in result.detections] == ["modem"] * has_own + ["unknown"]
