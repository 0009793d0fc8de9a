"""Tweets from Twitter's API v2, made into a table by twarc-csv."""

import json
from collections.abc import Iterator

from townwatch.ingest.post_format import Post, Record
from townwatch_plugins.readers.fields import iso_time, lat_lon, unescaped


class TwarcCsv:
    def recognises(self, record: Record) -> bool:
        return "referenced_tweets.retweeted.id" in record and "text" in record

    def read(self, record: Record) -> Iterator[Post]:
        lat, lon = lat_lon(json.loads(record.get("geo.coordinates.coordinates") or "null"))
        yield Post(
            id=record["id"],
            text=unescaped((record["text"] or "").replace("\\n", "\n")),
            author=record.get("author_id"),
            created_at=iso_time(record.get("created_at")),
            lat=lat,
            lon=lon,
            is_repost=bool(record["referenced_tweets.retweeted.id"]),
            place_box=json.loads(record.get("geo.geo.bbox") or "null"),
            language=record.get("lang"),
            author_location=record.get("author.location"),
            reply_to=record.get("referenced_tweets.replied_to.id"),
            thread=record.get("conversation_id"),
            handle=record.get("author.username"),
            repost_of=record["referenced_tweets.retweeted.id"],
            repost_author=record.get("retweeted_user_id"),
        )
