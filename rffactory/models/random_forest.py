"""A random forest on flattened features, split by information gain. It is stored as tables, and not as a pickle."""

import numpy as np
import torch
from pydantic import Field

from rffactory.models.base import ModelParams, Task
from rffactory.models.blocks.classical import Fitted

MAX_DEPTH = 256


class Params(ModelParams):
    trees: int = Field(100, ge=1, le=10_000, description="Each grown on a bootstrap sample.")
    depth: int = Field(MAX_DEPTH, ge=1, le=MAX_DEPTH, description="The most questions from a root to a leaf.")
    leaf: int = Field(1, ge=1, le=10_000_000, description="The fewest training rows in a leaf.")

    def row_bytes(self, task: Task) -> int:
        return self.trees * (32 + 4 * task.outputs) // (6 * self.leaf)  # noisy data grows a node for six rows or so


class Forest(Fitted):
    """All the trees' nodes in one list. Both branches of a leaf lead to itself."""

    roots: torch.Tensor
    levels: torch.Tensor
    """As many as the deepest tree asks questions. Their count is a shape, so that ONNX can unroll the walk."""
    asked: torch.Tensor
    thresholds: torch.Tensor
    branches: torch.Tensor
    shares: torch.Tensor

    def __init__(self, task: Task) -> None:
        super().__init__(task, "roots", "levels", "asked", "thresholds", "branches", "shares")

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        flat, nodes = features.flatten(1), self.roots.expand(len(features), -1)
        for _ in range(min(len(self.levels), MAX_DEPTH)):
            above = flat.gather(1, self.asked[nodes]) > self.thresholds[nodes]
            nodes = self.branches[nodes, above.long()]
        return (self.shares[nodes].mean(1) + 1e-4).log()


def build(params: Params, task: Task) -> Forest:
    return Forest(task)


def fit(params: Params, model: Forest, features: torch.Tensor, targets: torch.Tensor) -> None:
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(
        params.trees,
        criterion="entropy",
        max_depth=params.depth,
        min_samples_leaf=params.leaf,
        class_weight="balanced",
        random_state=int(torch.randint(2**31, ())),
        n_jobs=torch.get_num_threads(),
    )
    trees = [grown.tree_ for grown in forest.fit(features.flatten(1).numpy(), targets.numpy()).estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    asked, thresholds, left, right, shares = (
        np.concatenate([getattr(tree, name) for tree in trees])
        for name in ("feature", "threshold", "children_left", "children_right", "value")
    )
    onward = np.c_[left, right] + np.repeat(roots, sizes)[:, None]
    model.branches = torch.from_numpy(np.where(left[:, None] < 0, np.arange(len(left))[:, None], onward))
    model.roots, model.asked, model.thresholds = map(torch.from_numpy, (roots, asked.clip(0), thresholds))
    model.levels = torch.arange(max(tree.max_depth for tree in trees))
    model.shares = torch.zeros(len(left), model.outputs)
    model.shares[:, forest.classes_] = torch.from_numpy(shares[:, 0]).float()
