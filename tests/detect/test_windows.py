import numpy as np
import pytest

import rffactory as rf
from rffactory.detect.capture import as_capture
from rffactory.detect.windows import Windows
from support import RATE, carrier, mean_power, noise


def test_a_short_capture_of_a_receivers_own_noise_is_padded_with_more_of_it(small):
    card = rf.load_model(small / "models/cnn").card
    card = card.model_copy(update={"window": card.window.model_copy(update={"length": 32768})})
    coloured = np.convolve(noise(4097), [1, 0.25], "valid").astype(np.complex64)
    [(padded, _)] = Windows(as_capture(coloured, RATE, card), card)
    levels = [
        [np.vdot(iq[: -lag or None], iq[lag:]).real / len(iq) for lag in (0, 1)] for iq in (coloured, padded[:14_000])
    ]
    assert levels[1] == pytest.approx(levels[0], rel=0.3)


def test_a_spur_goes_on_through_the_padding_and_a_burst_does_not(small):
    card = rf.load_model(small / "models/cnn").card
    card = card.model_copy(update={"window": card.window.model_copy(update={"length": 32768})})
    spur, levels = carrier(4096, 40e3), []
    for sent in (spur, spur * (np.arange(4096) // 1024 == 2)):
        [(padded, _)] = Windows(as_capture(sent + noise(4096, level=0.3), RATE, card), card)
        levels.append(mean_power(padded[:14_000]))
    assert levels == pytest.approx([1.09, 0.09], rel=0.2)
