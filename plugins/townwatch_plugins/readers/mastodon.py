import html
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from townwatch.ingest.post_format import Post, Record
from townwatch_plugins.readers.fields import dig, iso_time

BREAK = re.compile(r"<br\b[^<>]*>|</(?:p|li|blockquote|pre|h\d)>", re.IGNORECASE)
TAG = re.compile(r"<[^<>]*>")


class Mastodon:
    """Statuses from Mastodon's API."""

    def recognises(self, record: Record) -> bool:
        return "uri" in record and "content" in record and isinstance(record.get("account"), dict)

    def read(self, record: Record) -> Iterator[Post]:
        original = record.get("reblog")
        whole = original or record
        text = html.unescape(TAG.sub("", BREAK.sub("\n", whole["content"]))).strip()
        yield Post(
            id=record["uri"],
            text="\n".join(filter(None, [whole.get("spoiler_text"), text])),
            author=_address(record["account"]),
            created_at=iso_time(record["created_at"]),
            is_repost=bool(original),
            language=whole.get("language"),
            reply_to=_parent(record),
            repost_of=dig(original, "uri"),
            repost_author=_address(original["account"]) if original else None,
        )


def _address(account: Record) -> str:
    """As name@server, which is the same whichever server was asked."""
    name = account["acct"]
    return (name if "@" in name else f"{name}@{urlsplit(account['url']).hostname}").casefold()


def _parent(status: Record) -> str | None:
    """A reply gives only a database key. That makes a uri when both authors are on the server that was asked."""
    key, account = status.get("in_reply_to_id"), status["account"]
    if not key or "@" in account["acct"]:
        return None
    for person in [account, *status.get("mentions", [])]:
        if person.get("id") == status.get("in_reply_to_account_id") and "@" not in person["acct"]:
            return f"https://{urlsplit(status['uri']).netloc}/users/{person['acct']}/statuses/{key}"
    return None
