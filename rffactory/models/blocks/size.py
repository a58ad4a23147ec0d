"""How large a network would be, known before it is built."""

import math
from typing import NamedTuple

from rffactory.core.settings import Settings


class Size(NamedTuple):
    weights: float
    products: float
    """Multiplications for one example."""
    values: float
    """In the widest layer's output, for one example."""


# ViT-H and ConvNeXt V2-H have 660 million weights. VGG19 makes 4e11 products and 2^26 values of a 1024 by 1024 picture.
LIMITS = Size(7e8, 1e12, 2**27)
_NOUNS = ("weights", "multiplications for each example", "values in one layer")


class Sized(Settings):
    def stages(self, axes: dict[str, int]) -> list[Size]:
        """The parts of the network that grow with its settings or its feature, roughly."""
        return []

    def size(self, axes: dict[str, int]) -> Size:
        weights, products, values = zip(Size(0, 0, 0), *self.stages(axes), strict=True)
        return Size(sum(weights), sum(products), max(values))

    def check_size(self, axes: dict[str, int]) -> None:
        for count, limit, noun in zip(self.size(axes), LIMITS, _NOUNS, strict=True):
            if count > limit:
                raise ValueError(
                    f"this network would have about {count:.2g} {noun}, over the limit of {limit:.2g}. "
                    "Make it narrower or shallower, or make its feature smaller"
                )


def stage(weights: float, *, places: float, width: float) -> Size:
    """Layers whose weights are all used at each of `places`, and give up to `width` values there."""
    return Size(weights, weights * places, width * places)


def patches(axes: dict[str, int], side: int) -> int:
    """How many squares cover a picture."""
    return math.ceil(axes["frequency"] / side) * math.ceil(axes["time"] / side)
