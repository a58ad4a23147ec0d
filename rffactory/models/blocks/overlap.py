"""How far boxes overlap. A box is (..., 4): start, end, low and high, in any units."""

import torch


def area(boxes: torch.Tensor) -> torch.Tensor:
    return (boxes[..., 1::2] - boxes[..., ::2]).clamp_min(0).prod(-1)


def shared_area(one: torch.Tensor, other: torch.Tensor) -> torch.Tensor:
    spans = torch.minimum(one[..., 1::2], other[..., 1::2]) - torch.maximum(one[..., ::2], other[..., ::2])
    return spans.clamp_min(0).prod(-1)


def overlap(one: torch.Tensor, other: torch.Tensor) -> torch.Tensor:
    """Intersection over union."""
    shared = shared_area(one, other)
    return shared / (area(one) + area(other) - shared).clamp_min(1e-30)


def generalised_overlap(one: torch.Tensor, other: torch.Tensor) -> torch.Tensor:
    """Less the share of their hull that neither covers, so that boxes that do not meet still have a gradient."""
    hull = (torch.maximum(one[..., 1::2], other[..., 1::2]) - torch.minimum(one[..., ::2], other[..., ::2])).prod(-1)
    shared = shared_area(one, other)
    union = area(one) + area(other) - shared
    return shared / union + union / hull - 1
