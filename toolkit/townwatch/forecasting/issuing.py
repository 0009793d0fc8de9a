"""Makes an outlook, keeps it, and scores the earlier ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from townwatch.errors import TownwatchError
from townwatch.forecasting.calendar import is_monthly, later, unit_of, year_length
from townwatch.forecasting.feed import Feed, load_feed
from townwatch.forecasting.outlook import OutlookSummary
from townwatch.forecasting.step import LONGEST
from townwatch.forecasting.timeline import Timeline, load_timeline
from townwatch.forecasting.weekly_totals import Recorded, load_recorded
from townwatch.forecasting.weeks import WEEKS_AHEAD, YEARS_OF_SHARES, Weeks, week_length
from townwatch.progress import track
from townwatch.workspace import Workspace

SCOPES = {"city": slice(0, 1), "areas": slice(1, None)}
AREAS_SHOWN, LONGEST_MONTHS = 10, 6
FORECAST = "type, lag, first_day, day, expected, low, high, normal, probability_up, verdict"


def issue(
    workspace: Workspace, dataset: str | None, types: Sequence[str], as_of: str | None, delay: int
) -> OutlookSummary:
    feed = load_feed(workspace, dataset)
    today = feed.position(as_of, "--as-of", end=True) if as_of else feed.last + delay
    known = feed.between(0, today - delay)
    longest = max(delay, LONGEST_MONTHS if is_monthly(feed.days) else LONGEST)
    # On a day after the last counts, the feed is that much later.
    delay, week = today - known.last, week_length(feed.days)
    if delay > longest:
        raise TownwatchError(
            f"--as-of {as_of} is {delay:,} {unit_of(feed.days)}s after the counts before it ({known.span}).",
            "choose a day with counts, or ingest newer incidents",
        )
    types, timeline = known.types(types), load_timeline(workspace, known, delay, WEEKS_AHEAD * week)
    open_weeks = _open_weeks(workspace, feed)
    first = min([known.last - YEARS_OF_SHARES * year_length(feed.days), *(last for *_, last in open_weeks)]) - week
    recorded = load_recorded(workspace, feed, [*types, *(name for name, *_ in open_weeks)], first)
    key = {
        "dataset": feed.dataset,
        "made_on": str(timeline.days[today]),
        "replay": known.last < feed.last,
        "delay": delay,
    }
    _store(workspace, timeline, recorded, types, key)
    _score_record(workspace, recorded)
    return OutlookSummary(
        dataset=feed.dataset,
        unit="month" if is_monthly(feed.days) else "week",
        made_on=str(timeline.days[today]),
        counts_through=str(feed.days[known.last]),
        replay=known.last < feed.last,
        city=sorted(
            workspace.records(f"select {FORECAST}, actual from _outlooks where latest and area_id = '' order by lag"),
            key=lambda row: types.index(row["type"]),
        ),
        areas=workspace.value("select count(distinct area_id) from outlook"),
        unusual_areas=workspace.records(
            f"select area_id, name, {FORECAST} from outlook join _areas on id = area_id where verdict = 'above'"
            " and lag = ? order by probability_up desc, expected - normal desc limit ?",
            *(week, AREAS_SHOWN),
        ),
        backtest=workspace.records(
            "select scope, sum(forecasts) as forecasts, avg(error) as error, avg(last_year_error) as last_year_error,"
            " avg(last_four_error) as last_four_error, avg(coverage) as coverage"
            " from outlook_scores group by scope order by scope desc"
        ),
        record=workspace.records(
            "select count(distinct made_on) as outlooks, count(*) as forecasts, avg(held) as coverage"
            " from outlook_record where dataset = ? and area_id is null and not replay and actual is not null",
            feed.dataset,
        )[0],
    )


def _store(
    workspace: Workspace, timeline: Timeline, recorded: Recorded, types: Sequence[str], key: dict[str, Any]
) -> None:
    workspace.execute("update _outlooks set latest = 0 where latest")
    workspace.execute("delete from _outlook_scores")
    weeks = Weeks(timeline, recorded)
    for name in track(types, "Forecasting"):
        for week in weeks.of(name):
            first_day, day = (str(timeline.days[timeline.today + week.offsets[end]]) for end in (0, -1))
            cell = {"type": name, "lag": week.offsets[-1]}
            rows = {"area_id": recorded.places, "first_day": first_day, "day": day, "latest": True} | week.today()
            frame = pl.DataFrame(rows | key | cell)
            workspace.insert_frame("_outlooks", frame if weeks.has_areas else frame.head(1), "replace")
            for scope, places in SCOPES.items():
                if scores := week.score(places):
                    workspace.insert_frame("_outlook_scores", pl.DataFrame({"scope": scope} | cell | scores))


def _open_weeks(workspace: Workspace, feed: Feed) -> list[tuple[str, str, int]]:
    """The type, last day and its position, of each week with no score yet or whose counts may still be revised."""
    year_ago = later(feed.days[feed.last], -year_length(feed.days))
    rows = workspace.rows(
        "select distinct type, day from _outlooks where dataset = ? and (actual is null or day > ?)",
        *(feed.dataset, str(year_ago)),
    )
    return [(name, day, feed.position(day, "the day")) for name, day in rows if name in feed.counts]


def _score_record(workspace: Workspace, recorded: Recorded) -> None:
    feed = recorded.feed
    for name, day, last in _open_weeks(workspace, feed):
        totals = recorded.whole(name, np.array([last]), range(1 - week_length(feed.days), 1))[0]
        # Left to itself, SQLite may scan the whole dataset for each area.
        workspace.connection.executemany(
            "update _outlooks indexed by _outlooks_by_week set actual = ?"
            " where dataset = ? and type = ? and day = ? and area_id = ?",
            [(total, feed.dataset, name, day, place) for place, total in zip(recorded.places, totals.tolist())],
        )
