"""From scores with errors to each area's likely range of true ranks."""

import numpy as np
from numpy.typing import NDArray

from townwatch.ranking.base import Floats, ranks_of

DRAWS = 400


def rank_ranges(score: Floats, error: Floats, seed: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The best and worst rank of a 90% interval, over cities drawn at random. It always holds the area's own rank."""
    draws = score + error * np.random.default_rng(seed).standard_normal((DRAWS, len(score)))
    ranks = np.empty(draws.shape, np.int64)
    np.put_along_axis(ranks, np.argsort(-draws), np.arange(1, len(score) + 1), axis=1)
    best, worst = np.quantile(ranks, [0.05, 0.95], axis=0, method="nearest")
    return np.minimum(best, ranks_of(score)), np.maximum(worst, ranks_of(score))
