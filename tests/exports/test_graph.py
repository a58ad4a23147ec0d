import numpy as np
import pytest
import torch

from rffactory.detect.model import Model
from rffactory.exports.graph import convert
from rffactory.exports.onnx import _difference
from rffactory.models import random_forest
from rffactory.models.base import Task


@pytest.mark.filterwarnings("ignore::FutureWarning")  # torch's own
def test_a_random_forest_is_walked_as_in_pytorch():
    params, x = random_forest.Params(trees=5, depth=3), torch.randn(200, 4, generator=torch.Generator().manual_seed(0))
    forest = random_forest.build(params, Task(axes={"value": 4}, outputs=4, wraps=False, uses_carrier=False))
    random_forest.fit(params, forest, x, x.argmax(1))
    expected = forest(x).softmax(1).numpy()
    assert np.mean(expected.argmax(1) == x.argmax(1).numpy()) > 0.6
    assert _difference(convert(Model(None, forest), "features", x.numpy()), "features", x.numpy(), expected) < 1e-6
