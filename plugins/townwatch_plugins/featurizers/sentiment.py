"""The share of a group's posts in each of four bins of sentiment."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from townwatch.errors import TownwatchError
from townwatch.features.base import Averages, Featurizer, Matrix, Model, Posts, Tables
from townwatch.options import option
from townwatch.sentiment.scores import Coverage, score_posts
from townwatch.sentiment.tools import find_tool
from townwatch.workspace import Workspace
from townwatch_plugins.featurizers.prepared import carrying

log = logging.getLogger(__name__)

BINS = ["very_negative", "negative", "positive", "very_positive"]
STRONG = 0.5
LOW_COVERAGE = 0.2


def combined(scores: Iterable[NDArray[np.float64]]) -> NDArray[np.float64]:
    """As published: each post's mean over the tools that gave it a score other than 0."""
    stacked = np.nan_to_num(np.stack(list(scores)))
    return stacked.sum(axis=0) / np.maximum(np.count_nonzero(stacked, axis=0), 1)


def _overall(posts: Posts) -> NDArray[np.float64]:
    return combined(posts.sentiment.values())[:, None]


@dataclass(frozen=True)
class Bins(Model):
    names: list[str]
    coverage: Sequence[Coverage]

    def measure(self, posts: Posts) -> Matrix:
        score = _overall(posts)
        negative, positive, strong = score < 0, score > 0, np.abs(score) > STRONG
        return np.hstack([negative & strong, negative & ~strong, positive & ~strong, positive & strong], dtype=float)

    def signals(self) -> Model:
        return Averages(["sentiment"], _overall)

    def tables(self) -> Tables:
        return {"Coverage": [{**row, "share": _share(row)} for row in self.coverage]}


def _share(coverage: Coverage) -> float:
    return coverage["with_evidence"] / max(coverage["posts"], 1)


@dataclass(frozen=True, kw_only=True)
class Sentiment(Featurizer):
    """The shares of posts that are very negative, negative, positive and very positive."""

    tools: tuple[str, ...] = option(("vader",), "The sentiment tools to combine. tw plugins lists them.")

    learns = False
    coverage: ClassVar[Sequence[Coverage]] = ()

    def __post_init__(self) -> None:
        if not self.tools:
            raise TownwatchError("--tools names no tool.", "give one or more, such as --tools vader,textblob")

    @property
    def sentiment_tools(self) -> Sequence[str]:
        return sorted(set(self.tools))

    def prepare(self, workspace: Workspace) -> Self:
        for tool in self.sentiment_tools:  # A misspelt name must fail before any tool has run.
            find_tool(workspace, tool)
        coverage = [score_posts(workspace, tool) for tool in self.sentiment_tools]
        if coverage[0]["posts"] and (best := max(map(_share, coverage))) < LOW_COVERAGE:
            log.warning(
                "No tool found sentiment in more than %.0f%% of the posts. The built-in lexicons read only English:"
                " for another language, add a lexicon or a tool (tw lexicon list).",
                100 * best,
            )
        return carrying(self, coverage=coverage)

    def fit(self, sample: Posts) -> Model:
        return Bins(BINS, self.coverage)
