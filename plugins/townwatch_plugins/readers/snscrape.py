from collections.abc import Iterator

from townwatch.ingest.post_format import Post, Record
from townwatch_plugins.readers.fields import as_id, dig, iso_time, unescaped


class Snscrape:
    """Tweets saved by snscrape."""

    def recognises(self, record: Record) -> bool:
        # Early versions wrote no _type.
        early = "renderedContent" in record and isinstance(record.get("user"), dict)
        return early or record.get("_type") == "snscrape.modules.twitter.Tweet"

    def read(self, record: Record) -> Iterator[Post]:
        original = record.get("retweetedTweet")
        whole = original or record
        # Beside a place, the coordinates may be just a corner of its box, and nothing says which.
        point = None if record.get("place") else record.get("coordinates")
        yield Post(
            id=str(record["id"]),
            text=unescaped(whole["rawContent"] if "rawContent" in whole else whole["content"]),
            author=as_id(dig(record, "user", "id")),
            created_at=iso_time(record["date"]),
            lat=dig(point, "latitude"),
            lon=dig(point, "longitude"),
            is_repost=bool(original),
            language=record.get("lang"),
            author_location=dig(record, "user", "location"),
            reply_to=as_id(record.get("inReplyToTweetId")),
            thread=as_id(record.get("conversationId")),
            handle=dig(record, "user", "username"),
            repost_of=as_id(dig(original, "id")),
            repost_author=as_id(dig(original, "user", "id")),
        )
