"""Classical models as torch modules, so that they are saved, loaded and run like any network."""

from typing import Any

import torch
from torch import nn

from rffactory.models.base import Task


class Fitted(nn.Module):
    """Its buffers' sizes depend on the data, so they are taken from the file."""

    def __init__(self, task: Task, *buffers: str) -> None:
        super().__init__()
        self.outputs = task.outputs
        for name in buffers:
            self.register_buffer(name, torch.zeros(0))

    def load_state_dict(self, state_dict: Any, strict: bool = True, assign: bool = False) -> Any:
        for name in self._buffers.keys() & state_dict.keys():
            setattr(self, name, torch.empty_like(state_dict[name]))
        return super().load_state_dict(state_dict, strict, assign)


def squared_distances(these: torch.Tensor, those: torch.Tensor) -> torch.Tensor:
    """Between each of `these` rows and each of `those`."""
    norms = [torch.linalg.vector_norm(values, dim=1).square() for values in (these, those)]
    return (norms[0][:, None] + norms[1] - 2 * these @ those.T).clamp_min(0)
