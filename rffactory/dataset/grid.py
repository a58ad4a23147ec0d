"""Dealing the points of a parameter grid to a class's examples."""

from itertools import combinations

import numpy as np

from rffactory.core.distributions import fixed
from rffactory.core.seeds import stream
from rffactory.recipe.schema import ClassSpec, Component


class Grid:
    """The examples go through every combination once, in a seeded order, before any comes again."""

    def __init__(self, spec: ClassSpec, seed: int, label: str) -> None:
        self._axes = [component.grid() for component in spec.components]
        self._identity = (seed, label, "grid")
        rng, sizes = stream(*self._identity), spec.grid_sizes
        order = rng.permutation(spec.grid_points)
        if spec.shares_grid:
            chosen = np.fromiter(combinations(range(sizes[0]), len(sizes)), (np.int32, len(sizes)), spec.grid_points)
            # Shuffled within each set, or the first component would always have the lower point.
            self._points = rng.permuted(chosen[order], axis=1)
        else:
            self._points = np.transpose(np.unravel_index(order, sizes))

    def pin(self, component: Component, number: int, index: int) -> Component:
        """`component`, with each grid parameter that a view has not overridden fixed for the example `index`."""
        size, axes = len(self._points), self._axes[number]
        # Each later round starts somewhere else, or a point would always meet the same SNR levels.
        turn = stream(*self._identity, index // size).integers(size) if index >= size else 0
        point = int(self._points[(index + turn) % size, number])
        values = {}
        for name, axis in axes.items():
            point, place = divmod(point, len(axis.values))
            values[name] = fixed(axis.values[place])
        own = component.grid()
        return component.with_parameters({name: value for name, value in values.items() if own.get(name) == axes[name]})
