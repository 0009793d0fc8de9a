"""Posts by area and period. An author's posts there are one document, and one vote."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from townwatch.features.grouping import Grouping
from townwatch.monitoring.changes import POWERS, Floats
from townwatch.privacy import FEWEST_AUTHORS

VALUES_AT_ONCE = 20_000_000


@dataclass(frozen=True)
class Cells:
    """The areas and periods with enough authors, and their posts."""

    table: pl.DataFrame
    """area, period, posts and authors."""
    posts: pl.DataFrame
    """seq, cell (a row of `table`) and vote, in the order of the votes."""

    @classmethod
    def of(cls, posts: pl.DataFrame) -> Self:
        """From located posts that have a period."""
        table = posts.group_by("area", "period").agg(posts=pl.len(), authors=pl.col("author").n_unique())
        table = table.filter(pl.col("authors") >= FEWEST_AUTHORS).sort("area", "period")
        numbered = posts.join(table.with_row_index("cell"), on=["area", "period"]).sort("cell", "author")
        return cls(table, numbered.select("seq", "cell", vote=pl.struct("cell", "author").rle_id()))

    def __len__(self) -> int:
        return len(self.table)

    def summed_votes(self, votes_of: Callable[[Grouping], Floats], width: int) -> Floats:
        """Sums by cell, power and column. `votes_of` needs room for `width` values to a group."""
        step, sums = max(1, VALUES_AT_ONCE // width), np.zeros(1)
        for _, part in self.posts.group_by(pl.col("vote") // step, maintain_order=True):
            cell = part.unique("vote", maintain_order=True)["cell"].to_numpy()
            votes = votes_of(Grouping.of(part.with_columns(pl.col("vote") % step), "vote", len(cell)))
            in_cell = sparse.csr_array((np.ones(len(cell)), (cell, np.arange(len(cell)))), (len(self), len(cell)))
            sums = sums + np.stack([in_cell @ votes**power for power in range(POWERS)], axis=1)
        return sums
