import numpy as np
import pytest
import torch
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from rffactory.core.registry import MODELS
from rffactory.models.base import Task


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize(("kind", "theirs"), [("svm", SVC(break_ties=True)), ("knn", KNeighborsClassifier())])
def test_predictions_equal_scikit_learns_after_a_reload(kind, theirs, n_classes):
    targets = np.arange(400) % n_classes
    x = (np.random.default_rng(0).normal(size=(400, 12)) + np.eye(12)[targets]).astype(np.float32)
    module, task = (
        MODELS[kind],
        Task(axes={"channel": 2, "time": 6}, outputs=n_classes, wraps=False, uses_carrier=False),
    )
    fitted, loaded = module.build(module.Params(), task), module.build(module.Params(), task)
    module.fit(module.Params(), fitted, torch.tensor(x[:200]).reshape(-1, 2, 6), torch.tensor(targets[:200]))
    loaded.load_state_dict(fitted.state_dict())
    assert np.array_equal(loaded(torch.tensor(x[200:])).argmax(1), theirs.fit(x[:200], targets[:200]).predict(x[200:]))
