"""One dataset's counts, day by day, as forecasting sees them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from townwatch.errors import TownwatchError, unknown
from townwatch.forecasting.blocks import TOTAL, read_blocks
from townwatch.forecasting.calendar import Days, Floats, dates, is_monthly, later, lengths, unit_of
from townwatch.forecasting.rates import COMMONEST, covered_days, datasets
from townwatch.window import day_range
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)

DEFAULT_DATASET = "crime"
FEWEST = {"day": 60, "month": 12}
STRAY_SHARE, PART_SHARE = 0.1, 0.7
SURELY_MISSING = 8
"""When this many incidents are usual in some hours, having none of them means that the hours are missing."""


@dataclass(frozen=True)
class Feed:
    dataset: str
    days: Days
    """Every day from the first to the last, gaps included."""
    counts: dict[str, Floats]
    """By type. NaN is a gap, or a last part-day."""

    @property
    def last(self) -> int:
        """The position of the last whole day."""
        return int(np.flatnonzero(~np.isnan(self.counts[TOTAL]))[-1])

    @property
    def span(self) -> str:
        return f"{self.days[0]} to {self.days[self.last]}"

    def position(self, day: str, option: str, *, end: bool = False) -> int:
        """Where a year, month or day begins, or the last day or month that is over by its end."""
        boundary = later(np.datetime64(day_range(day, option)[end]), int(end))
        return int((boundary.astype(self.days.dtype) - self.days[0]).astype(int)) - end

    def between(self, first: int, last: int) -> Feed:
        part = slice(max(first, 0), max(last + 1, 0))
        cut = Feed(self.dataset, self.days[part], {name: counts[part] for name, counts in self.counts.items()})
        unit, found = unit_of(self.days), np.count_nonzero(~np.isnan(cut.counts[TOTAL]))
        if found < FEWEST[unit]:
            raise TownwatchError(
                f"the history is too short: {self.dataset} runs from {self.span}, which gives {found} of the"
                f" {FEWEST[unit]} {unit}s that a forecast needs.",
                "ingest more incidents, or choose wider dates",
            )
        return cut

    def types(self, names: Sequence[str]) -> list[str]:
        """The named types as the feed spells them. By default, the total and the commonest."""
        sums = {name: np.nansum(counts) for name, counts in self.counts.items()}
        known = sorted(sums, key=lambda name: (name != TOTAL, -sums[name], name))
        spelled = {name.casefold(): name for name in reversed(known)}
        for name in names:
            if name.casefold() not in spelled:
                raise unknown(f"type of {self.dataset}", name, known)
        chosen = [name if name in self.counts else spelled[name.casefold()] for name in names]
        return list(dict.fromkeys(chosen)) or [TOTAL, *filter(sums.get, known[1 : COMMONEST + 1])]


def load_feed(workspace: Workspace, dataset: str | None) -> Feed:
    """`dataset` may be left out if it is crime, or the only one."""
    known = datasets(workspace)
    dataset = dataset or (known[0] if len(known) == 1 else DEFAULT_DATASET)
    covered = covered_days(workspace, dataset)
    sql = "select type, day, count from _daily_counts where dataset = ? order by type, day"
    rows = workspace.frame(sql, dataset, schema={"type": pl.String, "day": pl.String, "count": pl.Float64})
    covered = _without_strays(covered, rows.filter(type=TOTAL)["count"].to_numpy())
    days = np.arange(covered[0], later(covered[-1], 1))
    rows = rows.join(pl.DataFrame({"day": days.astype(str)}).with_row_index("position"), on="day")
    blank = np.where(np.isin(days, covered), 0, np.nan)
    counts: dict[str, NDArray[Any]] = {
        str(name): blank + np.bincount(part["position"], part["count"], len(days))
        for (name,), part in rows.group_by("type")
    }
    if gaps := len(days) - len(covered):
        log.info(
            "No rows on %s of %s %ss: they count as gaps, not zeros.", f"{gaps:,}", f"{len(days):,}", unit_of(days)
        )
    if _ends_early(workspace, dataset, days, counts[TOTAL]):
        log.info("Leaving out %s, which looks like only part of a %s.", days[-1], unit_of(days))
        for each in counts.values():
            each[-1] = np.nan
    return Feed(dataset, days, counts)


def _without_strays(covered: Days, totals: Floats) -> Days:
    """Portals hold a scatter of mistyped dates and late reports, long before and after the feed itself."""
    ordered = np.sort(totals)
    usual = ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)]
    first, last = np.flatnonzero(totals >= STRAY_SHARE * usual)[[0, -1]]
    numbers = covered.astype(int)
    start = first if 2 * first < numbers[first] - numbers[0] else 0
    stop = last + 1 if 2 * (len(covered) - 1 - last) < numbers[-1] - numbers[last] else len(covered)
    if stop - start < len(covered):
        log.info("Leaving out a few stray dates outside %s to %s.", covered[start], covered[stop - 1])
    return covered[start:stop]


def _ends_early(workspace: Workspace, dataset: str, days: Days, totals: Floats) -> bool:
    """Whether the last day has far too few incidents, or none after an hour at which there are always some."""
    rates = totals / lengths(days)
    alike = rates[-4:-1] if is_monthly(days) else rates[-8::-7][:8]
    if np.isnan(alike).all():
        return False
    usual = np.nanmedian(alike) * lengths(days)[-1]
    if totals[-1] < min(PART_SHARE * usual, usual - 3 * usual**0.5):
        return True
    last = dates(days)[-1]
    rows = pl.concat(read_blocks(workspace, dataset, ["second", "count"], last - timedelta(28), last))
    latest = rows.filter(day=last)["second"].max()
    return latest is not None and rows.filter(pl.col("second") > latest)["count"].sum() / 28 >= SURELY_MISSING
