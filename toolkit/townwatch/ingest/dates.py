"""Reads a column of dates or times, however they are spelt. Day and month are told apart by the whole column."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain
from pathlib import Path

import polars as pl

from townwatch.errors import TownwatchError
from townwatch.ingest.delimited import exactly
from townwatch.ingest.sources import LINE

UTC, LOCAL, MONTHLY = "#utc", "#local", "#monthly"
"""The columns that `with_times` adds: Unix seconds, the local date and time, and whether only a month was given."""

SMALL, LARGE = r"(?:0?[1-9]|1[0-2])", r"(?:1[3-9]|2\d|3[01])"
ALL_NUMBERS = r"^\s*([0-9]{1,2})[-/.]([0-9]{1,2})[-/.](\d{4}|\d\d)(?:\D|$)"
DAY_FIRST, MONTH_FIRST = rf"^\s*{LARGE}[-/.]{SMALL}[-/.]", rf"^\s*{SMALL}[-/.]{LARGE}[-/.]"

PLAUSIBLE = datetime(1800, 1, 1), datetime(2200, 1, 1)
OFFSET = r"[-+]\d\d(?::?\d\d)?(?= \d{4}$|$)"
FILLER_WORDS = {"t", "z", "utc", "gmt", "m", "at", "of", "st", "nd", "rd", "th"}
SYNONYMS = {"Sept ": "Sep ", "Sept-": "Sep-", "Sept.": "Sep.", "a.m.": "AM", "p.m.": "PM"}
SYNONYMS |= {
    " EST": " -0500",
    " EDT": " -0400",
    " PST": " -0800",
    " PDT": " -0700",
    " CET": " +0100",
    " CEST": " +0200",
}
# Each rewrites part of a date as the directive that reads it. "%1" to "%3" stand for the column's order.
DIRECTIVES = [
    (r"\d\d?:\d\d:\d\d(?:\.\d+)?( ?)[ap]m", r"%I:%M:%S%.f\1%p"),
    (r"\d\d?:\d\d( ?)[ap]m", r"%I:%M\1%p"),
    (r"\d\d?:\d\d:\d\d\.\d+", "%H:%M:%S%.f"),
    (r"\d\d?:\d\d:\d\d", "%H:%M:%S"),
    (r"\d\d?:\d\d", "%H:%M"),
    (r"^\d{8}(T?)\d{6}", r"%Y%m%d\1%H%M%S"),
    (r"^\d{8}(?= |$)", "%Y%m%d"),
    (r"^\d{4}([-/.])\d\d?\1\d\d?", r"%Y\1%m\1%d"),
    (r"^\d\d?([-/.])\d\d?\1\d{4}", r"%1\1%2\1%Y"),
    (r"^\d\d?([-/.])\d\d?\1\d\d", r"%1\1%2\1%3"),
    (r"^\d{4}(?:([-/]|-?M)\d\d?|\d\d)$", r"%Y\1%m"),
    (r"^\d\d?([-/.])\d{4}$", r"%m\1%Y"),
    (r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*", "%A"),
    (r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*", "%B"),
    (r"\b\d{4}\b", "%Y"),
    (r"^(\d\d?[-/ ]%B[-/ ]|%B \d\d?, |%B-)\d\d\b", r"\1%y"),
    (r"(?<![%\d])\d\d?(?!\d)", "%d"),
]
# Numbers that stand for times, by their digits: seconds to a unit, and the Unix time of zero.
COUNTED = {r"[01]?\d{9}(\.\d+)?": (1, 0), r"\d{13}": (1e-3, 0), r"\d{5}(\.\d+)?": (86_400, -2_209_161_600)}


def with_times(
    batches: Iterable[pl.DataFrame], column: str, timezone: str, date_format: str | None = None
) -> Iterator[pl.DataFrame]:
    """The batches with `UTC`, `LOCAL` and `MONTHLY`, which are null where the cell is empty or is no date.

    Times with no offset are local. Batches wait on disk until some date shows whether day or month comes first.
    """
    order = _Order(column, date_format)
    with tempfile.TemporaryDirectory() as folder:
        waiting: list[Path] = []
        for batch in batches:
            order.learn(batch)
            if order.doubt:
                waiting.append(Path(folder, str(len(waiting))))
                batch.write_ipc(waiting[-1], compression="lz4")
                continue
            for ready in chain((pl.read_ipc(path.read_bytes()) for path in waiting), [batch]):
                yield ready.hstack(_times(ready[column], timezone, date_format, order.letters))
            waiting.clear()
    if order.doubt:
        raise TownwatchError(
            f"the dates in the column {column} could have the day or the month first, as in {order.doubt}.",
            "say which, with --date-format DD/MM/YYYY or --date-format MM/DD/YYYY",
        )


class _Order:
    """The order of day, month and year, such as "dmy", as far as the user has said or the column has shown."""

    def __init__(self, column: str, date_format: str | None) -> None:
        self._column, self._given, self._shown_by = column, bool(date_format), ""
        self.letters = _letters(date_format) if date_format else "mdy"
        self.doubt: str | None = None

    def learn(self, batch: pl.DataFrame) -> None:
        text = exactly(self._column)
        if self._given or (batch := batch.select(text, LINE).filter(text.str.contains(ALL_NUMBERS))).is_empty():
            return
        for letters, pattern in (("dmy", DAY_FIRST), ("mdy", MONTH_FIRST)):
            is_news = letters != self.letters or not self._shown_by
            if is_news and (example := self._example(batch, text.str.contains(pattern))):
                self._settle(letters, example, batch)
        if not self._shown_by and not self.doubt:
            first, second = (text.str.extract(ALL_NUMBERS, group).cast(pl.Int8) for group in (1, 2))
            self.doubt = self._example(batch, (first != second) & (first <= 12) & (second <= 12))

    def _settle(self, letters: str, example: str, batch: pl.DataFrame) -> None:
        if self._shown_by:
            raise TownwatchError(
                f"the column {self._column} has day and month both ways round: {self._shown_by} and {example}.",
                "correct the file, or skip the odd ones with --date-format DD/MM/YYYY or MM/DD/YYYY",
            )
        first, last = (batch[self._column].str.extract(ALL_NUMBERS, group) for group in (1, 3))
        if letters == "dmy" and last.str.contains(r"^[0-3]\d$").all() and last.n_unique() > first.n_unique():
            raise TownwatchError(
                f"the dates in the column {self._column} could have the day or the year first, as in {example}.",
                "say which, with --date-format DD/MM/YY or --date-format YY/MM/DD",
            )
        self.letters, self._shown_by, self.doubt = letters, example, None

    def _example(self, batch: pl.DataFrame, condition: pl.Expr) -> str | None:
        rows = batch.filter(condition)
        return f"{rows[self._column][0]} (line {rows[LINE][0]})" if rows.height else None


def _letters(date_format: str) -> str:
    if "%" in date_format:
        return "".join(re.findall("%-?([dmbByY])", date_format)).lower().replace("b", "m")
    letters = "".join(dict.fromkeys(re.findall("[dmy]", date_format.lower())))
    if letters not in ("dmy", "mdy", "ymd", "ym", "my"):
        raise TownwatchError(
            f"--date-format cannot be {date_format!r}.", "write it as DD/MM/YYYY, MM/DD/YYYY or '%d/%m/%Y %H:%M'"
        )
    return letters


def _times(texts: pl.Series, zone: str, date_format: str | None, order: str) -> pl.DataFrame:
    # One spelling usually reads them all. What it leaves is sorted by spelling, and read again.
    texts = texts.str.strip_chars()
    first = date_format if date_format and "%" in date_format else _spelling(texts.drop_nulls().first(), order)
    times = _read(texts, first, zone)
    left = texts.to_frame("text").with_row_index().filter(times[UTC].is_null(), pl.col("text").is_not_null())
    if left.height:
        left = left.with_columns(pl.col("text").str.replace_many(SYNONYMS).str.replace_all(r"\s+", " "))
        shapes = left["text"].str.replace_all(r"\d", "0")
        spellings = {shape: _spelling(shape, order) for shape in shapes.unique()}
        for (spelling,), rows in left.group_by(shapes.replace_strict(spellings, return_dtype=pl.String).alias("as")):
            found = _read(rows["text"], spelling, zone)
            times = pl.DataFrame([known.scatter(rows["index"], found[known.name]) for known in times])
    return times


def _spelling(text: object, order: str) -> str:
    """The strptime format of a date, or its key in COUNTED. Empty if it is no date."""
    if not isinstance(text, str) or len(text) > 60 or "%" in text:
        return ""
    for pattern in COUNTED:
        if re.fullmatch(pattern, text):
            return pattern
    if ":" in text:
        text = re.sub(OFFSET, "%#z", text)
    for pattern, directive in DIRECTIVES:
        text = re.sub(pattern, directive, text, count=1, flags=re.IGNORECASE)
    for number, letter in enumerate(order, 1):
        text = text.replace(f"%{number}", f"%{letter}")
    words = set(re.findall(r"[^\W_]+", re.sub(r"%[#.]?[a-zA-Z]", " ", text).lower()))
    is_date = len(re.findall("%[Yy]", text)) == 1 and re.search("%[mB]", text) and words <= FILLER_WORDS
    return text if is_date else ""


def _read(texts: pl.Series, spelling: str, zone: str) -> pl.DataFrame:
    text, monthly = pl.col("text"), False
    if spelling in COUNTED:
        unit, zero = COUNTED[spelling]
        seconds = pl.when(text.str.contains(f"^{spelling}$")).then(text.cast(pl.Float64, strict=False)) * unit + zero
        moment, is_utc = (seconds * 1000).round().cast(pl.Int64).cast(pl.Datetime("ms")), not zero
    elif spelling:
        monthly = not re.search("%-?[dejFDsc+]", spelling)
        text, spelling = (text + " 01", spelling + " %d") if monthly else (text, spelling)
        moment = text.str.to_datetime(spelling, time_unit="ms", strict=False, cache=False).dt.replace_time_zone(None)
        is_utc = bool(re.search(r"%[#:]?z|Z$|UTC|GMT", spelling, re.IGNORECASE))
    else:
        moment, is_utc = pl.repeat(None, pl.len(), dtype=pl.Datetime("ms")), True
    try:
        moments = texts.to_frame("text").select(moment).to_series()
    except pl.exceptions.PolarsError:  # the user's own format may be invalid
        return _read(texts, "", zone)
    moments = moments.set(~moments.is_between(*PLAUSIBLE).fill_null(True), None)
    zoned = moments.dt.replace_time_zone("UTC").dt.convert_time_zone(zone) if is_utc else _in_zone(moments, zone)
    is_month = pl.select(pl.when(zoned.is_not_null()).then(monthly)).to_series()
    return pl.DataFrame({UTC: zoned.dt.epoch("s"), LOCAL: zoned.dt.replace_time_zone(None), MONTHLY: is_month})


def _in_zone(local: pl.Series, zone: str) -> pl.Series:
    """An hour that comes twice is taken the first time. One that the clocks skipped is read an hour later."""

    def zoned(times: pl.Series) -> pl.Series:
        return times.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")

    found = zoned(local)
    return found if found.count() == local.count() else found.fill_null(zoned(local.dt.offset_by("1h")))
