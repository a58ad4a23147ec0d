import numpy as np

import rffactory as rf
from rffactory.recipe.load import load_recipe
from rffactory.training.batches import Batches


def test_batches_are_balanced_and_hold_only_the_rows_given(small):
    dataset, model = rf.open_dataset(small), rf.load_model(small / "models/cnn")
    spec = load_recipe(small.parents[1] / "recipe.yaml", ["models.cnn.fresh_noise=false"]).models["cnn"]
    rows = np.r_[0:2, 100:160, 200:205, 300:330]
    [(features, targets)] = Batches(dataset, rows, dataset.targets[rows], model, spec).over(range(1))
    assert targets.bincount().tolist() == [8] * 4
    allowed = {dataset.features["spec"][row].tobytes(): dataset.targets[row] for row in rows}
    assert [allowed[x.numpy().tobytes()] for x in features] == targets.tolist()


def test_loading_in_other_processes_gives_the_same_batches(small):
    dataset, model = rf.open_dataset(small), rf.load_model(small / "models/cnn")
    spec, rows = load_recipe(small.parents[1] / "recipe.yaml").models["cnn"], dataset.rows_of("train")
    here, ahead = (Batches(dataset, rows, dataset.targets[rows], model, spec, count) for count in (0, 1))
    pairs = list(zip(here.over(range(5, 8)), ahead.over(range(5, 8)), strict=True))
    assert all(one[0].equal(other[0]) and one[1].equal(other[1]) for one, other in pairs)
    assert not pairs[0][0][0].equal(pairs[1][0][0])
