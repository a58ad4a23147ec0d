"""A support-vector machine on flattened features. Each pair of classes has a vote."""

from typing import Literal

import torch
from pydantic import Field

from rffactory.models.base import ModelParams, Task
from rffactory.models.blocks.classical import Fitted, squared_distances


class Params(ModelParams):
    kernel: Literal["rbf", "linear"] = Field("rbf", description="Gaussian, or a plain product.")
    standardise: bool = Field(
        False, description="Give each value a mean of 0 and a variance of 1 on the training rows."
    )
    c: float = Field(1.0, gt=0, description="The penalty for a row on the wrong side.")
    gamma: float | None = Field(
        None, gt=0, description="The kernel's scale. Default: 1 / (values in a row · their variance)."
    )


class Machine(Fitted):
    rows: torch.Tensor
    mean: torch.Tensor
    deviation: torch.Tensor
    weights: torch.Tensor
    intercepts: torch.Tensor
    gamma: torch.Tensor

    def __init__(self, params: Params, task: Task) -> None:
        super().__init__(task, "rows", "mean", "deviation", "weights", "intercepts", "gamma")
        self.linear = params.kernel == "linear"

    def scaled(self, features: torch.Tensor) -> torch.Tensor:
        return (features.flatten(1) - self.mean).div_(self.deviation)

    def kernel(self, rows: torch.Tensor) -> torch.Tensor:
        return rows @ self.rows.T if self.linear else torch.exp(-self.gamma * squared_distances(rows, self.rows))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        margins = self.kernel(self.scaled(features)) @ self.weights + self.intercepts
        first, second = torch.eye(self.outputs).to(margins)[torch.triu_indices(self.outputs, self.outputs, 1)]
        wins, total = (margins > 0).float(), margins @ (first - second)
        return wins @ first + (1 - wins) @ second + total / (3 * (total.abs() + 1))  # margins only break ties


def build(params: Params, task: Task) -> Machine:
    return Machine(params, task)


def fit(params: Params, model: Machine, features: torch.Tensor, targets: torch.Tensor) -> None:
    from sklearn.svm import SVC

    deviation, model.mean = torch.std_mean(features.flatten(1), dim=0, correction=0)
    model.deviation = torch.where(deviation > 0, deviation, 1) if params.standardise else torch.ones(())
    # Centring changes neither kernel's decisions, and keeps float32 exact where values are large beside their spread.
    model.rows = rows = model.scaled(features)
    variance = (rows if params.standardise else features).var(correction=0)
    model.gamma = torch.tensor(params.gamma or 1 / (rows.shape[1] * float(variance) or 1))
    # The kernel as one matrix product is far quicker than libsvm's own, row by row.
    solved = SVC(C=params.c, kernel="precomputed", class_weight="balanced").fit(
        model.kernel(rows).numpy(), targets.numpy()
    )
    sign = -1 if model.outputs == 2 else 1  # scikit-learn flips the two-class case
    duals, own = sign * torch.tensor(solved.dual_coef_).float(), targets[solved.support_]
    pairs = torch.triu_indices(model.outputs, model.outputs, 1).T.tolist()
    model.weights = torch.stack([duals[j - 1] * (own == i) + duals[i] * (own == j) for i, j in pairs], dim=1)
    model.rows, model.intercepts = rows[solved.support_], sign * torch.tensor(solved.intercept_).float()
