"""Compiled loop of Doc2Vec's distributed bag of words, with negative sampling."""

import numpy as np

from townwatch_plugins.featurizers.dot_kernel import Floats, Ints, compiled, dot


@compiled
def train_epoch(posts: Ints, targets: Ints, rates: Floats, post_vectors: Floats, word_vectors: Floats) -> None:
    """Each row of `targets` is a word of the post in `posts`, then words drawn as noise."""
    size, width = post_vectors.shape[1], targets.shape[1]
    steps = np.empty(width, np.float32)
    for at in range(len(posts)):
        post = np.uint32(posts[at])
        # All scores first: they do not wait on each other, so the processor overlaps them.
        for column in range(width):
            score = dot(post_vectors, post, word_vectors, np.uint32(targets[at, column]))
            steps[column] = rates[at] * (np.float32(column == 0) - np.float32(1) / (np.float32(1) + np.exp(-score)))
        for column in range(width):
            word, step = np.uint32(targets[at, column]), steps[column]
            for dimension in range(size):
                old = word_vectors[word, dimension]
                word_vectors[word, dimension] = old + step * post_vectors[post, dimension]
                post_vectors[post, dimension] += step * old
