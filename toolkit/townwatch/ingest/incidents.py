"""Loads incidents. Rows of one file never merge, and a later download updates an earlier one."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict

import numpy as np
import polars as pl

from townwatch.errors import TownwatchError
from townwatch.forecasting.blocks import TOTAL, read_block, write_block
from townwatch.hashing import hashes
from townwatch.ingest.dates import MONTHLY
from townwatch.ingest.files import File, open_files
from townwatch.ingest.incident_rows import IncidentRows, Layout, Spellings
from townwatch.ingest.sources import recording
from townwatch.progress import track
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)

FIRSTS_THAT_MEAN_MONTHS = 6
"""A spreadsheet turns 2017-12 into 1 December."""
ENOUGH_SHARED_IDS = 20


class IncidentSummary(TypedDict):
    dataset: str
    added: int
    """Rows read, less the earlier rows that they took the place of."""
    updated: int
    skipped: int
    incidents: int
    """This and the rest describe the whole dataset."""
    with_coordinates: int
    types: int
    first_day: str
    last_day: str
    gaps: int
    monthly: bool


def ingest_incidents(
    workspace: Workspace,
    paths: str | Path | Iterable[str | Path],
    *,
    dataset: str = "crime",
    replace: bool = False,
    date_field: str | None = None,
    type_field: str | None = None,
    count_field: str | None = None,
    id_field: str | None = None,
    lat_field: str | None = None,
    lon_field: str | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> IncidentSummary:
    """Load files with a row for each incident, or with date, type and count. `replace` empties the dataset first."""
    if not (dataset := dataset.strip()):
        raise TownwatchError("--dataset names nothing.", "give a name, such as --dataset 311")
    layout = Layout(date_field, type_field, count_field, id_field, lat_field, lon_field, date_format, decimal)
    with workspace.transaction():
        if replace:
            for table in ("_incident_blocks", "_daily_counts"):
                workspace.execute(f"delete from {table} where dataset = ?", dataset)
            workspace.execute("update _sources set digest = 'replaced ' || id where kind = ?", _kind(dataset))
        files = open_files([paths] if isinstance(paths, str | Path) else paths, encoding)
        known = workspace.rows("select distinct type from _daily_counts where dataset = ?", dataset)
        spellings = Spellings(name for (name,) in known)
        outcomes = [_ingest(workspace, dataset, file, layout, spellings) for file in files]
        if not outcomes:
            raise TownwatchError("there are no files to read.", "name a file of incidents")
        read, updated, skipped = map(sum, zip(*outcomes))
        counts = _daily_counts(workspace, dataset)
        if read:
            workspace.execute("delete from _daily_counts where dataset = ?", dataset)
            workspace.insert_frame("_daily_counts", counts.drop("located").with_columns(dataset=pl.lit(dataset)))
            workspace.steps.changed("incidents")
    totals = counts.filter(type=TOTAL)
    days = np.array(totals["day"].to_list(), "datetime64")
    return IncidentSummary(
        dataset=dataset,
        added=read - updated,
        updated=updated,
        skipped=skipped,
        incidents=int(totals["count"].sum()),
        with_coordinates=int(totals["located"].sum()),
        types=counts["type"].n_unique() - 1,
        first_day=str(days[0]),
        last_day=str(days[-1]),
        gaps=int((days[-1] - days[0]).astype(int)) + 1 - len(days),
        monthly=days.dtype == "datetime64[M]",
    )


def _kind(dataset: str) -> str:
    return f"incidents ({dataset})"


def _blocks(workspace: Workspace, dataset: str) -> list[int]:
    return [block for (block,) in workspace.rows("select id from _incident_blocks where dataset = ?", dataset)]


def _ingest(
    workspace: Workspace, dataset: str, file: File, layout: Layout, spellings: Spellings
) -> tuple[int, int, int]:
    """How many rows went in, how many earlier rows they replaced, and how many were skipped."""
    earlier, read = _blocks(workspace, dataset), 0
    with recording(workspace, _kind(dataset), file) as source:
        rows = IncidentRows(source, layout, spellings)
        for batch in track(rows.batches(), f"Reading {file.name}"):
            write_block(workspace, dataset, batch, monthly=batch[MONTHLY].any(), tallied=rows.tallied)
            read += len(batch)
        if not read:
            why = f": {source.reasons()}" if source.skipped else ""
            raise TownwatchError(
                f"{file.name} has no incidents that can be read{why}.", "check --date-field and the file"
            )
        new = sorted({*_blocks(workspace, dataset)} - {*earlier})
        if workspace.value("select 1 from _sources where kind = ? and digest = ?", _kind(dataset), file.digest):
            log.info("%s was ingested before. To read it another way, add --replace.", file.name)
            workspace.execute("delete from _incident_blocks where id >= ?", new[0])
            return 0, 0, source.skipped
        return read, _drop_superseded(workspace, dataset, earlier, new), source.skipped


def _drop_superseded(workspace: Workspace, dataset: str, earlier: list[int], new: list[int]) -> int:
    """Delete the earlier rows that the new ones repeat: by id, or where either has none, by time, type and place."""
    if not earlier:
        return 0
    old, fresh = (
        pl.concat(
            read_block(workspace, n, ["id", "key", "day"]).with_columns(block=pl.lit(n, pl.Int32)) for n in blocks
        )
        for blocks in (earlier, new)
    )
    same_id = _among(old["id"], fresh["id"])
    if _ids_are_row_numbers(old.filter(same_id), fresh):
        gone = _among(old["key"], fresh["key"])
    else:
        nameless = fresh.filter(pl.col("id").is_null())["key"]
        gone = same_id | _among(old["key"], nameless) | (old["id"].is_null() & _among(old["key"], fresh["key"]))
    for (block,), rows in old.select("block", gone=gone).group_by("block", maintain_order=True):
        if rows["gone"].any():
            kept = read_block(workspace, block).filter(~rows["gone"])
            [(monthly, tallied)] = workspace.rows(
                "delete from _incident_blocks where id = ? returning monthly, tallied", block
            )
            write_block(workspace, dataset, kept, monthly=monthly, tallied=tallied)
    return int(gone.sum())


def _among(values: pl.Series, others: pl.Series) -> pl.Series:
    return values.is_in(others.drop_nulls().implode()).fill_null(False)


def _ids_are_row_numbers(shared: pl.DataFrame, fresh: pl.DataFrame) -> bool:
    """An update seldom moves an incident to another day. Files that each count from 1 move nearly all."""
    unmoved = shared.join(fresh, on=["id", "day"], how="semi")
    suspect = len(shared) >= ENOUGH_SHARED_IDS or np.isin(hashes(["1", "2"]), shared["id"].to_numpy()).all()
    return bool(suspect) and 2 * len(unmoved) < len(shared)


def _daily_counts(workspace: Workspace, dataset: str) -> pl.DataFrame:
    """The count, and how much of it has coordinates, for each day and type and for each day's total."""
    blocks = workspace.rows("select id, tallied, monthly from _incident_blocks where dataset = ?", dataset)
    counts = pl.concat(
        read_block(workspace, block, ["day", "type", "count", "lat"])
        .group_by("day", "type")
        .agg(pl.col("count").sum(), located=pl.col("count").filter(pl.col("lat").is_not_null()).sum(), tallied=tallied)
        for block, tallied, _ in blocks
    )
    separate = "keep them apart with --dataset NAME, or add --replace to start the dataset again"
    if len(doubled := counts.filter(pl.col("tallied").n_unique().over("day") > 1)):
        day = str(doubled["day"].min())
        raise TownwatchError(f"{dataset} would hold both counts and single incidents for {day}.", separate)
    firsts, said_monthly = (counts["day"].dt.day() == 1).all(), any(monthly for *_, monthly in blocks)
    if said_monthly and not firsts:
        raise TownwatchError(f"{dataset} would hold some rows dated by day and some by month.", separate)
    monthly = said_monthly or (firsts and counts["day"].n_unique() >= FIRSTS_THAT_MEAN_MONTHS)
    summed = pl.concat([counts, counts.with_columns(type=pl.lit(TOTAL))]).group_by("type", "day")
    spelled = pl.col("day").dt.to_string("%Y-%m" if monthly else "%Y-%m-%d")
    return summed.agg(pl.col("count", "located").sum()).sort("type", "day").with_columns(spelled)
