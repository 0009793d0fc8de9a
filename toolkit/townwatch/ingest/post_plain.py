"""Posts in plain tables and plain JSON, whose columns are known by their usual names."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import polars as pl

from townwatch.ingest.columns import LATITUDE, LONGITUDE, find_column
from townwatch.ingest.dates import UTC
from townwatch.ingest.numbers import NO_FIGURE, degrees
from townwatch.ingest.post_batch import PARSED, PLAIN, Batch, Job
from townwatch.ingest.post_format import Record
from townwatch.ingest.sources import LINE

NESTS = ["", "geo ", "location ", "coordinates ", "point "]
USUAL = {
    field: names.split(",")
    for field, names in {
        "text": "full text,text,tweet text,post text,review text,comment text,message text,raw content,content,body,"
        "message,tweet,post,review,comment,caption",
        "id": "id str,tweet id,status id,comment id,review id,id,post id,message id,uri",
        "author": "author id,user id str,user id,from user id,account id,author,user,account",
        "handle": "screen name,user name,handle,user screen name,author username,author handle,from user name,"
        "author name",
        "date": "created at,timestamp,date time,date,created,posted at,published at,created utc,created time,"
        "created date,date created,post date,date posted,day,time",
        "clock": "time,time of day",
        "lat": ",".join(nest + name for nest in NESTS for name in LATITUDE),
        "lon": ",".join(nest + name for nest in NESTS for name in LONGITUDE),
        "is_repost": "is repost,is retweet",
        "place_box": "place box",
        "language": "language,lang",
        "author_location": "author location,user location,profile location",
        "reply_to": "reply to,in reply to status id str,in reply to status id,reply to status id,in reply to id,"
        "parent id",
        "thread": "thread,thread id,conversation id",
        "subreddit": "subreddit",
    }.items()
}
"""The names of each field, the likeliest first, in any case and spacing."""
NOTHING = ["", "NA", "N/A", "#N/A", "NaN", "nan", "null", "NULL", "None"]
BOX = r"^\[(?:\s*-?\d+(?:\.\d+)?\s*,){3}\s*-?\d+(?:\.\d+)?\s*\]$"


def find_fields(columns: Sequence[str], job: Job) -> dict[str, str]:
    """The column of each field that has one."""
    found = {
        field: find_column(columns, [job.fields[field]] if field in job.fields else usual)
        for field, usual in USUAL.items()
        if field != "id" or job.use_ids
    }
    exact = {field: name for field, name in job.fields.items() if name in columns}
    return {field: name for field, name in (found | exact).items() if name}


def as_fields(rows: pl.DataFrame, fields: dict[str, str]) -> pl.DataFrame:
    """A text column for every field, with `LINE`. A date and a time of day that stand apart are joined."""
    cells = {field: rows[name] if field == "text" else _tidy(rows[name]) for field, name in fields.items()}
    absent = [pl.lit(None, pl.String).alias(field) for field in USUAL if field not in fields]
    rows = pl.DataFrame(cells | {LINE: rows[LINE]}).with_columns(absent)
    if "clock" not in fields:
        return rows
    date, clock = pl.col("date"), pl.col("clock")
    apart = date.str.contains(r"^\d+[-/.]\w+[-/.]\d+$") & clock.str.contains(r"^\d\d?:\d\d")
    return rows.with_columns(date=pl.when(apart).then(date + " " + clock).otherwise(date))


def _tidy(cells: pl.Series) -> pl.Series:
    cells = cells.str.strip_chars()
    if (cells.str.len_bytes() > cells.str.len_chars()).any():
        cells = cells.str.normalize("NFKC")
    return cells.replace(NOTHING, None) if (cells.str.len_bytes() <= 4).any() else cells


def as_posts(rows: pl.DataFrame, batch: Batch) -> pl.DataFrame:
    """From `as_fields` with times, to `PARSED`."""
    text = pl.col("text")
    rows = batch.without(rows, text.str.strip_chars_start().fill_null("") == "", "it has no text")
    unread = pl.col(UTC).is_null() & pl.col("date").is_not_null()
    rows = batch.without(rows, unread, "its date cannot be read (see --date-format)")
    rows = _with_degrees(_with_degrees(rows, "lat", batch), "lon", batch)
    flagged = pl.col("is_repost").str.to_lowercase().is_in(["1", "1.0", "true", "t", "yes", "y"])
    return (
        rows.with_columns(
            pl.col("author").str.to_lowercase(),
            created_at=UTC,
            is_repost=flagged.fill_null(text.str.starts_with("RT @")),
            place_box=pl.when(pl.col("place_box").str.contains(BOX)).then("place_box"),
            source=pl.lit(PLAIN),
            repost_of=None,
            repost_author=None,
        )
        .select(PARSED.names())
        .cast(PARSED)
    )


def _with_degrees(rows: pl.DataFrame, axis: str, batch: Batch) -> pl.DataFrame:
    values = rows[axis].cast(pl.Float64, strict=False)
    if values.null_count() == rows[axis].null_count():
        return rows.with_columns(values)
    value = degrees(pl.col(axis).str.replace(r"^\((.+)\)$|^(.+)-$", "-${1}${2}"))
    unread = value.is_null() & ~pl.col(axis).str.contains(NO_FIGURE)
    return batch.without(rows, unread, "its latitude or longitude is not a number").with_columns(value)


class PlainRecords:
    """Gathers the JSON objects of one piece that no reader recognised."""

    def __init__(self, job: Job) -> None:
        self._fields = cache(lambda keys: find_fields(keys, job))
        self._by_keys: dict[tuple[str, ...], list[tuple[int, Record]]] = {}

    def take_if_familiar(self, line: int, record: Record) -> bool:
        """The quick way, for a flat record with the keys of an earlier one."""
        like_it = self._by_keys.get(tuple(record)) if self._by_keys else None
        if like_it is None or dict in map(type, record.values()):
            return False
        like_it.append((line, record))
        return True

    def take(self, line: int, record: Record) -> bool:
        """False if the record has no field of text."""
        flat = dict(_flattened(record))
        if "text" in self._fields(keys := tuple(flat)):
            self._by_keys.setdefault(keys, []).append((line, flat))
            return True
        return False

    def rows(self, batch: Batch) -> pl.DataFrame | None:
        """As `as_fields`."""
        columns: dict[str, list[Any]] = {field: [] for field in [*USUAL, LINE]}
        used: dict[str, str] = {}
        for keys, records in self._by_keys.items():
            used |= (fields := self._fields(keys))
            columns[LINE] += [line for line, _ in records]
            for field in USUAL:
                key = fields.get(field)
                columns[field] += [record[key] for _, record in records] if key else [None] * len(records)
        if not used:
            return None
        batch.fields |= used
        columns["text"] = [None if isinstance(text, list) else text for text in columns["text"]]
        rows = pl.DataFrame({field: texts(columns[field]) for field in used} | {LINE: columns[LINE]})
        return as_fields(rows.sort(LINE, maintain_order=True), {field: field for field in used})


def _flattened(record: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def texts(values: Sequence[Any]) -> pl.Series:
    """JSON values as a column of text, in which whole numbers keep every digit."""
    with suppress(TypeError):
        return pl.Series(values, dtype=pl.String)
    return pl.Series(
        [value if value is None or isinstance(value, str) else str(value) for value in values], dtype=pl.String
    )
