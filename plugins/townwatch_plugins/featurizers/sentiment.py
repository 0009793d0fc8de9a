"""The share of a group's posts in each of four bins of sentiment."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from townwatch.errors import TownwatchError
from townwatch.features.base import Featurizer, Matrix, Model, Posts, Tables
from townwatch.options import option, settings_of
from townwatch.sentiment.scores import Coverage, score_posts
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)

BINS = ["very_negative", "negative", "positive", "very_positive"]
STRONG = 0.5
LOW_COVERAGE = 0.2


def combined(scores: Iterable[NDArray[np.float64]]) -> NDArray[np.float64]:
    """As published: each post's mean over the tools that gave it a score other than 0."""
    stacked = np.nan_to_num(np.stack(list(scores)))
    return stacked.sum(axis=0) / np.maximum(np.count_nonzero(stacked, axis=0), 1)


@dataclass(frozen=True)
class Bins(Model):
    names: list[str]
    tools: Sequence[str]
    coverage: Sequence[Coverage]

    def measure(self, posts: Posts) -> Matrix:
        score = combined(posts.sentiment[tool] for tool in self.tools)
        strong = np.abs(score) > STRONG
        negative, positive = score < 0, score > 0
        return np.column_stack([negative & strong, negative & ~strong, positive & ~strong, positive & strong]) * 1.0

    def tables(self) -> Tables:
        return {"Coverage": [{**row, "share": row["with_evidence"] / max(row["posts"], 1)} for row in self.coverage]}


@dataclass(frozen=True, kw_only=True)
class Sentiment(Featurizer):
    """The shares of posts that are very negative, negative, positive and very positive."""

    tools: tuple[str, ...] = option(("vader",), "The sentiment tools to combine. tw plugins lists them.")

    learns = False

    def __post_init__(self) -> None:
        if not self.tools:
            raise TownwatchError("--tools names no tool.", "give one or more, such as --tools vader,textblob")

    @property
    def sentiment_tools(self) -> Sequence[str]:
        return sorted(set(self.tools))

    def prepare(self, workspace: Workspace) -> "Sentiment":
        for tool in self.sentiment_tools:  # A misspelt name must fail before any tool has run.
            workspace.plugins.get("sentiment tool", tool)
        coverage = [score_posts(workspace, tool) for tool in self.sentiment_tools]
        best = max(row["with_evidence"] / row["posts"] if row["posts"] else 1 for row in coverage)
        if best < LOW_COVERAGE:
            log.warning(
                "No tool found sentiment in more than %.0f%% of the posts. The built-in lexicons read only English:"
                " for another language, add a lexicon or a tool (tw lexicon list).",
                100 * best,
            )
        return _Scored(**settings_of(self), coverage=coverage)

    def fit(self, sample: Posts) -> Model:
        return Bins(BINS, self.sentiment_tools, ())


@dataclass(frozen=True, kw_only=True)
class _Scored(Sentiment):
    coverage: Sequence[Coverage]

    def prepare(self, workspace: Workspace) -> Sentiment:
        return self

    def fit(self, sample: Posts) -> Model:
        return Bins(BINS, self.sentiment_tools, self.coverage)
