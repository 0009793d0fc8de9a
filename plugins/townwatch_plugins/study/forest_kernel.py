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
# A tally is four 16-bit counts in one number, so that one addition counts a pair: each class's weight, then the pairs.
# It holds the 40,000 pairs that the largest survey gives.
Tallies = NDArray[np.uint64]
PAIRS = CLASSES

compiled = njit(cache=True, nogil=True, error_model="numpy")


@compiled
def vote(train: Coded, classes: Bytes, test: Coded, leaf: int, seeds: NDArray[np.int64]) -> NDArray[np.float32]:
    """Grow a tree for each seed. Returns each test pair's class shares, summed over the trees."""
    votes = np.zeros((test[2].shape[1], CLASSES), np.float32)
    for seed in seeds:
        np.random.seed(seed)
        tallies = np.zeros(len(classes), np.uint64)
        for pair in np.random.randint(0, len(classes), len(classes)):
            tallies[pair] = (tallies[pair] + _one(classes[pair])) | _one(PAIRS)
        _grow(train, tallies, test, leaf, votes)
    return votes


@compiled
def _grow(train: Coded, tallies: Tallies, test: Coded, leaf: int, votes: NDArray[np.float32]) -> None:
    features = np.arange(2 * len(train[0]) + len(train[1]))
    by_bin, filled = np.zeros(BINS, np.uint64), np.zeros(BINS, np.uint8)
    spare = np.empty(max(len(tallies), len(votes)), np.uint32)
    nodes = [(np.flatnonzero(tallies).astype(np.uint32), np.arange(len(votes)).astype(np.uint32))]
    while nodes:
        known, unknown = nodes.pop()
        if not len(unknown):
            continue
        total = np.uint64(0)
        for pair in known:
            total += tallies[pair]
        weights = _count(total, 0), _count(total, 1), _count(total, 2)
        best, chosen, cut = 0.0, -1, 0
        if len(known) >= 2 * leaf and max(weights) < sum(weights):
            # As in scikit-learn: the square root of the features, and more if none of those can split the node.
            for tried in range(len(features)):
                if tried >= int(np.sqrt(len(features))) and chosen >= 0:
                    break
                drawn = tried + int(np.random.random() * (len(features) - tried))
                features[tried], features[drawn] = features[drawn], features[tried]
                bins, rows = _column(train, features[tried])
                for pair in known:
                    by_bin[bins[rows[pair]]] += tallies[pair]
                purity, place = _best_cut(by_bin, filled, total, leaf)
                if purity > best:
                    best, chosen, cut = purity, features[tried], place
        if chosen >= 0:
            left, unknown_left = _split(train, chosen, cut, known, spare), _split(test, chosen, cut, unknown, spare)
            nodes.append((known[:left], unknown[:unknown_left]))
            nodes.append((known[left:], unknown[unknown_left:]))
            continue
        for label, weight in enumerate(weights):
            share = np.float32(weight / sum(weights))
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
def _best_cut(by_bin: Tallies, filled: Bytes, total: np.uint64, leaf: int) -> tuple[float, int]:
    """The highest purity (the lowest Gini impurity), and the last bin on its left. Empties `by_bin`."""
    count = 0
    for code in range(BINS):
        filled[np.uint64(count)] = code
        count += by_bin[code] != 0
    best, place, left = 0.0, 0, np.uint64(0)
    for at in range(count - 1):
        left += by_bin[filled[at]]
        allowed = min(_count(left, PAIRS), _count(total - left, PAIRS)) >= leaf
        purity = (_purity(left) + _purity(total - left)) * allowed
        best, place = max(purity, best), at if purity > best else place
    by_bin[:] = 0
    return best, (filled[place] + filled[place + 1] - 1) // 2


@compiled
def _purity(tally: np.uint64) -> float:
    behind, tied, ahead = _count(tally, 0), _count(tally, 1), _count(tally, 2)
    return (behind * behind + tied * tied + ahead * ahead) / (behind + tied + ahead)


@compiled
def _one(field: int) -> np.uint64:
    return np.uint64(1 << 16 * field)


@compiled
def _count(tally: np.uint64, field: int) -> int:
    return int(np.int64(tally) >> 16 * field & 0xFFFF)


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
