import numpy as np
import pytest
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from rffactory.core.registry import MODELS
from rffactory.models.base import Task


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize(
    ("kind", "settings", "theirs"),
    [
        ("svm", {}, SVC(break_ties=True)),
        ("svm", {"standardise": True}, make_pipeline(StandardScaler(), SVC(break_ties=True))),
        ("svm", {"kernel": "linear", "c": 0.01}, SVC(kernel="linear", C=0.01, break_ties=True)),
        ("knn", {}, KNeighborsClassifier()),
        ("random_forest", {"trees": 21}, RandomForestClassifier(21, criterion="entropy", class_weight="balanced")),
    ],
)
def test_predictions_equal_scikit_learns_after_a_reload(kind, settings, theirs, n_classes):
    if kind == "random_forest":
        torch.manual_seed(0)
        theirs.random_state = int(torch.randint(2**31, ()))
        torch.manual_seed(0)
    targets = np.arange(400) % n_classes
    x = (np.random.default_rng(0).normal(size=(400, 12)) + np.eye(12)[targets]).astype(np.float32)
    module, task = (
        MODELS[kind],
        Task(axes={"channel": 2, "time": 6}, outputs=n_classes, wraps=False, uses_carrier=False),
    )
    fitted, loaded = module.build(module.Params(**settings), task), module.build(module.Params(**settings), task)
    module.fit(module.Params(**settings), fitted, torch.tensor(x[:200]).reshape(-1, 2, 6), torch.tensor(targets[:200]))
    loaded.load_state_dict(fitted.state_dict())
    assert np.array_equal(loaded(torch.tensor(x[200:])).argmax(1), theirs.fit(x[:200], targets[:200]).predict(x[200:]))
