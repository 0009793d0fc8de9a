"""What a featurizer is given, and what it must return."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from townwatch.options import option
from townwatch.workspace import Workspace

if TYPE_CHECKING:
    from townwatch.text.words import Words

Matrix = Any
"""A two-dimensional numpy array or scipy sparse array."""
Tables = dict[str, list[dict[str, Any]]]
Weighting = Literal["post", "author", "regulars"]


@dataclass(frozen=True)
class Posts:
    """A batch of posts."""

    keys: NDArray[np.int64]
    """A hash of each post's id, to seed anything random about it."""
    authors: NDArray[np.int64]
    times: NDArray[np.float64]
    """Unix seconds, or NaN."""
    tokens: Words
    texts: Sequence[str] = ()
    """Filled only for a featurizer that sets `reads_text`."""
    sentiment: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)
    """The scores of each tool in the featurizer's `sentiment_tools`. NaN is no evidence."""

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: NDArray[np.integer]) -> Posts:
        texts = [self.texts[row] for row in rows.tolist()] if self.texts else ()
        sentiment = {tool: scores[rows] for tool, scores in self.sentiment.items()}
        return Posts(self.keys[rows], self.authors[rows], self.times[rows], self.tokens.take(rows), texts, sentiment)


@dataclass(frozen=True)
class Features:
    """A row for each group, and a column for each name. A group with no posts has a row of zeros."""

    names: list[str]
    values: NDArray[np.float32]


class Model(ABC):
    """A fitted featurizer. It may be sent to other machines, so it holds no workspace."""

    names: list[str]

    @abstractmethod
    def measure(self, posts: Posts) -> Matrix:
        """A row for each post, which depends on that post alone. Each group's rows are summed, with their weights."""

    def finish(self, totals: Matrix, weights: NDArray[np.float64]) -> Matrix:
        """From groups' sums and total weights to their features. Each row may depend only on its own group."""
        return totals / weights[:, None]

    def signals(self) -> Model:
        """What `tw monitor` follows, if that is not the features themselves."""
        return self

    def top_words(self) -> Mapping[str, Sequence[str]]:
        """Words that say what a feature means, by its name."""
        return {}

    def tables(self) -> Tables:
        """Anything that `tw featurize` should print about the fit: rows under a title."""
        return {}


@dataclass(frozen=True)
class Averages(Model):
    """The simplest model: each feature is the mean of a number that `per_post` gives each post."""

    names: list[str]
    per_post: Callable[[Posts], Any]

    def measure(self, posts: Posts) -> Matrix:
        return np.asarray(self.per_post(posts), float)


@dataclass(frozen=True, kw_only=True)
class Featurizer(ABC):
    """Subclass this as a frozen dataclass: its fields are its options."""

    train_on: Literal["all", "located"] = option("all", "The posts that the model learns from.")
    sample: int = option(100_000, "The most posts to learn from. Every post counts in the features.", at_least=1)
    weighting: Weighting = option(
        "post", "One vote for each post, for each author, or more for authors who often post about an area."
    )
    seed: int = option(0, "Seed for the sample and the model.", at_least=0, at_most=2**31 - 1)

    reads_text: ClassVar[bool] = False
    learns: ClassVar[bool] = True
    """False spares the work of drawing a sample: `fit` is given no posts."""

    @property
    def sentiment_tools(self) -> Sequence[str]:
        """The tools whose scores each batch should carry."""
        return ()

    def prepare(self, workspace: Workspace) -> Self:
        """Read what is needed from the workspace, such as a word list, before `fit`."""
        return self

    @abstractmethod
    def fit(self, sample: Posts) -> Model:
        """Learn from a seeded sample of posts, whose order does not depend on the order of ingest."""
