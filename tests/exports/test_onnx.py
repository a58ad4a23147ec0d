import json
import os
import sys

import numpy as np
import pandas as pd
import pytest
import torch

import rffactory as rf
from rffactory.core.registry import FEATURES
from rffactory.detect.model import Model
from rffactory.exports import onnx
from rffactory.features.base import Feature
from support import CHECKOUT, cli


def opened(path):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    session = onnxruntime.InferenceSession(path)
    return session, {key: json.loads(text) for key, text in session.get_modelmeta().custom_metadata_map.items()}


@pytest.fixture
def on_imfs(small, tmp_path):
    """The folder of an untrained network, with an output for empty air, on a feature that is not made in torch."""
    card = rf.load_model(small / "models/cnn").card
    feature = Feature("imf", FEATURES["imf"].Params(samples=64).resolved(card.window), card.window)
    task = card.task.model_copy(update={"axes": dict(zip(feature.axes, feature.shape, strict=True)), "outputs": 5})
    own = {"kind": "mlp", "settings": {"depth": 0}, "task": task}
    own |= {"feature_kind": "imf", "feature_settings": feature.params.model_dump()}
    (tmp_path / "model").mkdir()
    Model.untrained(card.model_copy(update=own)).save(tmp_path / "model")
    return tmp_path / "model"


def test_onnx_runtime_gives_pytorchs_classes_on_the_test_split(small, tmp_path):
    result = cli("export", small / "models/cnn", tmp_path / "cnn.onnx", "--json")
    assert json.loads(result.stdout)["files"] == list(map(str, tmp_path.iterdir()))
    dataset, (session, about) = rf.open_dataset(small), opened(tmp_path / "cnn.onnx")
    iq = dataset.mixed[dataset.rows_of("test")]
    [probabilities] = session.run(None, {"iq": np.stack([iq.real, iq.imag], axis=-1)})
    predicted = pd.read_parquet(small / "models/cnn/predictions.parquet").set_index("row")["predicted"]
    assert [about["classes"][best] for best in probabilities.argmax(1)] == list(predicted[dataset.rows_of("test")])
    assert len(set(predicted)) == 4
    np.testing.assert_allclose(probabilities.sum(1), 1, atol=1e-5)
    assert (about["sample_rate"], about["length"], about["input"]) == (250e3, 1024, "iq")
    assert str(CHECKOUT).encode() not in (tmp_path / "cnn.onnx").read_bytes()


def test_a_feature_that_onnx_lacks_can_be_repeated_from_what_is_written(on_imfs, tmp_path):
    assert rf.export(on_imfs, tmp_path / "a.onnx")["input"] == "features"
    (session, about), reference = opened(tmp_path / "a.onnx"), np.load(tmp_path / "a.reference.npz")
    module, window = FEATURES[about["feature"]["kind"]], rf.load_model(on_imfs).card.window
    iq = torch.view_as_complex(torch.from_numpy(reference["iq"]))
    features = module.compute(module.Params(**about["feature"]["settings"]), iq, window).numpy()
    np.testing.assert_allclose(features, reference["features"], atol=1e-6)
    np.testing.assert_allclose(session.run(None, {"features": features})[0], reference["probabilities"], atol=1e-5)
    assert (about["classes"][-1], len(reference["axis_time"])) == ("unknown", 64)


def test_a_graph_that_differs_from_pytorch_is_not_kept(on_imfs, tmp_path, monkeypatch):
    convert, other = onnx.convert, Model.untrained(rf.load_model(on_imfs).card)
    monkeypatch.setattr(onnx, "convert", lambda _, *rest: convert(other, *rest))
    with pytest.raises(rf.InputError, match=r"cannot express this mlp model \(its probabilities differ"):
        rf.export(on_imfs, tmp_path / "a.onnx")
    assert list(tmp_path.iterdir()) == [on_imfs]


def test_a_missing_extra_is_named(on_imfs, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxscript", None)
    result = cli("export", on_imfs, tmp_path / "a.onnx")
    assert result.exit_code == 2
    assert "rf-factory[onnx]" in result.stderr
