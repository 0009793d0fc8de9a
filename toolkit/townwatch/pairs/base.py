"""What a pair feature is given, and what it must return."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import NDArray

from townwatch.areas import Areas

if TYPE_CHECKING:
    import polars as pl

Positions = NDArray[np.intp]
"""Areas, by their place in `Areas`."""
CELLS_IN_A_BLOCK = 2_000_000


def in_blocks(rows: Positions, columns: int) -> list[Positions]:
    """The rows, in runs that are small enough to pair with this many columns at once."""
    step = max(1, CELLS_IN_A_BLOCK // max(1, columns))
    return [rows[start : start + step] for start in range(0, len(rows), step)]


class Pairs(ABC):
    """A number for any two areas. There may be 400 million pairs, so they are worked out a block at a time."""

    @abstractmethod
    def block(self, rows: Positions, columns: Positions) -> NDArray[np.float64]:
        """A matrix of the value for each area in `rows` with each area in `columns`."""


@dataclass(frozen=True, kw_only=True)
class PairFeature(ABC):
    """Subclass this as a frozen dataclass: its fields are its options."""

    reads_posts: ClassVar[bool] = True
    closer_is_higher: ClassVar[bool] = True
    """False for a distance."""

    @abstractmethod
    def fit(self, areas: Areas, posts: pl.DataFrame | None) -> Pairs:
        """`posts` has a row for each post in each of its areas, with `area` (a position), `author` and `created_at`.

        It is None unless `reads_posts`. The result must pickle.
        """
