import numpy as np
import pytest

from rffactory.dsp.boxes import FIRST_FRAMES, frame_weights, pool_frames, power_cells, ranked
from rffactory.dsp.short_fft import twiddles
from rffactory.dsp.templates import SIZES, TILE_BINS, template_scores
from support import noise


@pytest.mark.parametrize("n_fft", [16, 32, 64, 512, 1024, 8192])
def test_power_cells_equal_numpys(n_fft):
    frames = noise(5 * n_fft).reshape(5, n_fft)
    cells, levels = power_cells(frames, twiddles(n_fft))
    expected = np.fft.fftshift(np.abs(np.fft.fft(frames.astype(complex))) ** 2, axes=1)
    np.testing.assert_allclose(cells, expected, atol=1e-5 * n_fft)
    np.testing.assert_allclose(levels, np.median(expected.reshape(5, 8, -1).mean(axis=2), axis=1), rtol=1e-5)


def test_ripple_counts_for_less_under_traffic():
    levels = np.repeat(np.float32([1, 10]), FIRST_FRAMES)
    clear, covered = pool_frames(np.outer(levels, np.float32([1, 2])), *frame_weights(levels)) / FIRST_FRAMES
    assert clear.tolist() == [1, 2]
    assert covered[0] == pytest.approx(1) and 1 < covered[1] < 1.5


def test_a_large_box_outranks_a_small_one_of_nearly_its_score_but_not_a_strong_one():
    small, large, strong = [0, 4, 0, 4, 5], [0, 64, 0, 64, 4.5], [0, 4, 0, 4, 20]
    assert ranked(np.array([small, large, strong])).tolist() == [strong, large, small]


@pytest.mark.parametrize(("first", "low"), [(40, 90), (0, 0), (84, 232)])
def test_the_template_of_a_bursts_own_size_scores_best_and_as_theory_has_it(first, low):
    blocks = np.full((100, 256), FIRST_FRAMES, np.float32)
    blocks[first : first + 16, low : low + 24] *= 1.5
    scores = template_scores(blocks, np.array([first * FIRST_FRAMES, (first + 16) * FIRST_FRAMES, low, low + 24, 0.0]))
    assert SIZES[np.argwhere(scores == scores.max())].tolist() == [[16, 24 // TILE_BINS]]
    assert scores.max() == pytest.approx(0.5 * np.sqrt(16 * FIRST_FRAMES * 24))
