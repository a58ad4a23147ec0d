"""Classical models that keep training rows. As torch modules they are saved, loaded and run like any network."""

import math
from typing import Any

import torch
from torch import nn

from rffactory.models.base import Task


class KeepsRows(nn.Module):
    rows: torch.Tensor

    def __init__(self, task: Task, *others: str) -> None:
        super().__init__()
        self.outputs = task.outputs
        self.register_buffer("rows", torch.zeros(0, math.prod(task.axes.values())))
        for name in others:
            self.register_buffer(name, torch.zeros(0))

    def load_state_dict(self, state_dict: Any, strict: bool = True, assign: bool = False) -> Any:
        """The buffers' sizes depend on the data, so they are taken from the file."""
        for name in self._buffers.keys() & state_dict.keys():
            setattr(self, name, torch.empty_like(state_dict[name]))
        return super().load_state_dict(state_dict, strict, assign)

    def squared_distances(self, features: torch.Tensor) -> torch.Tensor:
        """(batch, rows kept), between flattened features."""
        flat = features.flatten(1)
        norms = [torch.linalg.vector_norm(values, dim=1).square() for values in (flat, self.rows)]
        return (norms[0][:, None] + norms[1] - 2 * flat @ self.rows.T).clamp_min(0)
