import pytest
import torch

from rffactory.core.registry import FEATURES
from support import feature, noise


@pytest.mark.parametrize("kind", FEATURES.kinds())
@pytest.mark.parametrize(("length", "real"), [(256, False), (1001, True), (40_000, False)])
def test_every_feature_has_its_shape_and_ignores_gain(kind, length, real):
    transform, iq = feature(kind, length, real), torch.from_numpy(noise(length).real if real else noise(length))
    x = transform(torch.stack([iq, iq * 1e-6, iq * 1e6, iq * 0]))
    assert (x.shape[1:], x.dtype) == (transform.shape, torch.float32)
    torch.testing.assert_close(x[1:3], torch.stack([x[0], x[0]]), atol=1e-3, rtol=0)
    assert x[3].isfinite().all()
