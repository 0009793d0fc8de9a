"""Recorded totals over any run of days, for the city and for each area."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from townwatch.areas import load_areas
from townwatch.forecasting.blocks import TOTAL
from townwatch.forecasting.calendar import Floats, dates
from townwatch.forecasting.feed import Feed
from townwatch.forecasting.rates import area_counts
from townwatch.workspace import Workspace

CITY = ""
"""Stands where an area's id would."""


@dataclass(frozen=True)
class Recorded:
    """Each result has a row for each of `days`, a column for the city, and then one for each area."""

    feed: Feed
    places: list[str]
    counts: dict[str, sparse.csr_array]
    """By type: days × places, with zeros in gaps."""

    def so_far(self, name: str, days: NDArray[np.intp], offsets: range) -> Floats:
        """The sum over day + offset of whatever was recorded."""
        return (self._band(days, offsets) @ self.counts[name]).toarray()

    def whole(self, name: str, days: NDArray[np.intp], offsets: range) -> Floats:
        """As `so_far`, but NaN with a gap in the feed, and for the areas if no incident had coordinates."""
        sums = self.so_far(name, days, offsets)
        sums[self._band(days, offsets) @ ~np.isnan(self.feed.counts[TOTAL]) < len(offsets)] = np.nan
        sums[~self.located(days, offsets), 1:] = np.nan
        return sums

    def located(self, days: NDArray[np.intp], offsets: range) -> NDArray[np.bool_]:
        return self.so_far(TOTAL, days, offsets)[:, 1:].sum(axis=1) > 0

    def _band(self, days: NDArray[np.intp], offsets: range) -> sparse.csr_array:
        columns, size = days[:, None] + np.array(offsets), len(self.feed.days)
        inside = (columns >= 0) & (columns < size)
        return sparse.csr_array((np.ones(inside.sum()), (inside.nonzero()[0], columns[inside])), (len(days), size))


def load_recorded(workspace: Workspace, feed: Feed, types: Iterable[str], first: int) -> Recorded:
    """Areas are counted from the day `first`, if any incident lies in one."""
    since, until = dates(feed.days[[max(first, 0), feed.last]])
    rows = area_counts(workspace, feed.dataset, since, until)
    rows = rows.with_columns(day=(rows["day"].to_numpy().astype(feed.days.dtype) - feed.days[0]).astype(int))
    areas = load_areas(workspace).ids if len(rows) else []

    def matrix(name: str) -> sparse.csr_array:
        count, day, area = (rows if name == TOTAL else rows.filter(pl.col("type") == name))["count", "day", "area"]
        by_area = sparse.coo_array((count.to_numpy(), (day.to_numpy(), area.to_numpy())), (len(feed.days), len(areas)))
        return sparse.hstack([sparse.coo_array(np.nan_to_num(feed.counts[name])[:, None]), by_area], "csr")

    return Recorded(feed, [CITY, *areas], {name: matrix(name) for name in {TOTAL, *types} if name in feed.counts})
