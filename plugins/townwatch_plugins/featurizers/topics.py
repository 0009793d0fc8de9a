"""The `topics` featurizer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from townwatch.features.base import Featurizer, Matrix, Model, Posts, Tables
from townwatch.options import option
from townwatch.privacy import FEWEST_AUTHORS
from townwatch.progress import track
from townwatch.workers import local_map
from townwatch_plugins.featurizers import lda
from townwatch_plugins.featurizers.vocabulary import common_terms

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_TERMS, TOP_WORDS = 20_000, 8
CANDIDATES = range(10, 151, 10)


@dataclass(frozen=True)
class TopicShares(Model):
    """The share of a group's words that each topic accounts for."""

    names: list[str]
    terms: pl.DataFrame
    """As `common_terms` gives them."""
    topics: NDArray[np.float32]
    notes: Tables = field(default_factory=dict)

    def measure(self, posts: Posts) -> Matrix:
        return lda.words_by_topic(posts.tokens.counts(self.terms["term"]), self.topics)

    def finish(self, totals: Matrix, weights: NDArray[np.float64]) -> Matrix:
        return totals / np.maximum(totals.sum(axis=1, keepdims=True), 1e-12)

    def top_words(self) -> Mapping[str, Sequence[str]]:
        # These words reach reports, so none may be one person's, or name an account.
        shown = ((self.terms["authors"] >= FEWEST_AUTHORS) & ~self.terms["term"].str.contains("@")).to_numpy()
        terms = self.terms["term"].filter(shown)
        order = np.argsort(-self.topics[:, shown], axis=1, kind="stable")[:, :TOP_WORDS]
        return {name: terms.gather(top).to_list() for name, top in zip(self.names, order)}

    def tables(self) -> Tables:
        return self.notes


@dataclass(frozen=True, kw_only=True)
class Topics(Featurizer):
    """LDA topics of words and bigrams."""

    topics: int | Literal["auto"] = option(
        70,
        "How many topics. auto tries 10 to 150, and takes the fastest change in perplexity.",
        at_least=2,
        at_most=1000,
    )
    engine: lda.Engine = option("gibbs", "gibbs suits short posts. online is gensim's, as published.")

    def fit(self, sample: Posts) -> Model:
        terms = common_terms(sample, MOST_TERMS, bigrams=True)
        counts = sample.tokens.counts(terms["term"])
        count, notes = self._choose(counts) if self.topics == "auto" else (self.topics, {})
        names = [f"topic_{number:0{len(str(count))}}" for number in range(1, count + 1)]
        return TopicShares(names, terms, lda.fit_topics(counts, count, self.engine, self.seed), notes)

    def _choose(self, counts: csr_array) -> tuple[int, Tables]:
        cut = counts.shape[0] // 10

        def held_out_perplexity(topics: int) -> float:
            return lda.perplexity(counts[:cut], lda.fit_topics(counts[cut:], topics, self.engine, self.seed))

        found = list(track(local_map(held_out_perplexity, CANDIDATES), "Trying topic counts", len(CANDIDATES)))
        rates = np.abs(np.diff(found)) / CANDIDATES.step
        best = CANDIDATES[1 + int(rates.argmax())]
        rows = [
            {"topics": topics, "perplexity": value, "change_per_topic": rate, "chosen": topics == best}
            for topics, value, rate in zip(CANDIDATES, found, [None, *rates.tolist()])
        ]
        return best, {"Held-out perplexity": rows}
