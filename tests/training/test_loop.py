import pandas as pd
import pytest
import torch

from rffactory.models.base import NetworkParams
from rffactory.training.loop import rate_at
from rffactory.training.scores import balanced_accuracy
from support import SMALL, run


def test_the_schedule_matches_torchs():
    params = NetworkParams(learning_rate=1e-3, warm_up=0.2, final_rate=1e-6)
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1e-3)
    cosine = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 80, 1e-6)
    assert rate_at(0.05, params) == pytest.approx(2.5e-4)
    for step in range(20, 100):
        assert rate_at(step / 100, params) == pytest.approx(cosine.get_last_lr()[0])
        optimizer.step(), cosine.step()


def test_the_saved_weights_are_those_of_the_best_validation_epoch(tmp_path):
    wild = ["--set", "models.cnn.fresh_noise=false", "--set", "snr_db=-14"]  # so that it overfits
    history = run(tmp_path, SMALL, *wild)["models"]["cnn"]["fits"][0]
    table = pd.read_parquet(tmp_path / "data/small/models/cnn/predictions.parquet").query("split == 'val'")
    assert history["best_epoch"] < len(history["train_loss"])
    assert balanced_accuracy(table) == max(history["val_score"])
