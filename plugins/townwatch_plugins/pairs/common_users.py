"""The `common_users` pair feature."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from townwatch.areas import Areas
from townwatch.pairs.base import PairFeature, Pairs, Positions

if TYPE_CHECKING:
    import polars as pl
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class SharedAuthors(Pairs):
    wrote: csr_array
    """Areas × authors: 1 where the author posted about the area."""

    def block(self, rows: Positions, columns: Positions) -> NDArray[np.float64]:
        both, authors = (self.wrote[rows] @ self.wrote[columns].T).toarray(), np.diff(self.wrote.indptr)
        return both / np.maximum(authors[rows, None] + authors[columns] - both, 1)


@dataclass(frozen=True, kw_only=True)
class CommonUsers(PairFeature):
    """Authors who posted about both areas, over those who posted about either."""

    def fit(self, areas: Areas, posts: pl.DataFrame | None) -> Pairs:
        from scipy.sparse import csr_array

        assert posts is not None
        authors, columns = np.unique(posts["author"].to_numpy(), return_inverse=True)
        counts = csr_array((np.ones(len(posts)), (posts["area"].to_numpy(), columns)), (len(areas), len(authors)))
        return SharedAuthors(counts.sign())
