"""Everything but posts that a forecast can draw on, lined up day by day."""

import logging
from dataclasses import dataclass

import numpy as np
import polars as pl

from townwatch.forecasting.calendar import Calendar, Days, Floats, calendar_of, is_monthly, later
from townwatch.forecasting.feed import Feed
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Timeline:
    """It runs on past the feed, to the last day that is forecast. Days are named by their position in it."""

    days: Days
    counts: dict[str, Floats]
    """By type. NaN where there is none."""
    calendar: Calendar
    series: Floats
    """Days × series: the latest value that was known on each day, or NaN before the first."""
    delay: int
    """On day t, counts are known through t - delay."""
    today: int
    """The day on which the last whole day's counts arrive."""


def load_timeline(workspace: Workspace, feed: Feed, delay: int, ahead: int) -> Timeline:
    today = feed.last + delay
    days = feed.days[0] + np.arange(today + ahead + 1)
    unknown = np.full(delay + ahead, np.nan)
    counts = {name: np.r_[each[: feed.last + 1], unknown] for name, each in feed.counts.items()}
    return Timeline(days, counts, calendar_of(days, workspace.timezone), _read_series(workspace, days), delay, today)


def _read_series(workspace: Workspace, days: Days) -> Floats:
    workspace.steps.uses("series")
    sql = "select name, day, value from series where value is not null order by name, day"
    rows = workspace.frame(sql, schema={"name": pl.String, "day": pl.String, "value": pl.Float64})
    columns = [np.empty((len(days), 0))]
    for (name,), part in rows.group_by("name", maintain_order=True):
        # A month's figure is not known until the month is over.
        ends = later(np.array([later(np.datetime64(day), 1) for day in part["day"]], "datetime64[D]"), -1)
        known, values = ends.astype(days.dtype), part["value"].to_numpy()
        if is_monthly(days):
            known, month = np.unique(known, return_inverse=True)
            values = np.bincount(month, values) / np.bincount(month)
        if known[0] > days[-1] or known[-1] < days[0]:
            log.warning("The series %s is left out: it runs from %s to %s.", name, known[0], known[-1])
        else:
            columns.append(np.r_[np.nan, values][np.searchsorted(known, days, "right")])
    return np.column_stack(columns)
