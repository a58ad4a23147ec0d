import json
import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import silhouette_score

import rffactory as rf
from rffactory.evaluation.embedding import in_plane, reduced, shown_rows, vectors_of
from rffactory.recipe.load import load_recipe
from support import SMALL, write


def test_a_networks_embedding_parts_the_classes_that_it_learned(small, tmp_path):
    [embedding] = load_recipe(write(tmp_path, SMALL + "embeddings: {cnn: {}}")).embeddings.values()
    dataset = rf.open_dataset(small)
    vectors = vectors_of(embedding, dataset, rows := shown_rows(dataset))
    assert vectors.shape == (80, 64)
    assert silhouette_score(in_plane(reduced(vectors), "tsne", 10), dataset.targets[rows]) > 0.5


def test_umap_parts_two_clusters():
    """Interpreted, in a process of its own, since UMAP takes over a minute to compile."""
    code = """
import numpy as np
from rffactory.evaluation.embedding import in_plane
print(in_plane(np.random.default_rng(0).normal(size=(16, 5)) + 9 * (np.arange(16)[:, None] % 2), "umap", 4).tolist())
"""
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert silhouette_score(json.loads(printed), np.arange(16) % 2) > 0.5


@pytest.mark.parametrize("vectors", [np.zeros((9, 3)), np.eye(2), np.arange(9.0)[:, None]])
def test_too_little_to_embed_is_still_laid_out(vectors):
    assert in_plane(reduced(vectors), "tsne", 30).shape == (len(vectors), 2)


@pytest.mark.parametrize(
    ("entry", "words"),
    [("sepc: {}", "Did you mean 'spec'"), ("svm: {}", "Embed its features"), ("cnn: {method: pca}", "tsne")],
)
def test_a_wrong_embedding_is_refused(tmp_path, entry, words):
    with pytest.raises(rf.InputError, match=words):
        load_recipe(write(tmp_path, SMALL + f"  svm: {{}}\nembeddings: {{{entry}}}"))
