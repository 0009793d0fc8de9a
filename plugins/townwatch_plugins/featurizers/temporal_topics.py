"""The `temporal_topics` featurizer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from townwatch.errors import TownwatchError
from townwatch.features.base import Featurizer, Model, Posts
from townwatch.options import option
from townwatch.text.words import positions
from townwatch.workers import local_map
from townwatch_plugins.featurizers import lda
from townwatch_plugins.featurizers.topics import Topics, TopicShares
from townwatch_plugins.featurizers.vocabulary import common_terms

MOST_POSTS, MOST_TERMS, FEWEST_POSTS = 5000, 2000, 5
"""In each partition."""


@dataclass(frozen=True)
class DatedTopics(TopicShares):
    appeared: Mapping[str, str] = field(default_factory=dict)
    """The month in which each topic's partition began."""


class _Partition(NamedTuple):
    month: str
    terms: pl.DataFrame
    topics: NDArray[np.float32]


@dataclass(frozen=True, kw_only=True)
class TemporalTopics(Featurizer):
    """Topics that were new when they appeared: LDA on each partition of time, with its own vocabulary."""

    partition: int = option(3, "Months in each partition of time.", at_least=1, at_most=12)
    partition_topics: int = option(30, "Topics to fit in each partition.", at_least=2, at_most=200)
    novelty: float = option(
        0.5, "How far a topic must be from the last partition's to be kept, from 0 to 1.", at_least=0, at_most=1
    )
    engine: lda.Engine = option("gibbs", "gibbs suits short posts. online is gensim's, as published.")
    sample: int = option(300_000, "The most posts to learn from. Every post counts in the features.", at_least=1)

    def fit(self, sample: Posts) -> Model:
        if len(sample.times) and np.isnan(sample.times).all():
            raise TownwatchError("temporal_topics needs dates, and the posts have none.", "use topics in its place")
        if not (partitions := self._fit_partitions(sample)):
            # A forecast may be made before there is anything to learn from.
            return Topics(topics=2).fit(sample.take(np.arange(0)))
        terms = pl.concat(each.terms for each in partitions).group_by("term").max().sort("term")
        kept, appeared, previous = [], dict[str, str](), np.empty((0, len(terms)), np.float32)
        for month, own_terms, own_topics in partitions:
            topics = np.zeros((len(own_topics), len(terms)), np.float32)
            topics[:, positions(own_terms["term"], terms["term"])] = own_topics
            novel = novel_topics(topics, previous, self.novelty)
            appeared |= {f"{month}_topic_{number:02}": month for number in range(1, len(novel) + 1)}
            kept.append(topics[novel])
            previous = topics
        return DatedTopics(list(appeared), terms, np.vstack(kept), appeared=appeared)

    @cached_property
    def _fitted(self) -> dict[bytes, tuple[pl.DataFrame, NDArray[np.float32]]]:
        """By the posts that they were fitted on. Progressive validation meets the same partitions again and again."""
        return {}

    def _fit_partitions(self, sample: Posts) -> list[_Partition]:
        dated = np.flatnonzero(~np.isnan(sample.times))
        months = sample.times[dated].astype("datetime64[s]").astype("datetime64[M]")
        starts, fitted = months - months.astype(int) % self.partition, self._fitted

        def fit_one(start: np.datetime64) -> _Partition:
            posts = sample.take(dated[starts == start][:MOST_POSTS])
            if (key := posts.keys.tobytes()) not in fitted:
                terms = common_terms(posts, MOST_TERMS, bigrams=False, fewest_posts=FEWEST_POSTS)
                counts = posts.tokens.counts(terms["term"])
                fitted[key] = terms, lda.fit_topics(counts, self.partition_topics, self.engine, self.seed)
            return _Partition(str(months[starts == start].min()), *fitted[key])

        return [each for each in local_map(fit_one, np.unique(starts)) if len(each.terms)]


def novel_topics(topics: NDArray[np.float32], previous: NDArray[np.float32], novelty: float) -> list[int]:
    """The topics to keep, by their summed distance from the previous ones, farthest first.

    Each is at least `novelty` from every previous topic, and from those kept before it.
    """
    from_previous, from_others = _distances(topics, previous), _distances(topics, topics)
    kept: list[int] = []
    for topic in np.argsort(-from_previous.sum(axis=1), kind="stable").tolist():
        if np.r_[from_previous[topic], from_others[topic, kept]].min(initial=1) >= novelty:
            kept.append(topic)
    return kept


def _distances(first: NDArray[np.float32], second: NDArray[np.float32]) -> NDArray[np.float32]:
    """Hellinger distances: 0 for the same topic, and 1 for topics with no word in common."""
    return np.sqrt(np.maximum(1 - np.sqrt(first) @ np.sqrt(second).T, 0))
