"""A kernel classifier that is tested on each group in turn, in closed form, and the chance of its score."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import linalg

RIDGE = 0.3
MOST_PERMUTATIONS, ENOUGH_AS_GOOD = 10_000, 20
AT_ONCE = 2**21


@dataclass(frozen=True)
class Probe:
    weights: np.ndarray
    """(rows, rows): what each row's label counts for in another's scores. It is 0 within a group."""
    labels: np.ndarray
    groups: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> Self:
        """`values`: (rows, features), or (rows,) for one. Labels and groups count from 0."""
        inverse = linalg.inv(_kernel(values) + RIDGE * np.eye(len(values)))
        for rows in pd.Series(groups).groupby(groups).indices.values():
            inverse[rows] = np.linalg.solve(inverse[np.ix_(rows, rows)], inverse[rows])
        return cls((np.eye(len(values)) - inverse).astype(np.float32), labels, groups)

    @property
    def score(self) -> float:
        """Balanced accuracy."""
        return float(self._scores(self.labels[None])[0])

    def p_value(self) -> float:
        """The share of deals of the labels among the groups that score as well. It stops once that is clearly large."""
        cells, of_row = np.unique(np.c_[self.groups, self.labels], axis=0, return_inverse=True)
        rng, score, tried, as_good = np.random.default_rng(0), self.score, 0, 0
        size = min(max(AT_ONCE // (len(self.labels) * (self.labels.max() + 1)), 1), 100)
        while tried < MOST_PERMUTATIONS and as_good < ENOUGH_AS_GOOD:
            deals = rng.permuted(np.tile(cells[:, 1], (size, 1)), axis=1)[:, of_row]
            tried, as_good = tried + size, as_good + int((self._scores(deals) >= score - 1e-6).sum())
        return float((as_good + 1) / (tried + 1))

    def _scores(self, deals: np.ndarray) -> np.ndarray:
        shares = (deals.T[..., None] == np.arange(self.labels.max() + 1)).astype(np.float32)
        shares /= shares.sum(axis=0)
        said = (self.weights @ shares.reshape(len(shares), -1)).reshape(shares.shape).argmax(axis=2)
        return np.take_along_axis(shares, said[..., None], axis=2).sum(axis=(0, 2)) / shares.shape[2]


def _kernel(values: np.ndarray) -> np.ndarray:
    if values.ndim == 1:
        ranks = pd.Series(values).rank(pct=True).to_numpy()
        return np.exp(-(((ranks[:, None] - ranks) / 0.1) ** 2))
    values = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-6)
    products = values @ values.T / values.shape[1]
    return products + np.exp(products - (products.diagonal()[:, None] + products.diagonal()) / 2)
