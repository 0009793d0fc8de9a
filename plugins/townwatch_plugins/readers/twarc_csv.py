import json
from collections.abc import Iterator
from datetime import datetime

from townwatch.ingest.post_format import Post, Record
from townwatch_plugins.readers.fields import lat_lon, unescaped


class TwarcCsv:
    """Tweets from Twitter's API v2, made into a table by twarc-csv."""

    def recognises(self, record: Record) -> bool:
        return "referenced_tweets_retweeted_id" in record and "text" in record

    def read(self, record: Record) -> Iterator[Post]:
        lat, lon = lat_lon(json.loads(record.get("geo_coordinates_coordinates") or "null"))
        yield Post(
            id=record["id"],
            text=unescaped(record["text"].replace("\\n", "\n")),
            author=record.get("author_id"),
            created_at=datetime.fromisoformat(record["created_at"]),
            lat=lat,
            lon=lon,
            is_repost=bool(record["referenced_tweets_retweeted_id"]),
            place_box=json.loads(record.get("geo_geo_bbox") or "null"),
            language=record.get("lang"),
            author_location=record.get("author_location"),
            reply_to=record.get("referenced_tweets_replied_to_id"),
            thread=record.get("conversation_id"),
            handle=record.get("author_username"),
            repost_of=record["referenced_tweets_retweeted_id"],
            repost_author=record.get("retweeted_user_id"),
        )
