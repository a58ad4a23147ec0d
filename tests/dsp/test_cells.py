import numpy as np
import pytest

from rffactory.dsp.cells import BLOCK_FRAMES, frame_weights, pool_frames, power_cells
from rffactory.dsp.short_fft import twiddles
from support import noise


@pytest.mark.parametrize("n_fft", [16, 32, 64, 512, 1024, 8192])
def test_power_cells_equal_numpys(n_fft):
    frames = noise(5 * n_fft).reshape(5, n_fft)
    cells, levels = power_cells(frames, twiddles(n_fft))
    expected = np.fft.fftshift(np.abs(np.fft.fft(frames.astype(complex))) ** 2, axes=1)
    np.testing.assert_allclose(cells, expected, atol=1e-5 * n_fft)
    np.testing.assert_allclose(levels, np.median(expected.reshape(5, 8, -1).mean(axis=2), axis=1), rtol=1e-5)


def test_ripple_counts_for_less_under_traffic():
    levels = np.repeat(np.float32([1, 10]), BLOCK_FRAMES)
    clear, covered = pool_frames(np.outer(levels, np.float32([1, 2])), *frame_weights(levels)) / BLOCK_FRAMES
    assert clear.tolist() == [1, 2]
    assert covered[0] == pytest.approx(1) and 1 < covered[1] < 1.5
