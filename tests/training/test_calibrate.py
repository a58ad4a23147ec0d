import json

import numpy as np
import pytest
from scipy.special import softmax

from rffactory.training.calibrate import _temperature
from support import RATE


def test_the_temperature_undoes_overconfidence():
    rng = np.random.default_rng(0)
    logits = 2 * rng.normal(size=(5000, 4))
    targets = rng.multinomial(1, softmax(logits, axis=1)).argmax(axis=1)
    assert _temperature(3 * logits, targets) == pytest.approx(3, rel=0.07)


def test_the_report_says_how_much_background_stands_behind_the_alarm(small):
    found = json.loads((small / "report/metrics.json").read_text())["models"]["cnn"]["rejection"]
    assert found["background_s"] == pytest.approx(80 * 1024 / RATE)
    assert (found["upper_bound_per_hour"], found["needed_s"]) == (pytest.approx(10_800 / found["background_s"]), 1800)
    assert "30 min" in (small / "report/index.html").read_text()
