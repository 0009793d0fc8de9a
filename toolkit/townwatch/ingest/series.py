"""`tw ingest series`: weather, economic and other figures by day or by month."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

import polars as pl

from townwatch.errors import TownwatchError
from townwatch.ingest.dates import LOCAL, MONTHLY, UTC, with_times
from townwatch.ingest.delimited import exactly
from townwatch.ingest.figures import Column, as_stored, described, one_each, read_figures, store, stored_rows
from townwatch.ingest.numbers import Numbers
from townwatch.ingest.sources import LINE, needs_replace
from townwatch.ingest.tables import Table, open_table
from townwatch.options import names_in
from townwatch.workspace import Workspace

DATE_COLUMNS = ("date", "observation_date", "datetime", "day", "month", "year_month", "period", "time", "timestamp")


class SeriesIngested(TypedDict):
    series: list[Column]
    left_out: list[str]
    monthly: bool
    first: str
    last: str
    gaps: int
    skipped: int
    changed: bool


def ingest_series(
    workspace: Workspace,
    path: str | Path,
    *,
    columns: Sequence[str] = (),
    date_field: str | None = None,
    date_format: str | None = None,
    missing: Sequence[str] = (),
    decimal: str | None = None,
    encoding: str = "utf-8",
    replace: bool = False,
) -> SeriesIngested:
    """Load a table with a row for each day or month. Each column of numbers becomes a series."""
    columns, missing = names_in(columns), names_in(missing)
    expected = [*DATE_COLUMNS, "year", date_field, *columns]
    with open_table(workspace, "series", path, encoding, expected) as table:
        parts = _date_columns(table, date_field)
        rows = _dated(table, parts, workspace.timezone, date_format)
        days = _days(rows)
        monthly = days.n_unique() > 2 and ((days.dt.day() == 1).all() or (days == days.dt.month_end()).all())
        monthly = monthly or rows[MONTHLY].all()
        labels = days.dt.to_string("%Y-%m" if monthly else "%Y-%m-%d")
        numbers = Numbers(rows, table.separator, decimal, missing)
        loaded, left_out = read_figures(table, numbers, columns, [*parts, table.find(["month"]), table.find(["day"])])
        loaded = as_stored(workspace, "series", loaded)
        figures = one_each(loaded, labels, rows[LINE], "keep one row for each day or month, such as one station's")

        first, last = min(labels), max(labels)
        stored = stored_rows(workspace, "series", loaded.columns)
        unlike = [row for row in stored if len(row[1]) != len(first)]
        if unlike and not replace:
            raise needs_replace(f"{unlike[0][0]} by {'day' if monthly else 'month'}")
        rivals = unlike + [row for row in stored if first <= row[1] <= last]
        span = pl.date_range(min(days), max(days), eager=True).dt.truncate("1mo" if monthly else "1d")
        return SeriesIngested(
            series=described(figures),
            left_out=left_out,
            monthly=monthly,
            first=first,
            last=last,
            gaps=span.n_unique() - labels.n_unique(),
            skipped=table.source.skipped,
            changed=store(workspace, "series", [(*key, value) for key, value in figures.items()], rivals, replace),
        )


def _date_columns(table: Table, chosen: str | None) -> list[str]:
    """One column of dates, or those of the year, the month and perhaps the day."""
    year, month, day = table.find(["year"]), table.find(["month", "period"]), table.find(["day"])
    if year and month and not table.find(DATE_COLUMNS[:3], chosen):
        return [year, month, *filter(None, [day])]
    return [table.find(DATE_COLUMNS, chosen) or table.columns[0]]


def _dated(table: Table, parts: list[str], timezone: str, date_format: str | None) -> pl.DataFrame:
    column = "-".join(parts)
    rows = table.read().with_columns(pl.concat_str(map(exactly, parts), separator="-").alias(column))
    [rows] = with_times([rows], column, timezone, date_format)
    if not rows[UTC].count():
        raise TownwatchError(
            f"the column {column} of {table.name} has no days or months: line {rows[LINE][0]} has {rows[column][0]!r}.",
            "name the column with --date-field, or its spelling with --date-format",
        )
    return table.source.without(rows, pl.col(UTC).is_null(), f"its {column} is not a date")


def _days(rows: pl.DataFrame) -> pl.Series:
    # Days are often written as midnight in UTC, which in the Americas is the evening before.
    at_midnight = (rows[UTC] % 86_400 == 0).all()
    return (pl.from_epoch(rows[UTC]) if at_midnight else rows[LOCAL]).dt.date()
