"""How unlike every trained class a window is: a Mahalanobis distance in what the network's last layer takes in."""

from typing import NamedTuple, Self

import torch
from torch import nn

MOST_VALUES = 512
SHRINK = 0.01  # of the mean variance, added to each


class Familiar(NamedTuple):
    whitening: torch.Tensor
    centres: torch.Tensor
    """Of each class that is a signal, whitened."""

    @classmethod
    def of(cls, embeddings: torch.Tensor, targets: torch.Tensor) -> Self:
        values, (_, places) = _unit(embeddings).double(), targets.unique(return_inverse=True)
        centres = torch.stack([values[places == place].mean(0) for place in range(int(places.max()) + 1)])
        variances, axes = torch.linalg.eigh((values - centres[places]).T.cov(correction=0).reshape(values.shape[1], -1))
        whitening = axes * (variances.clamp_min(0) + SHRINK * variances.mean() + 1e-12).rsqrt()
        return cls(whitening.float().contiguous(), (centres @ whitening).float())

    def distances(self, embeddings: torch.Tensor) -> torch.Tensor:
        return torch.cdist(_unit(embeddings) @ self.whitening, self.centres).amin(1)


def embedded(network: nn.Module, features: torch.Tensor, outputs: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The logits, and what the layer that gives them takes in: for a classical model, the features."""
    heads = [layer for layer in network.modules() if isinstance(layer, nn.Linear) and layer.out_features == outputs]
    taken = [features]
    if not heads:
        return network(features), features.flatten(1)
    with heads[-1].register_forward_pre_hook(lambda _, inputs: taken.append(inputs[0])):
        return network(features), taken[-1].flatten(1)


def _unit(embeddings: torch.Tensor) -> torch.Tensor:
    return nn.functional.normalize(nn.functional.adaptive_avg_pool1d(embeddings, min(embeddings.shape[1], MOST_VALUES)))
