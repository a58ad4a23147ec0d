"""What masked autoencoders share: the mask, the loss, and the rebuilt picture."""

import math

import torch

from rffactory.models.base import Autoencoder, PretrainingParams, Task
from rffactory.models.blocks.images import ImageInput


class MaskedAutoencoder(Autoencoder):
    """`forward(images, visible)` gives each patch's values: (batch, rows, columns, patch · patch · channels)."""

    def __init__(self, params: PretrainingParams, task: Task) -> None:
        super().__init__()
        self.input, self.patch = ImageInput(task, params.patch), params.patch
        self.normalise = params.normalise_targets
        self.cells = params.mask_cells(task.axes)
        self.n_visible = max(math.floor(math.prod(self.cells) * (1 - params.mask_ratio) + 1e-9), 1)

    def draw_visible(self, batch: int, device: torch.device) -> torch.Tensor:
        """(batch, rows, columns): 1 for a patch that is shown, and as many in each picture."""
        order = torch.rand(batch, math.prod(self.cells), device=device).argsort(1)
        return (order < self.n_visible).float().unflatten(1, self.cells).expand(-1, *self.input.grid)

    def _targets(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The patches, and the mean and deviation that normalise each."""
        patches = (
            images.unflatten(3, (-1, self.patch)).unflatten(2, (-1, self.patch)).permute(0, 2, 4, 3, 5, 1).flatten(3)
        )
        if not self.normalise:
            return patches, patches.new_zeros(()), patches.new_ones(())
        mean = patches.mean(-1, keepdim=True)
        variance = (patches - mean).square().sum(-1, keepdim=True) / (patches.shape[-1] - 1)
        return patches, mean, (variance + 1e-6).sqrt()

    def loss(self, features: torch.Tensor) -> torch.Tensor:
        images, visible = self.input(features), self.draw_visible(len(features), features.device)
        patches, mean, deviation = self._targets(images)
        errors = torch.nn.functional.mse_loss(self(images, visible), (patches - mean) / deviation, reduction="none")
        return (errors.mean(-1) * (1 - visible)).sum() / (1 - visible).sum()

    def rebuild(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        images, visible = self.input(features), self.draw_visible(len(features), features.device)
        patches, mean, deviation = self._targets(images)
        masked, rebuilt = (
            torch.where(visible[..., None] > 0, patches, filler)
            .unflatten(3, (self.patch, self.patch, -1))
            .permute(0, 5, 1, 3, 2, 4)
            .reshape(images.shape)
            for filler in (torch.tensor(math.nan), self(images, visible) * deviation + mean)
        )
        return self.input.undo(masked), self.input.undo(rebuilt)
