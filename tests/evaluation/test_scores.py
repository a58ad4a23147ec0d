import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from rffactory.evaluation.intervals import intervals
from rffactory.evaluation.scores import score

CLASSES = ["a", "b", "c"]


def predictions(seed, size=300):
    """Each class is right with its own probability: 0.9, 0.7 and 0.5, so 0.7 balanced."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, size, p=[0.7, 0.2, 0.1])
    said = np.where(rng.random(size) < 0.9 - 0.2 * truth, truth, (truth + 1) % 3)
    columns = {
        "label": np.take(CLASSES, truth),
        "predicted": np.take(CLASSES, said),
        "snr_db": rng.choice([-2.5, 0.0], size),
    }
    return pd.DataFrame(columns | {"group": range(size), "empty": 0.0})


def test_scores_match_scikit_learn():
    table = predictions(0)
    ours, pair = score(table, CLASSES, []), (table["label"], table["predicted"])
    assert ours["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(*pair))
    assert ours["confusion"] == metrics.confusion_matrix(*pair).tolist()
    per_class = [
        [own[name] for own in ours["per_class"].values()] for name in ("precision", "recall", "f1", "examples")
    ]
    np.testing.assert_allclose(per_class, metrics.precision_recall_fscore_support(*pair))
    low = table[table["snr_db"] < 0]
    assert ours["by_snr"]["-2.5"] == pytest.approx(metrics.balanced_accuracy_score(low["label"], low["predicted"]))
    wilson = binomtest(int((pair[0] == pair[1]).sum()), 300).proportion_ci(method="wilson")
    assert ours["accuracy_interval"] == pytest.approx(wilson)


def test_the_balanced_interval_covers_the_truth_95_times_in_100():
    covered = [low <= 0.7 <= high for low, high in (intervals(predictions(seed))[1] for seed in range(300))]
    assert np.mean(covered) == pytest.approx(0.95, abs=3 * np.sqrt(0.95 * 0.05 / 300))


def test_examples_from_few_recordings_widen_the_interval():
    table = pd.DataFrame({"label": "a", "predicted": ["a"] * 300 + ["b"] * 100, "group": np.arange(400) // 100})
    assert intervals(table)[1][0] <= 0.5
    assert intervals(table.assign(group=range(400)))[1][0] > 0.7


def test_continuous_snr_is_binned():
    table = predictions(0).assign(snr_db=np.linspace(-12, 12, 300))
    assert list(score(table, CLASSES, [])["by_snr"]) == [str(level) for level in range(-12, 13, 2)]
