"""What a reader plugin is, and what it yields."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple, Protocol

Record = dict[str, Any]
"""A JSON object, or a table's row as text (None if empty) by column name, spelt in snake_case."""


class Post(NamedTuple):
    """One post. Ids are the platform's own: two posts with one id are taken for copies of one post."""

    id: str
    text: str
    author: str | None = None  # an id that outlasts a change of name; only a hash of it is stored
    created_at: datetime | None = None  # local time, if it has no zone
    lat: float | None = None  # of the post's own exact point, never of a place
    lon: float | None = None
    is_repost: bool = False
    place_box: Sequence[float] | None = None  # west, south, east, north
    language: str | None = None
    author_location: str | None = None
    reply_to: str | None = None
    thread: str | None = None  # the id of the post that began the thread
    handle: str | None = None  # the author's public name, hashed too, so that `tw forget` can find them by it
    repost_of: str | None = None  # a repost goes when this post, or its author, is deleted
    repost_author: str | None = None
    subreddit: str | None = None  # for --subreddit; not stored


class Deletion(NamedTuple):
    """A platform's notice that a post, or all of an author's posts, must go."""

    post: str | None = None
    author: str | None = None
    locations_up_to: int | None = None  # only take the location off the author's posts with ids up to this


class Reader(Protocol):
    """One format of posts. The first reader to recognise a record reads it; what none recognises is a plain row."""

    def recognises(self, record: Record) -> bool:
        """Whether this format is sure that the record is its own. A table offers its header, with values of None."""

    def read(self, record: Record) -> Iterable[Post | Deletion]:
        """All that the record holds, which may be nothing. KeyError, TypeError or ValueError skips it as broken."""
