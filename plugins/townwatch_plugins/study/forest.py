"""The `rf` ranker: a random forest on pairs of areas."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from townwatch.options import option
from townwatch.ranking.pairwise import Labels, PairTable, PairwiseRanker
from townwatch.workers import local_map

TREES_IN_A_BATCH = 25


@dataclass(frozen=True, kw_only=True)
class Forest(PairwiseRanker):
    """Gini trees, each grown on a bootstrap sample of the pairs."""

    trees: int = option(200, "The number of trees.", at_least=1, at_most=10_000)
    leaf: int = option(5, "The fewest pairs in a leaf.", at_least=1, at_most=10_000)

    grid: ClassVar = {"trees": (200, 400), "leaf": (5, 20, 80)}

    def classify(self, train: PairTable, labels: Labels, test: PairTable) -> Labels:
        from townwatch_plugins.study.forest_kernel import BINS, Coded, vote

        area_cuts, pair_cuts = _cuts(train.by_area[np.unique(train.first)], BINS), _cuts(train.by_pair, BINS)

        def coded(table: PairTable) -> Coded:
            rows = np.array([table.first, table.second, np.arange(len(table))], np.uint32)
            return _binned(table.by_area, area_cuts), _binned(table.by_pair, pair_cuts), rows

        known, unknown, classes = coded(train), coded(test), (labels + 1).astype(np.uint8)
        seeds = np.random.default_rng(self.seed).integers(2**32, size=self.trees)
        batches = (seeds[start : start + TREES_IN_A_BATCH] for start in range(0, self.trees, TREES_IN_A_BATCH))
        votes = sum(local_map(lambda batch: vote(known, classes, unknown, self.leaf, batch), batches))
        return (np.argmax(votes, axis=1) - 1).astype(np.int8)


def _cuts(values: NDArray[np.float32], bins: int) -> NDArray[np.float32]:
    """Where each column may be split: halfway between neighbouring values, at no more than `bins` - 1 places."""
    ordered = np.sort(values, axis=0)
    below = np.unique(np.linspace(0, len(values) - 2, bins - 1).round().astype(int))
    return (ordered[below] + ordered[below + 1]) / 2


def _binned(values: NDArray[np.float32], cuts: NDArray[np.float32]) -> NDArray[np.uint8]:
    """A row for each column of `values`."""
    bins = np.empty(values.shape[::-1], np.uint8)
    for column, (its_cuts, its_values) in enumerate(zip(cuts.T, values.T)):
        bins[column] = np.searchsorted(its_cuts, its_values)
    return bins
