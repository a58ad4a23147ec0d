"""These call the library alone, so that they run where there is no Dagster."""

import numpy as np
import pandas as pd
import pytest
import torch
from library import build_data, build_model

import rffactory as rf
from rffactory.dataset.batch import fresh_parts
from rffactory.recipe.load import load_recipe
from rffactory.training.predictions import predict_rows
from rffactory.training.scores import balanced_accuracy
from support import SMALL, write

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")]
CUDA = torch.device("cuda")
MORE = """  fixed: {kind: compact_cnn, features: spec, epochs: 25, width: 8, fresh_noise: false}
  svm: {kind: svm, features: spec}
"""


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpu")
    return build_data(load_recipe(write(folder, SMALL + MORE)), folder / "data")


def test_fresh_features_equal_the_cpus(build):
    dataset = build.dataset().view(noise="coloured")
    cpu, gpu = (
        dataset.feature("spec")(fresh_parts(dataset, [0, 150], [1, 2], device, displace=0.9).mixed())
        for device in (torch.device("cpu"), CUDA)
    )
    torch.testing.assert_close(gpu.cpu(), cpu, atol=1e-2, rtol=0)


def test_white_noise_is_drawn_on_the_device_with_the_cpus_statistics(build):
    noise = fresh_parts(build.dataset(), range(256), range(256), CUDA).noise
    assert noise.is_cuda
    moments = [noise.abs().pow(order).mean().item() for order in (2, 4)]
    assert moments == pytest.approx([1, 2], rel=0.02)


@pytest.mark.parametrize(("name", "least"), [("cnn", 0.95), ("fixed", 0.9), ("svm", 0.5)])
def test_a_model_trained_on_a_gpu_learns_and_scores_alike_on_a_cpu(build, name, least):
    folder, dataset = build_model(build, name, CUDA), build.dataset()
    on_gpu = pd.read_parquet(folder / "predictions.parquet").query("split == 'test'")
    on_cpu = predict_rows(rf.load_model(folder), dataset, "spec", dataset.rows_of("test"))
    assert balanced_accuracy(on_gpu) > least
    np.testing.assert_allclose(on_gpu["confidence"], on_cpu["confidence"], atol=0.02)
