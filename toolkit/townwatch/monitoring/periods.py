"""Years, quarters and months, written 2020, 2020-Q1 and 2020-01."""

import polars as pl


def period_of(day: pl.Expr, period: str) -> pl.Expr:
    """Labels that sort in the order of time."""
    return day.dt.to_string({"year": "%Y", "quarter": "%Y-Q%q", "month": "%Y-%m"}[period]).alias("period")


def with_periods(posts: pl.DataFrame, period: str, timezone: str) -> pl.DataFrame:
    """The posts that have a time, each with the period of its local day."""
    moment = pl.from_epoch("created_at").dt.replace_time_zone("UTC").dt.convert_time_zone(timezone)
    return posts.drop_nulls("created_at").with_columns(period_of(moment.dt.date(), period))
