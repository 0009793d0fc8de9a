"""The last part of the work on a piece of input: checks, filters and pseudonyms. It touches no workspace."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import polars as pl

from townwatch.errors import TownwatchError
from townwatch.ingest.post_bars import hashed, spelled_handle
from townwatch.ingest.post_format import Deletion, Reader
from townwatch.ingest.sources import LINE
from townwatch.window import Window

PLAIN = "plain"
TEXTS = ["id", "text", "source", "place_box", "language", "author_location", "reply_to", "thread"]
HASHED = ["author", "handle", "repost_of", "repost_author"]
WHOLE_NUMBERS = [*HASHED, "created_at", "is_repost"]
STORED = pl.Schema(
    (name, kind)
    for names, kind in [(TEXTS, pl.String), (WHOLE_NUMBERS, pl.Int64), (["lat", "lon"], pl.Float64)]
    for name in names
)
"""The columns of `_posts`."""
PARSED = pl.Schema({**STORED, **{name: pl.String() for name in [*HASHED, "subreddit"]}, LINE: pl.Int64()})
"""The columns of posts as they were read."""

# Spreadsheets show a long number as 1.2316E+18, or keep 15 digits and pad them with zeros.
SCIENTIFIC, PADDED = r"^[0-9](?:[.,][0-9]+)?[eE]\+[0-9]+$", r"^[0-9]{15}0+$"


@dataclass(frozen=True)
class Job:
    """What a worker must know about one `tw ingest posts`."""

    readers: dict[str, Reader]
    fields: dict[str, str]
    """The columns that the user named."""
    use_ids: bool
    encoding: str
    date_format: str | None
    timezone: str
    window: Window
    author_location: str | None
    """A pattern."""
    subreddits: list[str]
    locatable: Callable[[pl.DataFrame], pl.Series] | None


@dataclass
class Batch:
    """All that came of a piece of input."""

    posts: pl.DataFrame | None = None
    unlocated: pl.DataFrame | None = None
    """Candidates for the sample of --located-only."""
    undated: pl.DataFrame | None = None
    """Plain rows whose dates can be read only beside the rest of their file."""
    notices: list[Deletion] = field(default_factory=list)
    skipped: list[tuple[int, str]] = field(default_factory=list)
    formats: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)
    fields: dict[str, str] = field(default_factory=dict)
    """The plain columns that were used."""
    problem: TownwatchError | None = None
    """Why the file is not one of posts."""

    def skip_all(self, lines: Iterable[int], reason: str) -> None:
        self.skipped += [(line, reason) for line in lines]

    def without(self, rows: pl.DataFrame, unwanted: pl.Expr, reason: str) -> pl.DataFrame:
        lines = rows.select(pl.col(LINE).filter(unwanted)).to_series()
        self.skip_all(lines, reason)
        return rows.remove(unwanted) if len(lines) else rows


def finish(batch: Batch, posts: pl.DataFrame, job: Job, cutoff: int) -> Batch:
    """Give the batch these `PARSED` posts, ready to store. `cutoff` is the highest key that the sample can take."""
    # A column of ids with a gap in it is often saved as decimals.
    decimals = [name for name in ("id", "reply_to", "thread", *HASHED) if posts[name].str.ends_with(".0").any()]
    posts = posts.with_columns(pl.col(decimals).str.replace(r"^(\d+)\.0$", "$1"))
    lat, lon = pl.col("lat").fill_nan(None), pl.col("lon").fill_nan(None)
    off_earth = (lat.abs() > 90) | (lon.abs() > 180)
    posts = batch.without(posts, off_earth, "its latitude or longitude is out of range (are they swapped?)")
    has_point = lat.is_not_null() & lon.is_not_null() & ((lat != 0) | (lon != 0))  # 0, 0 stands for nowhere
    posts = posts.with_columns(pl.when(has_point).then(axis) for axis in (lat, lon))
    batch.formats.update(dict(posts["source"].value_counts().rows()))
    batch.counts.update(with_time=posts["created_at"].count(), with_point=posts["lat"].count())
    batch.counts.update(with_profile=posts["author_location"].count(), with_subreddit=posts["subreddit"].count())

    wanted = posts.filter(_wanted(job))
    batch.counts["filtered"] += posts.height - wanted.height
    if job.locatable is None:
        batch.posts = _identified(wanted)
        return batch
    located = job.locatable(wanted)
    batch.posts = compact(_identified(wanted.filter(located)))
    batch.counts["unlocated"] += wanted.height - batch.posts.height
    rest = _with_ids(wanted.filter(~located, pl.col("is_repost") == 0))
    rest = rest.with_columns(key=hashed(rest["id"])).filter(pl.col("key") <= cutoff)
    batch.unlocated = compact(_with_pseudonyms(rest))
    return batch


def _wanted(job: Job) -> pl.Expr:
    wanted = job.window.holds(pl.col("created_at"))
    if job.author_location:
        wanted &= pl.col("author_location").str.contains(job.author_location)
    if job.subreddits:
        wanted &= pl.col("subreddit").str.to_lowercase().is_in(job.subreddits)
    return wanted


def _identified(posts: pl.DataFrame) -> pl.DataFrame:
    return _with_pseudonyms(_with_ids(posts))


def _with_ids(posts: pl.DataFrame) -> pl.DataFrame:
    """A post whose id is missing, or has lost its digits, gets one from its content."""
    posts = posts.with_columns(
        made_id=pl.col("id").is_null(), rounded_id=pl.col("id").str.contains(PADDED).fill_null(False)
    )
    if (lost := posts["made_id"] | posts["id"].str.contains(SCIENTIFIC)).any():
        made = pl.col("id").str.replace("$", "~").fill_null("") + content_id(posts)
        posts = posts.with_columns(id=pl.when(lost).then(made).otherwise("id"))
    return posts


def _with_pseudonyms(posts: pl.DataFrame) -> pl.DataFrame:
    handle, author = spelled_handle(pl.col("handle")).alias("handle"), pl.col("author")
    nobody = author.is_null() | (author == "[deleted]") | author.str.contains(SCIENTIFIC)
    posts = posts.with_columns(handle, author=pl.when(nobody).then(handle).otherwise(author))
    return posts.with_columns(hashed(posts[name]) for name in HASHED).drop("subreddit")


def content_id(posts: pl.DataFrame) -> pl.Series:
    parts = pl.col("author", "handle", "created_at", "lat", "lon", "text").cast(pl.String).fill_null("")
    keys = hashed(posts.select(pl.concat_str(parts, separator="\n")).to_series())
    return keys.reinterpret(signed=False).cast(pl.String)


def compact(posts: pl.DataFrame) -> pl.DataFrame:
    """A copy with texts of its own. The rows that a filter leaves would hold on to the memory of all the rest."""
    return pl.read_ipc(posts.write_ipc(None, compat_level=pl.CompatLevel.oldest()).getvalue())
