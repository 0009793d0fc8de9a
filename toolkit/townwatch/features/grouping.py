"""A grouping of posts: by area, by area and period, by day, or any other way."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from townwatch.features.base import Weighting


@dataclass(frozen=True)
class Grouping:
    """A sparse groups × posts matrix of weights, with its entries in the order of `seq`. Groups may overlap."""

    size: int
    group: NDArray[np.int32]
    seq: NDArray[np.int64]
    weight: NDArray[np.float64]

    @classmethod
    def of(cls, posts: pl.DataFrame, column: str, size: int, weighting: Weighting = "post") -> Self:
        """Group rows from `corpus` by a column of numbers from 0 to `size` - 1."""
        by_author = pl.len().over(column, "author").cast(pl.Float64)
        weight = {
            "post": pl.lit(1.0),
            "author": 1 / by_author,
            # An author with n posts has 1 + ln n votes in all.
            "regulars": (1 + by_author.log()) / by_author,
        }[weighting]
        entries = posts.select(pl.col(column).cast(pl.Int32).alias("group"), "seq", weight.alias("weight"))
        return cls(size, *(series.to_numpy() for series in entries.sort("seq", "group")))

    @property
    def weights(self) -> NDArray[np.float64]:
        """The total weight of each group."""
        return np.bincount(self.group, self.weight, self.size).astype(float)

    def between(self, first: int, last: int) -> Self:
        """The entries for a span of posts."""
        part = slice(*np.searchsorted(self.seq, [first, last + 1]))
        return type(self)(self.size, self.group[part], self.seq[part], self.weight[part])
