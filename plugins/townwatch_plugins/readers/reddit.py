from collections.abc import Iterator
from datetime import UTC, datetime

from townwatch.ingest.post_format import Post, Record
from townwatch_plugins.readers.fields import iso_time, unescaped

GONE = {"[deleted]", "[removed]", "", None}


class Reddit:
    """Reddit's comments and submissions, as the monthly dumps hold them."""

    def recognises(self, record: Record) -> bool:
        return (
            "created_utc" in record
            and "subreddit" in record
            and "id" in record
            and ("body" in record or "title" in record)
        )

    def read(self, record: Record) -> Iterator[Post]:
        is_comment = record.get("body") is not None
        parts = [record["body"]] if is_comment else [record["title"], record.get("selftext") or ""]
        name = ("t1_" if is_comment else "t3_") + str(record["id"]).rpartition("_")[2]
        yield Post(
            id=name,
            text=unescaped("\n\n".join(part for part in parts if part not in GONE)),
            author=None if record.get("author") in GONE else record["author"],
            created_at=_time(record["created_utc"]),
            reply_to=record.get("parent_id"),
            thread=record.get("link_id") if is_comment else name,
            handle=None if record.get("author") in GONE else record["author"],
            subreddit=record["subreddit"],
        )


def _time(value: str | float) -> datetime | None:
    try:
        return datetime.fromtimestamp(float(value), UTC)
    except ValueError:  # made readable on the way into a table
        time = iso_time(str(value))
        return time and time.replace(tzinfo=time.tzinfo or UTC)
