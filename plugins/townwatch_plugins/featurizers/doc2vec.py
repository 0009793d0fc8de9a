"""The `doc2vec` featurizer."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from townwatch.features.base import Featurizer, Matrix, Model, Posts
from townwatch.options import option
from townwatch.text.words import positions
from townwatch_plugins.featurizers.vocabulary import common_terms

MOST_TERMS, FEWEST_POSTS = 50_000, 5
NOISE_WORDS, NOISE_POWER, COMMON_SHARE = 5, 0.75, 1e-3  # as in word2vec
LEARNING_RATE = 0.1
EPOCHS, WORDS_TO_TRAIN = (5, 40), 4_000_000
PRIOR_WORDS = 20
"""A group is drawn toward the city's vector as if it also held this many of the city's words."""
Floats = NDArray[np.float32]


@dataclass(frozen=True)
class GroupVectors(Model):
    """The vector of all of a group's text, as its difference from the whole sample's.

    It is one Newton step on Doc2Vec's own objective, which makes it a sum over words: nothing is cut off or random.
    """

    names: list[str]
    terms: pl.Series
    moves: Floats
    """For each term, how it moves the vector, and last its weight."""

    def measure(self, posts: Posts) -> Matrix:
        return posts.tokens.counts(self.terms) @ self.moves

    def finish(self, totals: Matrix, weights: NDArray[np.float64]) -> Matrix:
        return totals[:, :-1] / (totals[:, -1:] + PRIOR_WORDS)


@dataclass(frozen=True, kw_only=True)
class Doc2Vec(Featurizer):
    """A Doc2Vec embedding of all of a group's text."""

    dimensions: int = option(50, "The length of the vector.", at_least=2, at_most=1000)

    def fit(self, sample: Posts) -> Model:
        terms = common_terms(sample, MOST_TERMS, bigrams=False, fewest_posts=FEWEST_POSTS)["term"]
        words = positions(sample.tokens.vocabulary, terms)[sample.tokens.ids]
        posts, words = sample.tokens.rows[words >= 0], words[words >= 0]
        names = [f"dimension_{number:0{len(str(self.dimensions))}}" for number in range(1, self.dimensions + 1)]
        if not len(words):
            return GroupVectors(names, terms, np.zeros((0, self.dimensions + 1), np.float32))
        shares = np.bincount(words) / len(words)
        kept = np.minimum(1, np.sqrt(COMMON_SHARE / shares) + COMMON_SHARE / shares)
        noise = shares**NOISE_POWER / (shares**NOISE_POWER).sum()
        vectors = train(posts, words, kept, noise, self.dimensions, self.seed)
        moves = newton_moves(vectors.astype(float), shares * kept / (shares @ kept), noise)
        return GroupVectors(names, terms, (np.c_[moves, np.ones(len(kept))] * kept[:, None]).astype(np.float32))


def train(
    posts: NDArray[np.int32], words: NDArray[np.int32], kept: np.ndarray, noise: np.ndarray, dimensions: int, seed: int
) -> Floats:
    """Terms × dimensions. `kept` is each term's chance of being trained on, and `noise` of being drawn as noise."""
    from townwatch_plugins.featurizers.doc2vec_kernel import train_epoch
    from townwatch_plugins.featurizers.dot_kernel import padded

    random = np.random.default_rng(seed)
    post_vectors = padded((random.random((posts.max() + 1, dimensions), np.float32) - 0.5) / dimensions**0.5)
    word_vectors = padded(np.zeros((len(kept), dimensions)))
    noise_table = np.searchsorted(np.cumsum(noise), (np.arange(1 << 18) + 0.5) / (1 << 18)).astype(np.int32)
    epochs, chances = int(np.clip(WORDS_TO_TRAIN // len(words), *EPOCHS)), kept.astype(np.float32)[words]
    for epoch in range(epochs):
        used = np.flatnonzero(random.random(len(words), np.float32) < chances)
        targets = noise_table[random.integers(len(noise_table), size=(len(used), 1 + NOISE_WORDS), dtype=np.int32)]
        targets[:, 0] = words[used]
        rates = np.linspace(epochs - epoch, epochs - epoch - 1, len(used), dtype=np.float32)
        rates *= LEARNING_RATE / epochs
        train_epoch(posts[used], targets, rates, post_vectors, word_vectors)
    return word_vectors[:, :dimensions]


def newton_moves(vectors: np.ndarray, shares: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Terms × dimensions: `other_shares @ moves` leads from the best vector for `shares` to the other's."""
    centre, ridge, weights = np.zeros(vectors.shape[1]), 1e-3, shares + NOISE_WORDS * noise
    for _ in range(12):
        chance = 1 / (1 + np.exp(-vectors @ centre))
        curvature = (vectors.T * (weights * chance * (1 - chance))) @ vectors + ridge * np.eye(len(centre))
        centre += np.linalg.solve(curvature, (shares - weights * chance) @ vectors - ridge * centre)
    pulls = vectors * (1 - chance)[:, None]
    return np.linalg.solve(curvature, (pulls - shares @ pulls).T).T
