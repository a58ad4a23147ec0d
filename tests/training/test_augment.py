import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from rffactory.training.augment import augment, mirrored


def lines(name):
    """A steady carrier, 300 times over, after an augmentation."""
    images = torch.full((300, 64, 64), 0.2)
    images[:, 30:34] = 1
    return augment(images, [name], np.random.default_rng(0))


def slanted(images):
    return ((images[:, :, 31] - images[:, :, 32]).abs().amax(1) > 0.1).float().mean()


def test_only_full_rand_augment_slants_a_carrier():
    upright, full = lines("rand_augment_upright"), lines("rand_augment")
    assert slanted(upright) == 0 < slanted(full)
    assert full.min() >= 0
    assert full.max() <= 1


def test_a_crop_magnifies_by_no_more_than_its_area_allows():
    widths = (lines("crop")[:, :, 0] > 0.6).sum(1)
    assert 8 <= widths.max() <= 4 / np.sqrt(0.2 * 3 / 4) + 1
    assert widths.float().median() > 4


@given(seed=st.integers(0, 1000), start=st.integers(0, 8), low=st.integers(0, 4))
def test_a_mirrored_box_stays_on_its_burst(seed, start, low):
    picture = torch.zeros(1, 7, 12)
    picture[0, low : low + 2, start : start + 3] = 1
    turned, boxes = mirrored(
        picture, torch.tensor([[[0.0, start, start + 3, low, low + 2]]]), np.random.default_rng(seed)
    )
    _, start, end, low, high = boxes[0, 0].int().tolist()
    assert turned[0, low:high, start:end].sum() == 6
