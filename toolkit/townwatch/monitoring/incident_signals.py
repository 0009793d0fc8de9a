"""The rate of each dataset's incidents, by area and period."""

import logging
from collections.abc import Iterator

import numpy as np
import polars as pl

from townwatch.forecasting.calendar import lengths
from townwatch.forecasting.rates import area_counts, covered_days, datasets
from townwatch.monitoring.changes import POWERS
from townwatch.monitoring.periods import period_of
from townwatch.monitoring.signal import Signal
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)

SECONDS_A_DAY = 86_400
DAYS_IN_A_RATE = 30


def incident_signals(workspace: Workspace, period: str) -> Iterator[Signal]:
    """Each second that the feed covers is a vote: 1 if an incident happened in it. So a gap is not a fall."""
    for dataset in datasets(workspace):
        counts = area_counts(workspace, dataset)
        if counts.is_empty():
            log.info("No incident of %s lies in an area, so it is not followed.", dataset)
            continue
        counts = counts.group_by("area", period_of(pl.col("day"), period)).agg(pl.col("count").sum())
        days = covered_days(workspace, dataset)
        covered = pl.DataFrame({"day": days.astype("datetime64[D]"), "days": lengths(days)})
        covered = covered.group_by(period_of(pl.col("day"), period)).agg(pl.col("days").sum())
        cells = counts.select("area").unique().join(covered.join(counts, on="period", how="semi"), how="cross")
        cells = cells.join(counts, on=["area", "period"], how="left").fill_null(0).sort("area", "period")
        sums = np.column_stack([cells["days"].cast(float) * SECONDS_A_DAY, *[cells["count"]] * (POWERS - 1)])
        yield Signal(f"incidents/{dataset}", cells.select("area", "period"), sums, DAYS_IN_A_RATE * SECONDS_A_DAY)
