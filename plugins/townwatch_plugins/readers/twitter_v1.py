from collections.abc import Iterator
from datetime import datetime

from townwatch.ingest.post_format import Deletion, Post, Record
from townwatch_plugins.readers.fields import as_id, dig, lat_lon, unescaped

MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
MONTHS = {name: f"{number:02}" for number, name in enumerate(MONTH_NAMES, 1)}
NOTICES = {"delete", "scrub_geo", "limit", "status_withheld", "user_withheld", "warning", "disconnect", "friends"}


class TwitterV1:
    """Twitter's API v1.1: tweets, pages of search results, and the notices in streams."""

    def recognises(self, record: Record) -> bool:
        if _is_tweet(record):
            return True
        if len(record) == 1 and not NOTICES.isdisjoint(record):
            return isinstance(next(iter(record.values())), dict | list)
        return "search_metadata" in record or any(map(_is_tweet, _page(record)))

    def read(self, record: Record) -> Iterator[Post | Deletion]:
        if "user" in record:
            yield read_tweet(record)
        elif status := dig(record, "delete", "status"):
            yield Deletion(post=id_of(status))
        elif scrub := record.get("scrub_geo"):
            yield Deletion(author=id_of(scrub, "user_id"), locations_up_to=int(id_of(scrub, "up_to_status_id") or 0))
        else:
            yield from map(read_tweet, _page(record))


def _is_tweet(record: object) -> bool:
    if not isinstance(record, dict) or not isinstance(record.get("user"), dict):
        return False
    return "id_str" in record or str(record.get("created_at"))[4:7] in MONTHS


def _page(record: Record) -> list[Record]:
    tweets = record.get("statuses") or record.get("results")
    return tweets if isinstance(tweets, list) else []


def read_tweet(tweet: Record) -> Post:
    """Also for the formats that embed a v1.1 tweet."""
    get = tweet.get
    user, original, place = get("user") or {}, get("retweeted_status"), get("place")
    lat, lon = _point(tweet) if get("coordinates") or get("geo") else (None, None)
    return Post(
        id=id_of(tweet) or tweet["id"],
        text=unescaped(_full_text(original or tweet)),
        author=id_of(user),
        created_at=_time(tweet["created_at"]),
        lat=lat,
        lon=lon,
        is_repost=bool(original),
        place_box=_box(dig(place, "bounding_box", "coordinates")) if place else None,
        language=get("lang"),
        author_location=user.get("location"),
        reply_to=get("in_reply_to_status_id_str") or as_id(get("in_reply_to_status_id")),
        thread=get("conversation_id_str"),
        handle=user.get("screen_name"),
        repost_of=id_of(original) if original else None,
        repost_author=id_of(original.get("user") or {}) if original else None,
    )


def _point(tweet: Record) -> tuple[float | None, float | None]:
    """The older `geo` has its latitude first."""
    return lat_lon(dig(tweet, "coordinates", "coordinates") or (dig(tweet, "geo", "coordinates") or [])[::-1])


def id_of(record: Record, key: str = "id") -> str | None:
    """The number may have been rounded on its way here, so the string comes first."""
    return record.get(f"{key}_str") or as_id(record.get(key))


def _full_text(tweet: Record) -> str:
    whole = tweet.get("extended_tweet") or tweet
    return whole.get("full_text") or tweet["text"]


def _time(text: str) -> datetime:
    if text[:1].isdigit():
        return datetime.fromisoformat(text)
    # "Sat Sep 28 18:05:23 +0000 2019". strptime is far slower, and depends on the locale.
    _, month, day, clock, offset, year = text.split()
    return datetime.fromisoformat(f"{year}-{MONTHS[month]}-{day}T{clock}{offset}")


def _box(rings: list[list[list[float]]] | None) -> tuple[float, ...] | None:
    if not rings or not rings[0]:
        return None
    lons, lats = (list(map(float, axis)) for axis in zip(*rings[0]))
    return min(lons), min(lats), max(lons), max(lats)
