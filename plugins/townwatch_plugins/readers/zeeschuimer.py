from collections.abc import Iterator

from townwatch.ingest.post_format import Post, Record
from townwatch_plugins.readers.fields import dig
from townwatch_plugins.readers.twitter_v1 import read_tweet


class Zeeschuimer:
    """Posts on X, captured in a browser by Zeeschuimer."""

    def recognises(self, record: Record) -> bool:
        return record.get("source_platform") in ("twitter.com", "x.com") and isinstance(record.get("data"), dict)

    def read(self, record: Record) -> Iterator[Post]:
        yield read_tweet(_as_v1(record["data"]))


def _as_v1(result: Record) -> Record:
    result = result.get("tweet") or result
    legacy, user = result["legacy"], dig(result, "core", "user_results", "result")
    original = dig(legacy, "retweeted_status_result", "result")
    return legacy | {
        "id_str": result.get("rest_id") or legacy["id_str"],
        "full_text": dig(result, "note_tweet", "note_tweet_results", "result", "text") or legacy["full_text"],
        "retweeted_status": _as_v1(original) if original else None,
        "user": {
            "id_str": dig(user, "rest_id") or legacy.get("user_id_str"),
            "screen_name": dig(user, "core", "screen_name") or dig(user, "legacy", "screen_name"),
            "location": dig(user, "location", "location") or dig(user, "legacy", "location"),
        },
    }
