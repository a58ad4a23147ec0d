import numpy as np
import torch

from rffactory.training.augment import augment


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
