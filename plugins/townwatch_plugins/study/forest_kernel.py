"""Compiled loops of the forest. Features are binned, so a split is found by counting, with no sort.

A pair looks its features up by area, so no row is ever stored. Nor is a tree: the pairs to predict go down it
as it grows.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Rows = NDArray[np.uint32]
Coded = tuple[Bytes, Bytes, Rows]
"""Bins by feature and area; bins by feature and pair; and each pair's first area, second area and own number."""
BINS = 64
CLASSES = 3

compiled = njit(cache=True, nogil=True, error_model="numpy")


@compiled
def vote(train: Coded, classes: Bytes, test: Coded, leaf: int, seeds: NDArray[np.int64]) -> NDArray[np.float32]:
    """Grow a tree for each seed. Returns each test pair's class shares, summed over the trees."""
    votes = np.zeros((test[2].shape[1], CLASSES), np.float32)
    for seed in seeds:
        np.random.seed(seed)
        weights = np.bincount(np.random.randint(0, len(classes), len(classes)), minlength=len(classes))
        _grow(train, classes, weights, test, leaf, votes)
    return votes


@compiled
def _grow(
    train: Coded, classes: Bytes, weights: NDArray[np.int64], test: Coded, leaf: int, votes: NDArray[np.float32]
) -> None:
    features = np.arange(2 * len(train[0]) + len(train[1]))
    counts, totals = np.zeros((BINS, CLASSES + 1), np.int32), np.zeros(CLASSES + 1, np.int32)
    spare = np.empty(max(len(classes), len(votes)), np.uint32)
    nodes = [(np.flatnonzero(weights).astype(np.uint32), np.arange(len(votes)).astype(np.uint32))]
    while nodes:
        known, unknown = nodes.pop()
        if not len(unknown):
            continue
        totals[:] = 0
        for pair in known:
            totals[classes[pair]] += weights[pair]
        weight, totals[CLASSES] = totals.sum(), len(known)
        best, chosen, cut = 0.0, -1, 0
        if len(known) >= 2 * leaf and totals[:CLASSES].max() < weight:
            # As in scikit-learn: the square root of the features, and more if none of those can split the node.
            for tried in range(len(features)):
                if tried >= int(np.sqrt(len(features))) and chosen >= 0:
                    break
                drawn = np.random.randint(tried, len(features))
                features[tried], features[drawn] = features[drawn], features[tried]
                bins, rows = _column(train, features[tried])
                for pair in known:
                    counts[bins[rows[pair]], classes[pair]] += weights[pair]
                    counts[bins[rows[pair]], CLASSES] += 1
                purity, place = _best_cut(counts, totals, leaf)
                if purity > best:
                    best, chosen, cut = purity, features[tried], place
        if chosen >= 0:
            left, unknown_left = _split(train, chosen, cut, known, spare), _split(test, chosen, cut, unknown, spare)
            nodes.append((known[:left], unknown[:unknown_left]))
            nodes.append((known[left:], unknown[unknown_left:]))
            continue
        for label in range(CLASSES):
            share = np.float32(totals[label] / weight)
            for pair in unknown:
                votes[pair, label] += share


@compiled
def _column(table: Coded, feature: int) -> tuple[Bytes, Rows]:
    """A feature's bins, and where each pair finds its own among them."""
    by_area, by_pair, rows = table
    if feature < 2 * len(by_area):
        return by_area[feature // 2], rows[feature % 2]
    return by_pair[feature - 2 * len(by_area)], rows[2]


@compiled
def _best_cut(counts: NDArray[np.int32], totals: NDArray[np.int32], leaf: int) -> tuple[float, int]:
    """The highest purity (the lowest Gini impurity), and the last bin on its left. Empties `counts`.

    A row of `counts` holds the weight of each class, then the number of pairs.
    """
    behind = tied = ahead = best = 0.0
    pairs = previous = cut = 0
    for code in range(BINS):
        if not counts[code, CLASSES]:
            continue
        if leaf <= pairs <= totals[CLASSES] - leaf:
            purity = _purity(behind, tied, ahead) + _purity(totals[0] - behind, totals[1] - tied, totals[2] - ahead)
            if purity > best:
                best, cut = purity, (previous + code - 1) // 2
        behind, tied, ahead = behind + counts[code, 0], tied + counts[code, 1], ahead + counts[code, 2]
        pairs, previous = pairs + counts[code, CLASSES], code
    counts[:] = 0
    return best, cut


@compiled
def _purity(behind: float, tied: float, ahead: float) -> float:
    return (behind**2 + tied**2 + ahead**2) / (behind + tied + ahead)


@compiled
def _split(table: Coded, feature: int, cut: int, pairs: Rows, spare: Rows) -> int:
    """Move the pairs that go left to the front, and return how many they are. No branch depends on the data."""
    bins, rows = _column(table, feature)
    left = right = np.uint64(0)
    for pair in pairs:
        goes_left = np.uint64(bins[rows[pair]] <= cut)
        pairs[left] = spare[right] = pair
        left, right = left + goes_left, right + np.uint64(1) - goes_left
    for at in range(right):
        pairs[left + at] = spare[at]
    return int(left)
