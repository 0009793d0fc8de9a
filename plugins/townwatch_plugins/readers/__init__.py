"""The built-in formats of posts."""

from townwatch.hooks import Register, hookimpl
from townwatch_plugins import register_lazily


@hookimpl
def register_readers(register: Register) -> None:
    register_lazily(
        register,
        __name__,
        twitter_v1="twitter_v1:TwitterV1",
        twitter_v2="twitter_v2:TwitterV2",
        twarc_csv="twarc_csv:TwarcCsv",
        x_archive="x_archive:XArchive",
        snscrape="snscrape:Snscrape",
        zeeschuimer="zeeschuimer:Zeeschuimer",
        bluesky_jetstream="bluesky:Jetstream",
        bluesky_feed="bluesky:Feed",
        mastodon="mastodon:Mastodon",
        reddit="reddit:Reddit",
    )
