import json
import shutil

import pandas as pd
import pytest

import rffactory as rf
from support import RATE


def test_a_copied_model_repeats_its_evaluation(small, tmp_path):
    assert not (small / "models/cnn").is_symlink()
    for name in ("model.json", "weights.safetensors"):
        shutil.copy(small / "models/cnn" / name, tmp_path)
    alone, dataset = rf.load_model(tmp_path), rf.open_dataset(small)
    for row in pd.read_parquet(small / "models/cnn/predictions.parquet").query("split == 'test'").itertuples():
        result = alone.predict(dataset.mixed[row.row], sample_rate=RATE)
        assert result.label == row.predicted
        assert result.scores[row.predicted] == pytest.approx(row.confidence, abs=1e-4)


def test_a_damaged_or_newer_model_is_refused(small, tmp_path):
    card = json.loads((small / "models/cnn/model.json").read_text())
    (tmp_path / "weights.safetensors").write_bytes(b"not weights")
    for change, message in (({}, "damaged"), ({"format": 99}, "newer"), ({"kind": "os"}, "no model called 'os'")):
        (tmp_path / "model.json").write_text(json.dumps(card | change))
        with pytest.raises(rf.InputError, match=message):
            rf.load_model(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"background": ["other"]}, "must name each class once"),
        ({"classes": ["nothing"]}, "1 classes for 4 outputs"),
        ({"feature_kind": "iq"}, "feature_settings.n_fft: there is no setting"),
        ({"feature_settings": {"n_fft": 10**12}}, "feature_settings: n_fft is"),
        ({"feature_settings": {"n_fft": 64}}, "task.axes: must be those of its feature"),
        ({"kind": "vit", "settings": {"width": 4096, "heads": 1, "depth": 64}}, "settings: .*over the limit"),
        ({"kind": "vit", "settings": {"width": 1536, "depth": 24}}, "another model's"),
        ({"kind": "knn", "settings": {}}, "another model's"),
        ({"classes": ["x" * 10**7]}, "over 10,000,000 bytes"),
    ],
)
def test_a_card_that_does_not_fit_its_model_is_refused_before_anything_is_built(small, tmp_path, change, message):
    shutil.copy(small / "models/cnn/weights.safetensors", tmp_path)
    (tmp_path / "model.json").write_text(json.dumps(json.loads((small / "models/cnn/model.json").read_text()) | change))
    with pytest.raises(rf.InputError, match=message):
        rf.load_model(tmp_path)


def test_one_wrong_bit_in_the_weights_or_endless_nesting_in_the_card_is_noticed(small, tmp_path):
    rf.load_model(small / "models/cnn").save(tmp_path)
    content = bytearray((tmp_path / "weights.safetensors").read_bytes())
    content[-9] ^= 1
    (tmp_path / "weights.safetensors").write_bytes(content)
    with pytest.raises(rf.InputError, match=r"weights\.safetensors is missing, damaged"):
        rf.load_model(tmp_path)
    (tmp_path / "model.json").write_text("[" * 30_000)
    with pytest.raises(rf.InputError, match=r"model\.json is missing or damaged"):
        rf.load_model(tmp_path)
