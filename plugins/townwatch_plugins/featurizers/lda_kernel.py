"""Compiled loops of LDA: collapsed Gibbs sampling, and each post's topic shares."""

import numpy as np

from townwatch_plugins.featurizers.dot_kernel import Floats, Ints, compiled, dot


@compiled
def gibbs_sweep(
    words: Ints, offsets: Ints, assigned: Ints, draws: Floats, by_word: Floats, totals: Floats, alpha: float
) -> None:
    """Draw each word's topic again, given all the others.

    `by_word` (words × topics) and `totals` are counts with their priors added. Columns beyond the topics are zeros.
    """
    topics, one = len(totals), np.float32(1)
    in_post, factor = np.empty(topics, np.float32), np.zeros((1, by_word.shape[1]), np.float32)
    for post in range(len(offsets) - 1):
        in_post[:] = alpha
        for at in range(offsets[post], offsets[post + 1]):
            in_post[assigned[at]] += one
        for topic in range(topics):
            factor[0, topic] = in_post[topic] / totals[topic]
        for at in range(offsets[post], offsets[post + 1]):
            word, old = np.uint32(words[at]), np.uint32(assigned[at])
            # The word's own count is taken out here, so that nothing is written when it keeps its topic.
            stay = (by_word[word, old] - one) * (in_post[old] - one) / (totals[old] - one)
            leave = dot(by_word, word, factor, 0) - by_word[word, old] * factor[0, old]
            left = draws[at] * (leave + stay) - stay
            if left <= 0:
                continue
            factor[0, old], new = 0, np.uint32(0)
            for topic in range(np.uint32(topics)):
                new = np.uint32(topic)
                left -= by_word[word, new] * factor[0, new]
                if left <= 0:
                    break
            assigned[at] = new
            for changed, step in ((old, -one), (new, one)):
                by_word[word, changed] += step
                in_post[changed] += step
                totals[changed] += step
                factor[0, changed] = in_post[changed] / totals[changed]


@compiled
def words_by_topic(words: Ints, counts: Floats, offsets: Ints, likelihood: Floats, alpha: float, rounds: int) -> Floats:
    """How many of each post's words belong to each topic, by expectation maximisation."""
    topics = likelihood.shape[1]
    expected, share = np.zeros((len(offsets) - 1, topics), np.float32), np.empty((1, topics), np.float32)
    for post in range(len(offsets) - 1):
        for _ in range(rounds):
            for topic in range(topics):
                share[0, topic] = expected[post, topic] + np.float32(alpha)
                expected[post, topic] = 0
            for at in range(offsets[post], offsets[post + 1]):
                word = np.uint32(words[at])
                scale = counts[at] / dot(share, 0, likelihood, word)
                for topic in range(topics):
                    expected[post, topic] += scale * likelihood[word, topic]
            for topic in range(topics):
                expected[post, topic] *= share[0, topic]
    return expected
