"""95% confidence intervals for accuracy and balanced accuracy."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from rffactory.core.seeds import stream

Z = 1.959964
RESAMPLES = 1000


def wilson(share: float, n: float) -> tuple[float, float]:
    middle = share + Z**2 / (2 * n)
    half = Z * np.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2))
    return max(0.0, float((middle - half) / (1 + Z**2 / n))), min(1.0, float((middle + half) / (1 + Z**2 / n)))


def intervals(predictions: pd.DataFrame) -> tuple[tuple[float, float], tuple[float, float]]:
    """The intervals of accuracy and of balanced accuracy.

    Each spans two. Wilson's counts examples, and is sound near 1. A bootstrap of each class's groups allows for
    examples cut from one recording, or one example at several SNRs, being right or wrong together.
    """
    right = predictions["label"] == predictions["predicted"]
    groups = right.groupby([predictions["label"], predictions["group"]]).agg(["sum", "size"])
    by_class = [own.to_numpy() for _, own in groups.groupby(level="label")]
    hits, sizes = np.array([own.sum(axis=0) for own in by_class]).T
    plain = wilson(hits.sum() / sizes.sum(), sizes.sum())
    balanced = wilson(np.mean(hits / sizes), len(sizes) ** 2 / np.sum(1 / sizes))
    if len(groups) == len(predictions):
        return plain, balanced
    rng = stream("bootstrap")
    hits, sizes = np.array([_resampled_totals(own, rng) for own in by_class]).transpose(2, 0, 1)
    return _spanning(plain, hits.sum(axis=0) / sizes.sum(axis=0)), _spanning(balanced, np.mean(hits / sizes, axis=0))


def _resampled_totals(groups: np.ndarray, rng: Generator) -> np.ndarray:
    """(RESAMPLES, 2) sums of hits and sizes. Groups that are alike are drawn together, so memory stays small."""
    kinds, counts = np.unique(groups, axis=0, return_counts=True)
    return rng.multinomial(len(groups), counts / len(groups), size=RESAMPLES) @ kinds


def _spanning(interval: tuple[float, float], resampled: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(resampled, [0.025, 0.975])
    return min(interval[0], float(low)), max(interval[1], float(high))
