"""Gathers the signals, tests them all together, and stores the result."""

import logging

import polars as pl

from townwatch.areas import load_areas
from townwatch.errors import TownwatchError
from townwatch.features.corpus import located_posts
from townwatch.monitoring.cells import Cells
from townwatch.monitoring.changes import q_values
from townwatch.monitoring.estimates import Wording, estimate_signal, usable_survey
from townwatch.monitoring.incident_signals import incident_signals
from townwatch.monitoring.periods import with_periods
from townwatch.monitoring.signal import Signal
from townwatch.monitoring.step import MEMORY, MonitorSummary
from townwatch.monitoring.text_signals import text_signals
from townwatch.monitoring.waves import compare_waves
from townwatch.privacy import FEWEST_AUTHORS
from townwatch.progress import track
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)

FALSE_DISCOVERIES = 0.05
ALERTS_SHOWN = 20


def raise_alerts(workspace: Workspace, period: str, featurizers: list[str], measure: str | None) -> MonitorSummary:
    ids, survey = load_areas(workspace).ids, usable_survey(workspace, measure)
    posts = _dated_posts(workspace, period)
    for table in ("_signals", "_wave_changes"):
        workspace.execute(f"delete from {table}")
    signals, wording = list(incident_signals(workspace, period)), Wording(workspace, posts)
    if len(cells := _cells(posts, period)):
        signals += [signal for name in featurizers for signal in text_signals(workspace, name, cells)]
        signals += [estimate_signal(wording, survey, cells)] if survey else []
    waves = compare_waves(workspace, survey, wording) if survey and survey.earlier else None
    if signals:
        _store(workspace, signals, ids, period)
    elif not waves:
        raise TownwatchError(
            f"there is nothing to follow: no area has incidents, or posts by {FEWEST_AUTHORS} authors in one {period}.",
            "try --period year" if len(posts) and period != "year" else "run tw ingest posts or tw ingest incidents",
        )
    by_signal = workspace.records(
        "select signal, count(distinct area_id) as areas, min(period) as first, max(period) as last,"
        " count(q_value) as tests, sum(is_alert) as alerts from _signals group by signal"
    )
    latest = workspace.records(
        "select name, alerts.* from alerts join _areas on id = area_id"
        " order by period desc, q_value, area_id, signal limit ?",
        ALERTS_SHOWN,
    )
    return MonitorSummary(
        period=period,
        signals=by_signal,
        tests=sum(row["tests"] for row in by_signal),
        alerts=sum(row["alerts"] for row in by_signal),
        latest_alerts=latest,
        waves=waves,
    )


def _dated_posts(workspace: Workspace, period: str) -> pl.DataFrame:
    workspace.steps.uses("posts")
    located = pl.DataFrame(schema=dict.fromkeys(["seq", "author", "area", "created_at"], pl.Int64))
    if workspace.value("select 1 from _posts"):
        located = located_posts(workspace)
        if located.is_empty():
            log.warning("No post lies in any area. tw geolocate says why.")
    if undated := located["created_at"].null_count():
        log.warning("Left out %s of %s located posts, which have no time.", f"{undated:,}", f"{len(located):,}")
    return with_periods(located, period, workspace.timezone)


def _cells(posts: pl.DataFrame, period: str) -> Cells:
    cells = Cells.of(posts)
    if thin := len(posts) - len(cells.posts):
        lost = f"{thin:,} of {len(posts):,} posts"
        log.info("Left out %s: their area had fewer than %d authors in that %s.", lost, FEWEST_AUTHORS, period)
    return cells


def _store(workspace: Workspace, signals: list[Signal], ids: list[str], period: str) -> None:
    compared = [signal.compared(MEMORY[period]) for signal in track(signals, "Testing")]
    rows = pl.concat(compared, how="diagonal_relaxed")
    q_value = q_values(rows["p_value"].to_numpy())
    rows = rows.with_columns(
        area_id=pl.Series(ids).gather(rows["area"]), q_value=q_value, is_alert=q_value <= FALSE_DISCOVERIES
    )
    for part in rows.drop("area", "p_value").sort("area_id", "signal", "period").iter_slices(100_000):
        workspace.insert_frame("_signals", part)
