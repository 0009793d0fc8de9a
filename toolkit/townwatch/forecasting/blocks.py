"""The stored incidents: many rows to a block, so that millions of them load at array speed."""

from collections.abc import Iterator
from datetime import date
from io import BytesIO

import polars as pl

from townwatch.workspace import Workspace

TOTAL = "total"
SCHEMA = pl.Schema(
    {
        "id": pl.Int64,  # a hash of the file's id, if it gave one
        "key": pl.Int64,  # a hash of when, what and where
        "day": pl.Date,  # in a monthly feed, the first of the month
        "second": pl.Int32,  # of the local day
        "type": pl.String,
        "count": pl.Int64,
        "lat": pl.Float64,
        "lon": pl.Float64,
    }
)


def write_block(workspace: Workspace, dataset: str, rows: pl.DataFrame, *, monthly: bool, tallied: bool) -> None:
    if len(rows):
        rows.select(SCHEMA.names()).cast(SCHEMA).write_parquet(buffer := BytesIO(), compression_level=1)
        workspace.insert(
            "_incident_blocks",
            ["dataset", "monthly", "tallied", "first_day", "last_day", "rows"],
            [(dataset, monthly, tallied, str(rows["day"].min()), str(rows["day"].max()), buffer.getvalue())],
        )


def read_block(workspace: Workspace, block: int, columns: list[str] | None = None) -> pl.DataFrame:
    return pl.read_parquet(workspace.value("select rows from _incident_blocks where id = ?", block), columns=columns)


def read_blocks(
    workspace: Workspace, dataset: str, columns: list[str], since: date = date.min, until: date = date.max
) -> Iterator[pl.DataFrame]:
    """The day and these other columns of the rows from `since` through `until`."""
    workspace.steps.uses("incidents")
    sql = "select id from _incident_blocks where dataset = ? and last_day >= ? and first_day <= ? order by id"
    for (block,) in workspace.rows(sql, dataset, str(since), str(until)):
        yield read_block(workspace, block, ["day", *columns]).filter(pl.col("day").is_between(since, until))
