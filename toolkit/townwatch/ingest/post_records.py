"""Turns a piece of input into a batch of posts. These are pure functions, for any worker to run."""

import re
from collections.abc import Iterable
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from townwatch.errors import blame
from townwatch.ingest.dates import with_times
from townwatch.ingest.post_batch import PARSED, Batch, Job, finish
from townwatch.ingest.post_format import Deletion, Post, Record
from townwatch.ingest.post_json import Texts, is_too_deep, parse, too_deep
from townwatch.ingest.post_plain import PlainRecords, as_posts, texts
from townwatch.ingest.sources import LINE

BROKEN = (LookupError, TypeError, ValueError, AttributeError, OverflowError)
DAY_AND_MONTH = r"^\d\d?[-/.]\d\d?[-/.]"


def from_json(file: str, context: Record, job: Job, cutoff: int, piece: Texts) -> Batch:
    """`context` is added to each record. A record that has one is never taken for a plain post."""
    records = _Records(job, context)
    for line, text in zip(*piece):
        if is_too_deep(text):
            raise too_deep(file, line)
        try:
            value = parse(text)
        except UnicodeError:
            records.skip(line, "it is not UTF-8 text (see --encoding)")
        except ValueError:
            records.skip(line, "it is not valid JSON, or is cut off")
        else:
            records.add(line, value)
    batch, posts = records.batch, records.posts()
    if (rows := records.plain.rows(batch)) is not None:
        if not job.date_format and rows["date"].str.contains(DAY_AND_MONTH).any():
            batch.undated = rows
        else:
            (rows,) = with_times([rows], "date", job.timezone, job.date_format)
            posts = pl.concat([posts, as_posts(rows, batch)])
    return finish(batch, posts, job, cutoff)


def from_table(reader: str, job: Job, cutoff: int, rows: pl.DataFrame) -> Batch:
    """A table whose header a reader recognised."""
    records, names = _Records(job), as_keys(rows.columns)
    for line, cells in zip(rows[LINE], rows.iter_rows()):
        records.read(reader, line, dict(zip(names, cells)))
    return finish(records.batch, records.posts(), job, cutoff)


def from_plain_rows(job: Job, cutoff: int, rows: pl.DataFrame) -> Batch:
    batch = Batch()
    return finish(batch, as_posts(rows, batch), job, cutoff)


def as_keys(columns: Iterable[str]) -> list[str]:
    return [re.sub(r"[\W_]+", "_", name.lower()) for name in columns]


def reader_of(record: Record, job: Job) -> str | None:
    for name, reader in job.readers.items():
        try:
            if reader.recognises(record):
                return name
        except BROKEN:
            continue
        except Exception:
            with blame(f"reader {name}"):
                raise
    return None


class _Records:
    """Hands each record to its reader, and gathers what comes of it."""

    def __init__(self, job: Job, context: Record | None = None) -> None:
        self.batch, self.plain = Batch(), PlainRecords(job)
        self._job, self._zone, self._context = job, ZoneInfo(job.timezone), context
        self._rows: list[tuple[Any, ...]] = []

    def skip(self, line: int, reason: str) -> None:
        self.batch.skipped.append((line, reason))

    def add(self, line: int, value: Any) -> None:
        if isinstance(value, list):
            for item in value:
                self.add(line, item)
        elif not isinstance(value, dict):
            self.skip(line, "it is not a JSON object")
        elif self.plain.take_if_familiar(line, value):
            return
        elif reader := reader_of(record := value | self._context if self._context else value, self._job):
            self.read(reader, line, record)
        elif self._context:
            self.skip(line, "it is not a post")
        elif not self.plain.take(line, value):
            lists = [
                items for items in value.values() if isinstance(items, list) and items and isinstance(items[0], dict)
            ]
            if len(lists) == 1 and "id" not in value:  # a wrapper, such as {"posts": [...]}
                self.add(line, lists[0])
            else:
                self.skip(line, "it is in no known format, and has no evident field of text (see --text-field)")

    def read(self, reader: str, line: int, record: Record) -> None:
        try:
            for item in self._job.readers[reader].read(record):
                if isinstance(item, Deletion):
                    self.batch.notices.append(item)
                else:
                    self._rows.append(self._row(item, reader, line))
        except BROKEN as error:
            fault = f"has no {error}" if isinstance(error, KeyError) else "has a field that cannot be read"
            self.skip(line, f"it looks like {reader}, but {fault}")
        except Exception:
            with blame(f"reader {reader}"):
                raise

    def _row(self, post: Post, reader: str, line: int) -> tuple[Any, ...]:
        if not isinstance(post, Post):
            raise RuntimeError(f"it yielded {type(post).__name__}, not a Post or a Deletion")
        if not isinstance(post.text, str):
            raise TypeError
        time, box = post.created_at, post.place_box
        seconds = time and int((time if time.tzinfo else time.replace(tzinfo=self._zone)).timestamp())
        point = (None, None) if post.lat is None or post.lon is None else (float(post.lat), float(post.lon))
        return *post, seconds, *point, _box(box) if box else None, bool(post.is_repost), reader, line

    def posts(self) -> pl.DataFrame:
        # Later names override the fields of Post that they are made from.
        names = [*Post._fields, "created_at", "lat", "lon", "place_box", "is_repost", "source", LINE]
        columns = dict(zip(names, zip(*self._rows)))
        posts = pl.DataFrame(
            texts(columns.get(name, ())).alias(name)
            if kind == pl.String
            else pl.Series(name, columns.get(name, ()), kind)
            for name, kind in PARSED.items()
        )
        optional = pl.col(pl.String).exclude("text")
        return posts.with_columns(pl.when(optional != "").then(optional))


def _box(edges: Iterable[float]) -> str:
    west, south, east, north = box = list(map(float, edges))
    if not (-90 <= south <= north <= 90 and -180 <= west <= 180 and -180 <= east <= 180):
        raise ValueError
    return str(box)
