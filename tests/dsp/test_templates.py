import numpy as np
import pytest

from rffactory.dsp.cells import BLOCK_FRAMES
from rffactory.dsp.templates import SIZES, TILE_BINS, template_scores


@pytest.mark.parametrize(("first", "low"), [(40, 90), (0, 0), (84, 232)])
def test_the_template_of_a_bursts_own_size_scores_best_and_as_theory_has_it(first, low):
    blocks = np.full((100, 256), BLOCK_FRAMES, np.float32)
    blocks[first : first + 16, low : low + 24] *= 1.5
    scores = template_scores(blocks, np.array([first * BLOCK_FRAMES, (first + 16) * BLOCK_FRAMES, low, low + 24, 0.0]))
    assert SIZES[np.argwhere(scores == scores.max())].tolist() == [[16, 24 // TILE_BINS]]
    assert scores.max() == pytest.approx(0.5 * np.sqrt(16 * BLOCK_FRAMES * 24))
