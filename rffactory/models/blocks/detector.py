"""A network that gives a box and a class at each cell of a grid over its picture.

Boxes are (start, end, low, high) in columns and rows. The last output stands for no burst.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy

from rffactory.models.blocks.overlap import area, generalised_overlap, overlap, shared_area

REACH = 0.75  # of a cell: how far from its middle the smallest burst may lie and still be its to find
EMPTY_WEIGHT, BOX_WEIGHT = 0.25, 2.0
LEAST_SCORE, MOST_CELLS = 0.05, 1024
SAME = 0.5  # the intersection over union at which two boxes are one burst
INSIDE = 0.6  # the share of a box that, inside another of its class, makes it a part of that


class Cells(NamedTuple):
    """Each is (..., cells, values)."""

    logits: torch.Tensor
    boxes: torch.Tensor
    embeddings: torch.Tensor

    def at(self, index: int | torch.Tensor) -> "Cells":
        return Cells(*(values[index] for values in self))

    def least_empty(self) -> torch.Tensor:
        """The logits of the cell that is likeliest to hold a burst."""
        best = self.logits.log_softmax(-1)[..., -1:].argmin(-2, keepdim=True)
        return self.logits.take_along_dim(best, dim=-2)[..., 0, :]


class Detector(nn.Module):
    """A subclass defines `describe`. Called as a classifier, it gives the logits of the cell that is least empty."""

    centres: torch.Tensor
    strides: torch.Tensor

    def __init__(self, width: int, outputs: int, shape: tuple[int, int], strides: tuple[int, int]) -> None:
        """`shape` is the picture's rows and columns, and `strides` a cell's."""
        super().__init__()
        rows, columns = (torch.arange(0, size, step) + step / 2 for size, step in zip(shape, strides, strict=True))
        self.register_buffer("centres", torch.cartesian_prod(rows, columns).flip(1), persistent=False)
        self.register_buffer("strides", torch.tensor(strides[::-1]).float(), persistent=False)
        self.edges, self.head = nn.Linear(width, 4), nn.Linear(width, outputs)
        with torch.no_grad():
            self.head.bias[-1] = 5  # nearly every cell is empty

    def describe(self, features: torch.Tensor) -> torch.Tensor:
        """(batch, width, rows of cells, columns of cells)."""
        raise NotImplementedError

    def cells(self, features: torch.Tensor) -> Cells:
        embeddings = self.describe(features).flatten(2).transpose(1, 2)
        edges = self.edges(embeddings).float()
        sizes = self.strides * edges[..., 2:].clamp(-8, 8).exp()
        middles = self.centres + edges[..., :2] * (sizes + self.strides) / 2
        boxes = torch.stack([middles - sizes / 2, middles + sizes / 2], dim=-1).flatten(-2)
        return Cells(self.head(embeddings).float(), boxes, embeddings)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return self.cells(features).least_empty()

    def loss(self, features: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        """`targets` is (batch, boxes, 5): a class, or -1 for none, and then a box. Every box weighs the same."""
        logits, boxes, _ = self.cells(features)
        starts, ends = targets[:, None, :, 1::2], targets[:, None, :, 2::2]
        reach = torch.maximum((ends - starts) / 2, REACH * self.strides)
        distances = (((starts + ends) / 2 - self.centres[:, None]).abs() / reach).amax(-1)  # (batch, cells, boxes)
        out_of_reach = (distances > 1) | (targets[:, None, :, 0] < 0)
        # A cell in two boxes goes to the one whose middle is nearer, and so a small burst keeps its own.
        cost, owners = (distances * reach.prod(-1).sqrt()).masked_fill(out_of_reach, torch.inf).min(-1)
        held, wanted = cost.isfinite(), targets.take_along_dim(owners[..., None], dim=1)
        counts = torch.zeros_like(targets[..., 0]).scatter_add_(1, owners, held.float()).gather(1, owners)
        weights = held / counts.clamp_min(1)
        classes = torch.where(held, wanted[..., 0].long(), logits.shape[-1] - 1)
        named = cross_entropy(logits.transpose(1, 2), classes, reduction="none") * (weights + EMPTY_WEIGHT * ~held)
        placed = (1 - generalised_overlap(boxes[held], wanted[held][:, 1:])) * weights[held]
        return (named.sum() + BOX_WEIGHT * placed.sum()) / weights.sum().clamp_min(len(features))


def distinct(cells: Cells) -> Cells:
    """Of one picture: a cell for each burst, the surest first, with the mean of the boxes that agree with its own."""
    scores = 1 - cells.logits.softmax(-1)[:, -1]
    scores, order = scores.topk(min(int((scores > LEAST_SCORE).sum()), MOST_CELLS))
    logits, boxes, embeddings = cells.at(order)
    classes, one, other = logits[:, :-1].argmax(-1), boxes[:, None], boxes[None]
    agrees, areas = overlap(one, other) > SAME, area(boxes)
    is_part = shared_area(one, other) > INSIDE * torch.minimum(areas[:, None], areas[None])
    repeats = (agrees | (is_part & (classes[:, None] == classes[None]))).numpy()
    kept, taken = [], np.zeros(len(repeats), bool)
    for place, own in enumerate(repeats):
        if not taken[place]:
            kept.append(place)
            taken |= own
    votes = agrees[kept] * scores**2
    votes /= votes.sum(1, keepdim=True)
    return Cells(votes @ logits, votes @ boxes, votes @ embeddings)
