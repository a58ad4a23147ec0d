import numpy as np
import pytest

from rffactory.detect.alarms import Background, alarming


def test_thresholds_follow_an_exponential_tail_and_are_cautious_past_what_was_measured():
    found = [Background.of(np.random.default_rng(seed).exponential(size=2000), 1, is_busy=True) for seed in range(40)]
    for chance, wanted in ((0.1, np.log(10)), (1e-3, np.log(1000)), (1e-6, np.log(2000) + 3 * np.log(500))):
        assert np.mean([one.threshold(chance) for one in found]) == pytest.approx(wanted, rel=0.1)


def test_background_alarms_no_more_than_asked_and_faint_windows_that_agree_do():
    rng = np.random.default_rng(0)
    background = Background.of(rng.exponential(size=20_000), 1, is_busy=True)
    bursts = rng.exponential(size=400_000)
    evidence = np.maximum(bursts, np.roll(bursts, 1))[:, None]  # each lies in two windows
    heard = alarming(evidence, np.zeros(evidence.shape, int), background, 1e-3)[:, 0]
    assert 20 < (np.diff(np.flatnonzero(heard)) > 26).sum() < 1e-3 * 200_000
    faint = np.tile([[5.0], [5], [-9], [-9]], (10, 1))
    assert alarming(faint, np.zeros((40, 1), int), background, 1e-3).sum() >= 16
    assert not alarming(faint, np.arange(40)[:, None] // 4, background, 1e-3).any()
