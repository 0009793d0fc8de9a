"""Compiled loops of LDA: collapsed Gibbs sampling, and each post's topic shares."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def gibbs_sweep(
    words: Ints,
    offsets: Ints,
    assigned: Ints,
    draws: Floats,
    by_word: Floats,
    totals: Floats,
    alpha: float,
    beta: float,
) -> None:
    """Draw each word's topic again, given all the others. `by_word` (words × topics) and `totals` are the counts."""
    topics = len(totals)
    one, smoothing, all_smoothing = np.float32(1), np.float32(beta), np.float32(beta * len(by_word))
    in_post, factor, odds = np.empty(topics, np.float32), np.empty(topics, np.float32), np.empty(topics, np.float32)
    for post in range(len(offsets) - 1):
        in_post[:] = alpha
        for at in range(offsets[post], offsets[post + 1]):
            in_post[assigned[at]] += one
        for topic in range(topics):
            factor[topic] = in_post[topic] / (totals[topic] + all_smoothing)
        for at in range(offsets[post], offsets[post + 1]):
            word, old = words[at], assigned[at]
            everything = np.float32(0)
            for topic in range(topics):
                odds[topic] = (by_word[word, topic] + smoothing) * factor[topic]
                everything += odds[topic]
            # The word's own count is taken out here, so that nothing is written when it keeps its topic.
            stay = (by_word[word, old] - one + smoothing) * (in_post[old] - one) / (totals[old] - one + all_smoothing)
            left = draws[at] * (everything - odds[old] + stay) - stay
            if left <= 0:
                continue
            odds[old], new = 0, 0
            while new < topics - 1 and left > odds[new]:
                left -= odds[new]
                new += 1
            assigned[at] = new
            for changed, step in ((np.int64(old), -one), (new, one)):
                by_word[word, changed] += step
                in_post[changed] += step
                totals[changed] += step
                factor[changed] = in_post[changed] / (totals[changed] + all_smoothing)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def words_by_topic(words: Ints, counts: Floats, offsets: Ints, likelihood: Floats, alpha: float, rounds: int) -> Floats:
    """How many of each post's words belong to each topic, by expectation maximisation."""
    topics = likelihood.shape[1]
    expected, share = np.zeros((len(offsets) - 1, topics), np.float32), np.empty(topics, np.float32)
    for post in range(len(offsets) - 1):
        for _ in range(rounds):
            for topic in range(topics):
                share[topic] = expected[post, topic] + np.float32(alpha)
                expected[post, topic] = 0
            for at in range(offsets[post], offsets[post + 1]):
                word, everything = words[at], np.float32(0)
                for topic in range(topics):
                    everything += share[topic] * likelihood[word, topic]
                scale = counts[at] / everything
                for topic in range(topics):
                    expected[post, topic] += scale * share[topic] * likelihood[word, topic]
    return expected
