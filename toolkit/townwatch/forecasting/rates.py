"""Incidents by area. They are placed when read, so incidents and areas may be ingested in either order."""

import logging
from datetime import date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
from numpy.typing import NDArray

from townwatch.areas import load_areas, load_polygons
from townwatch.errors import TownwatchError, unknown
from townwatch.features.base import Features
from townwatch.forecasting.blocks import TOTAL, read_blocks
from townwatch.forecasting.calendar import Days, lengths
from townwatch.window import ALL_TIME, Window
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)

COMMONEST = 15
KM_PER_DEGREE = 111.2
COUNTS = pl.Schema({"area": pl.Int64, "day": pl.Date, "type": pl.String, "count": pl.Int64})


def datasets(workspace: Workspace) -> list[str]:
    workspace.steps.uses("incidents")
    return [name for (name,) in workspace.rows("select distinct dataset from _incident_blocks order by 1")]


def covered_days(workspace: Workspace, dataset: str) -> Days:
    """The days, or in a monthly feed the months, that have any row. The others are gaps, not zeros."""
    if not (known := datasets(workspace)):
        raise TownwatchError("the workspace has no incidents.", "run tw ingest incidents FILE")
    if dataset not in known:
        raise unknown("dataset", dataset, known)
    days = workspace.rows("select day from _daily_counts where dataset = ? and type = ? order by day", dataset, TOTAL)
    return np.array([day for (day,) in days], "datetime64")


def area_counts(workspace: Workspace, dataset: str, since: date = date.min, until: date = date.max) -> pl.DataFrame:
    """The count of each area (its position in `load_areas`), day and type. A month is given as its first day."""
    from townwatch.geolocation.polygons import NOWHERE, locate_points, why_outside

    polygons, parts, placed, lost, strays = load_polygons(workspace), [COUNTS.to_frame()], 0, 0, pl.DataFrame()
    for block in (
        read_blocks(workspace, dataset, ["type", "count", "lat", "lon"], since, until) if len(polygons) else ()
    ):
        rows = block.drop_nulls(["lat", "lon"])
        rows = rows.with_columns(area=locate_points(polygons, rows["lon"].to_numpy(), rows["lat"].to_numpy()))
        outside = rows["area"] == NOWHERE
        parts.append(_summed(rows.filter(~outside)))
        placed, lost = placed + len(rows), lost + int(outside.sum())
        strays = max(strays, rows.filter(outside), key=len)
    if lost:
        why = why_outside(polygons, strays["lon"].to_numpy(), strays["lat"].to_numpy())
        log.warning(
            "%s of %s %s incidents with coordinates lie in no area: %s.", f"{lost:,}", f"{placed:,}", dataset, why
        )
    return _summed(pl.concat(parts)).sort("area", "day", "type")


def _summed(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.group_by("area", "day", "type").agg(pl.col("count").sum())


def incident_rates(workspace: Workspace, window: Window = ALL_TIME) -> Features:
    """The log of each area's yearly incidents per 1,000 residents, or with no population, per square kilometre.

    Each dataset gives its total and its commonest types.
    """
    zone, sizes, columns = ZoneInfo(workspace.timezone), _sizes(workspace), {}
    since = date.min if window.start is None else datetime.fromtimestamp(window.start, zone).date()
    until = date.max if window.end is None else datetime.fromtimestamp(window.end - 1, zone).date()
    for dataset in datasets(workspace):
        counts, days = area_counts(workspace, dataset, since, until), covered_days(workspace, dataset)
        if counts.is_empty():
            continue
        years = lengths(np.unique(counts["day"].to_numpy().astype(days.dtype))).sum() / 365.25
        types = counts.group_by("type").agg(pl.col("count").sum()).sort("count", "type", descending=[True, False])
        for name in [TOTAL, *types.filter(pl.col("type") != TOTAL)["type"].head(COMMONEST)]:
            rows = counts if name == TOTAL else counts.filter(type=name)
            # Half an incident more keeps an area with none finite.
            columns[f"{dataset}: {name}"] = (np.bincount(rows["area"], rows["count"], len(sizes)) + 0.5) / years / sizes
    if not columns:
        raise TownwatchError(
            "no incident lies in any area, so there are no incident rates.",
            "run tw ingest incidents on a file with coordinates, or leave out the feature incidents",
        )
    return Features(list(columns), np.log(np.column_stack(list(columns.values()))).astype(np.float32))


def _sizes(workspace: Workspace) -> NDArray[np.float64]:
    import shapely

    areas = load_areas(workspace)
    workspace.steps.uses("covariates")
    people = dict(
        workspace.rows("select area_id, value from covariates where lower(name) = 'population' and value > 0")
    )
    if people:
        typical = np.median(list(people.values()))
        return np.array([people.get(area, typical) for area in areas.ids]) / 1000
    return np.maximum(shapely.area(load_polygons(workspace)) * KM_PER_DEGREE**2 * np.cos(np.radians(areas.lat)), 1e-6)
