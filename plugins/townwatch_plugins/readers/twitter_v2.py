from collections.abc import Iterator

from townwatch.ingest.post_format import Deletion, Post, Record
from townwatch_plugins.readers.fields import as_id, dig, iso_time, lat_lon, unescaped

PAGE_KEYS = {"data", "includes", "errors", "meta", "matching_rules", "__twarc"}
# A plain table can have id, author_id, created_at and text too, so only these mark a tweet.
TWEET_KEYS = {"edit_history_tweet_ids", "referenced_tweets", "public_metrics", "note_tweet", "__twarc"}
Included = dict[tuple[str, str], Record]


class TwitterV2:
    """Twitter's API v2: pages, stream events, compliance notices, and tweets flattened by twarc."""

    def recognises(self, record: Record) -> bool:
        if record.keys() <= PAGE_KEYS:
            tweets = _tweets(record)
            return len(record) > 1 if not tweets else _is_tweet(tweets[0], len(record) > 1) or _is_notice(tweets[0])
        return _is_tweet(record, "author_id" in record and isinstance(record.get("author"), dict))

    def read(self, record: Record) -> Iterator[Post | Deletion]:
        includes = record.get("includes") or {}
        included = {
            (kind, item["id"]): item for kind in ("users", "tweets", "places") for item in includes.get(kind, [])
        }
        for item in [record] if "id" in record else _tweets(record):
            if _is_notice(item):
                yield Deletion(dig(item, "delete", "tweet", "id"), dig(item, "user_delete", "user", "id"))
            else:
                yield _post(item, included)


def _tweets(page: Record) -> list[Record]:
    data = page.get("data") or []
    return data if isinstance(data, list) else [data]


def _is_tweet(item: object, in_context: bool) -> bool:
    if not isinstance(item, dict) or "id" not in item or "text" not in item:
        return False
    if any(isinstance(item.get(key), dict | list) for key in TWEET_KEYS) or dig(item, "geo", "place_id"):
        return True
    return in_context and str(item["id"]).isdigit() and "lat" not in item and "latitude" not in item


def _is_notice(item: object) -> bool:
    return bool(dig(item, "delete", "tweet") or dig(item, "user_delete", "user"))


def _post(tweet: Record, included: Included) -> Post:
    author = tweet.get("author") or included.get(("users", tweet.get("author_id", "")), {})
    references = {reference["type"]: reference for reference in tweet.get("referenced_tweets") or []}
    original = references.get("retweeted", {})
    original = included.get(("tweets", original.get("id")), original)
    geo = tweet.get("geo") or {}
    lat, lon = lat_lon(dig(geo, "coordinates", "coordinates"))
    whole = original if "text" in original else tweet
    return Post(
        id=str(tweet["id"]),
        text=unescaped(dig(whole, "note_tweet", "text") or whole["text"]),
        author=as_id(tweet.get("author_id")),
        created_at=iso_time(tweet.get("created_at")),
        lat=lat,
        lon=lon,
        is_repost=bool(original),
        place_box=dig(included.get(("places", geo.get("place_id", "")), geo), "geo", "bbox"),
        language=tweet.get("lang"),
        author_location=author.get("location"),
        reply_to=dig(references, "replied_to", "id"),
        thread=as_id(tweet.get("conversation_id")),
        handle=author.get("username"),
        repost_of=original.get("id"),
        repost_author=original.get("author_id"),
    )
