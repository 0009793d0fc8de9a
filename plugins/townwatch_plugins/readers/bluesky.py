"""Bluesky's two formats."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from townwatch.ingest.post_format import Deletion, Post, Record
from townwatch_plugins.readers.fields import dig, iso_time

POST, REPOST = "app.bsky.feed.post", "app.bsky.feed.repost"
CLOCK_SLACK = timedelta(minutes=10)


class Jetstream:
    """Events from Bluesky's Jetstream."""

    def recognises(self, record: Record) -> bool:
        return ("did" in record and "time_us" in record and "kind" in record) or bool(dig(record, "payload", "did"))

    def read(self, record: Record) -> Iterator[Post | Deletion]:
        event = record.get("payload") or record
        commit, author = event.get("commit") or event, event["did"]
        if dig(event, "account", "status") == "deleted":
            yield Deletion(author=author)
        if commit.get("collection") not in (POST, REPOST):
            return
        uri = f"at://{author}/{commit['collection']}/{commit['rkey']}"
        if commit["operation"] == "delete":
            yield Deletion(post=uri)
        elif commit["operation"] == "create":
            seen = (
                datetime.fromtimestamp(event["time_us"] / 1e6, UTC) if "time_us" in event else _time(event.get("time"))
            )
            post = _post(uri, author, commit["record"], seen)
            yield post if commit["collection"] == POST else _reposting(post, commit["record"]["subject"]["uri"])


class Feed:
    """Feeds and post views from Bluesky's API."""

    def recognises(self, record: Record) -> bool:
        items = _items(record)
        return _is_view(items[0]) or _is_view(dig(items[0], "post")) if items else record.keys() <= PAGE_KEYS

    def read(self, record: Record) -> Iterator[Post]:
        for item in _items(record):
            view, reason = item.get("post") or item, item.get("reason") or {}
            post = _post(view["uri"], view["author"]["did"], view["record"], _time(view.get("indexedAt")))
            if not reason.get("$type", "").endswith("#reasonRepost"):
                yield post._replace(handle=view["author"].get("handle"))
                continue
            by = reason["by"]
            uri = reason.get("uri") or f"at://{by['did']}/{REPOST}/{post.id.removeprefix('at://')}"
            repost = Post(uri, post.text, by["did"], _time(reason["indexedAt"]), language=post.language)
            yield _reposting(repost._replace(handle=by.get("handle")), post.id)


PAGE_KEYS = {"feed", "posts", "cursor"}


def _items(record: Record) -> list[Record]:
    items = record.get("feed", record.get("posts"))
    return items if isinstance(items, list) else [record]


def _is_view(view: object) -> bool:
    return isinstance(view, dict) and "uri" in view and "author" in view and isinstance(view.get("record"), dict)


def _post(uri: str, author: str, record: Record, seen: datetime | None) -> Post:
    # The author's own device sets createdAt. The past can be true (imported posts), but the future cannot.
    claimed = _time(record.get("createdAt"))
    return Post(
        id=uri,
        text=_with_whole_links(record),
        author=author,
        created_at=seen if not claimed or (seen and claimed > seen + CLOCK_SLACK) else claimed,
        language=(record.get("langs") or [None])[0],
        reply_to=dig(record, "reply", "parent", "uri"),
        thread=dig(record, "reply", "root", "uri"),
    )


def _reposting(post: Post, original: str) -> Post:
    return post._replace(is_repost=True, repost_of=original, repost_author=original.removeprefix("at://").split("/")[0])


def _with_whole_links(record: Record) -> str:
    """Apps shorten a link to "example.org/lo...", whose pieces would then count as words."""
    text = record.get("text", "").encode()
    for facet in sorted(record.get("facets") or [], key=lambda facet: -facet["index"]["byteStart"]):
        span = slice(facet["index"]["byteStart"], facet["index"]["byteEnd"])
        for link in (feature["uri"].encode() for feature in facet["features"] if "uri" in feature):
            if (shown := text[span].removesuffix(b"...")) and b"." in shown and shown in link:
                text = text[: span.start] + link + text[span.stop :]
    return text.decode(errors="replace")


def _time(text: str | None) -> datetime | None:
    with suppress(ValueError):
        if (time := iso_time(text)) and time.year > 1970:
            return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None
