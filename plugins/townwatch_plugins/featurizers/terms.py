"""The `terms` featurizer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from townwatch.features.base import Featurizer, Matrix, Model, Posts
from townwatch.options import option
from townwatch_plugins.featurizers.vocabulary import common_terms


@dataclass(frozen=True)
class TfIdf(Model):
    """Each group is one document, of length 1. Rarity is judged over posts, so that no group affects another."""

    names: list[str]
    rarity: NDArray[np.float64]

    @classmethod
    def of(cls, terms: list[str], posts_with_term: NDArray[np.integer], posts: int) -> TfIdf:
        return cls(terms, 1 + np.log((1 + posts) / (1 + posts_with_term)))

    def measure(self, posts: Posts) -> Matrix:
        return posts.tokens.counts(self.names)

    def finish(self, totals: Matrix, weights: NDArray[np.float64]) -> Matrix:
        weighted = totals * self.rarity
        return weighted / np.maximum(np.linalg.norm(weighted, axis=1, keepdims=True), 1e-12)


@dataclass(frozen=True, kw_only=True)
class Terms(Featurizer):
    """TF-IDF of the commonest words."""

    terms: int = option(2000, "How many terms to keep.", at_least=1, at_most=20_000)

    def fit(self, sample: Posts) -> Model:
        common = common_terms(sample, self.terms, bigrams=False)
        return TfIdf.of(common["term"].to_list(), common["posts"].to_numpy(), len(sample))
