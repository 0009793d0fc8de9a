from collections.abc import Iterator

from townwatch.ingest.post_format import Deletion, Post, Record
from townwatch_plugins.readers.fields import dig
from townwatch_plugins.readers.twitter_v1 import read_tweet


class XArchive:
    """The tweets in an X account archive."""

    def recognises(self, record: Record) -> bool:
        # Until 2020 the tweets had no wrapper.
        tweet = record.get("tweet") or ("archive" in record and record)
        return isinstance(tweet, dict) and "id_str" in tweet and "full_text" in tweet

    def read(self, record: Record) -> Iterator[Post | Deletion]:
        tweet, archive = record.get("tweet") or record, record.get("archive")
        if "deleted_at" in tweet:
            yield Deletion(post=tweet["id_str"])
            return
        owner = {
            "id_str": dig(archive, "account", "accountId") or dig(archive, "mark"),
            "screen_name": dig(archive, "account", "username"),
            "location": dig(archive, "profile", "description", "location"),
        }
        post = read_tweet({"user": owner} | tweet)
        if post.text.startswith("RT @"):
            mentions = dig(tweet, "entities", "user_mentions") or [{}]
            post = post._replace(is_repost=True, repost_author=mentions[0].get("id_str"))
        yield post
