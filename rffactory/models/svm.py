"""A support-vector machine with a Gaussian kernel on flattened features. Each pair of classes has a vote."""

import torch
from pydantic import Field

from rffactory.models.base import ModelParams, Task
from rffactory.models.blocks.memory import KeepsRows


class Params(ModelParams):
    c: float = Field(1.0, gt=0, description="The penalty for a row on the wrong side.")
    gamma: float | None = Field(
        None, gt=0, description="The kernel's scale. Default: 1 / (values in a row · their variance)."
    )


class Machine(KeepsRows):
    weights: torch.Tensor
    intercepts: torch.Tensor
    gamma: torch.Tensor

    def __init__(self, task: Task) -> None:
        super().__init__(task, "weights", "intercepts", "gamma")

    def kernel(self, features: torch.Tensor) -> torch.Tensor:
        return torch.exp(-self.gamma * self.squared_distances(features))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        margins = self.kernel(features) @ self.weights + self.intercepts
        first, second = torch.eye(self.outputs).to(margins)[torch.triu_indices(self.outputs, self.outputs, 1)]
        wins, total = (margins > 0).float(), margins @ (first - second)
        return wins @ first + (1 - wins) @ second + total / (3 * (total.abs() + 1))  # margins only break ties


def build(params: Params, task: Task) -> Machine:
    return Machine(task)


def fit(params: Params, model: Machine, features: torch.Tensor, targets: torch.Tensor) -> None:
    from sklearn.svm import SVC

    model.rows = rows = features.flatten(1)
    model.gamma = torch.tensor(params.gamma or 1 / (rows.shape[1] * float(rows.var(correction=0))))
    # The kernel as one matrix product is far quicker than libsvm's own, row by row.
    solved = SVC(C=params.c, kernel="precomputed", class_weight="balanced").fit(
        model.kernel(rows).numpy(), targets.numpy()
    )
    sign = -1 if model.outputs == 2 else 1  # scikit-learn flips the two-class case
    duals, own = sign * torch.tensor(solved.dual_coef_).float(), targets[solved.support_]
    pairs = torch.triu_indices(model.outputs, model.outputs, 1).T.tolist()
    model.weights = torch.stack([duals[j - 1] * (own == i) + duals[i] * (own == j) for i, j in pairs], dim=1)
    model.rows, model.intercepts = rows[solved.support_], sign * torch.tensor(solved.intercept_).float()
