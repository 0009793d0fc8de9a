import json
import zipfile
from compression import zstd

TIME = "2019-09-28T18:05:23Z"
BOX = {"bounding_box": {"coordinates": [[[10, 50], [10, 51], [11, 51], [11, 50]]]}}


def test_twitter_v1(tw, load, tweet):
    long = tweet(2**62 + 1, "Cut…", location="Leeds", lang="en", extended_tweet={"full_text": "Fish &amp; chips"})
    pinned = tweet(2, coordinates={"coordinates": [10.5, 50.5]}, retweeted=True, in_reply_to_status_id=1)
    load(
        [
            long,
            {"limit": {"track": 3}},
            {"statuses": [pinned, tweet(3, "RT @a: Cu…", retweeted_status=long, place=BOX)]},
        ]
    )
    assert tw.rows("select id, text, lat, is_repost, place_box, language, author_location, reply_to from posts") == [
        (str(2**62 + 1), "Fish & chips", None, 0, None, "en", "Leeds", None),
        ("2", "Lovely street", 50.5, 0, None, None, None, "1"),
        ("3", "Fish & chips", None, 1, "[10.0, 50.0, 11.0, 51.0]", None, None, None),
    ]
    assert tw.rows("select distinct created_at, source from posts") == [(TIME, "twitter_v1")]


def test_twitter_v2_pages_and_flattened_tweets(tw, load):
    common = {"author_id": "7", "created_at": "2019-09-28T18:05:23.000Z"}
    page = {
        "data": [
            {"id": "1", "text": "RT @a: Cu…", "referenced_tweets": [{"type": "retweeted", "id": "9"}], **common},
            {"id": "2", "text": "Cut…", "note_tweet": {"text": "Long"}, "geo": {"place_id": "p"}, **common},
        ],
        "includes": {
            "tweets": [{"id": "9", "text": "Original"}],
            "users": [{"id": "7", "username": "a", "location": "Leeds"}],
            "places": [{"id": "p", "geo": {"bbox": [10, 50, 11, 51]}}],
        },
        "errors": [{"title": "Not Found"}],
    }
    flat = {"id": "3", "text": "Flat", "author": {"location": "York"}, "geo": {"coordinates": {"coordinates": [1, 2]}}}
    load([page, flat | common])
    assert tw.rows("select text, is_repost, place_box, author_location, lat, created_at from posts") == [
        ("Original", 1, None, "Leeds", None, TIME),
        ("Long", 0, "[10.0, 50.0, 11.0, 51.0]", "Leeds", None, TIME),
        ("Flat", 0, None, "York", 2.0, TIME),
    ]


def test_twarc_csv(tw):
    row = {"id": "1", "referenced_tweets.retweeted.id": "", "created_at": TIME, "text": r"A\nB &lt;3"}
    tw.add_posts(
        [
            row | {"geo.coordinates.coordinates": "[10.5, 50.5]"},
            row | {"id": "2", "referenced_tweets.retweeted.id": "9"},
        ]
    )
    assert tw.rows("select text, lat, is_repost, source from posts") == [
        ("A\nB <3", 50.5, 0, "twarc_csv"),
        ("A\nB <3", None, 1, "twarc_csv"),
    ]


def test_an_x_archive_gives_its_owners_tweets_and_nothing_private(tw, load, tweet):
    def entry(number, text, **more):
        return {"tweet": {"id_str": str(number), "full_text": text, "created_at": tweet(1)["created_at"], **more}}

    scripts = {
        "account": [{"account": {"accountId": "7", "username": "User7"}}],
        "profile": [{"profile": {"description": {"location": "Leeds"}}}],
        "direct-messages": [{"text": "Private"}],
        "deleted-tweets": [entry(3, "Regret", deleted_at="later")],
        "tweets": [entry(1, "Mine", coordinates={"coordinates": ["10.5", "50.5"]}), entry(2, "RT @b: Theirs")],
    }
    with zipfile.ZipFile(tw.folder / "archive.zip", "w") as archive:
        for name, items in scripts.items():
            script = f"window.YTD.{name.replace('-', '_')}.part0 = {json.dumps(items, indent=2)}"
            archive.writestr(f"data/{name}.js", script)
            tw.write(f"data/{name}.js", script)
    expected = [("Mine", 50.5, 0, "Leeds"), ("RT @b: Theirs", None, 1, "Leeds")]
    for path in ("archive.zip", "data/tweets.js"):
        assert tw.json("ingest", "posts", path, "--replace")["replaced"] == 0
        assert tw.rows("select text, lat, is_repost, author_location from posts") == expected
    load([tweet(3), tweet(4)])
    assert tw.rows("select count(*), count(distinct author) from posts") == [(3, 1)]


def test_snscrape_corners_are_not_points(tw, load):
    tweet = {"_type": "snscrape.modules.twitter.Tweet", "date": TIME, "rawContent": "Hi", "user": {"id": 7}}
    tweet["coordinates"] = {"latitude": 50.5, "longitude": 10.5}
    load([tweet | {"id": 1}, tweet | {"id": 2, "place": {"name": "Leeds"}, "retweetedTweet": {"content": "Old"}}])
    assert tw.rows("select text, lat, is_repost from posts") == [("Hi", 50.5, 0), ("Old", None, 1)]


def test_zeeschuimer(tw, load, tweet):
    user = {"rest_id": "7", "core": {"screen_name": "a"}, "location": {"location": "Leeds"}}
    data = {
        "id": 1.2e18,
        "rest_id": "1200000000000000001",
        "core": {"user_results": {"result": user}},
        "legacy": {"created_at": tweet(1)["created_at"], "full_text": "Cut…", "place": BOX},
        "note_tweet": {"note_tweet_results": {"result": {"text": "Long"}}},
    }
    repost = data | {"rest_id": "2", "note_tweet": None}
    repost["legacy"] = data["legacy"] | {"retweeted_status_result": {"result": {"tweet": data}}}
    load({"id": 5, "item_id": "x", "source_platform": "twitter.com", "data": item} for item in (data, repost))
    assert tw.rows("select id, text, is_repost, author_location, created_at from posts where place_box > ''") == [
        ("1200000000000000001", "Long", 0, "Leeds", TIME),
        ("2", "Long", 1, "Leeds", TIME),
    ]


def test_bluesky_jetstream(tw, load):
    def event(kind, key, operation="create", **record):
        commit = {"operation": operation, "collection": f"app.bsky.feed.{kind}", "rkey": key, "record": record}
        return {"did": "did:plc:a", "time_us": 1569693923_000000, "kind": "commit", "commit": commit}

    load(
        [
            event("post", "1", text="Hello", createdAt="2019-09-28T14:05:23.12345678-04:00"),
            event("post", "2", text="", createdAt="0000-01-01T00:00:00Z"),
            event("post", "3", text="Gone", createdAt=TIME),
            event("like", "4"),
            event("repost", "5", createdAt=TIME, subject={"uri": "at://did:plc:b/app.bsky.feed.post/9"}),
            event("post", "3", "delete"),
        ]
    )
    assert tw.rows("select id, text, is_repost, created_at from posts") == [
        ("at://did:plc:a/app.bsky.feed.post/1", "Hello", 0, TIME),
        ("at://did:plc:a/app.bsky.feed.post/2", "", 0, TIME),
        ("at://did:plc:a/app.bsky.feed.repost/5", "", 1, TIME),
    ]


def test_bluesky_feeds(tw, load):
    link = {"index": {"byteStart": 3, "byteEnd": 16}, "features": [{"uri": "https://example.org/long"}]}
    record = {"text": "é example.or...", "createdAt": TIME, "facets": [link]}
    view = {"uri": "at://did:plc:a/app.bsky.feed.post/1", "author": {"did": "did:plc:a"}, "record": record}
    repost = {
        "$type": "app.bsky.feed.defs#reasonRepost",
        "by": {"did": "did:plc:b"},
        "indexedAt": "2020-01-01T00:00:00Z",
    }
    load([{"feed": [{"post": view, "reason": {"$type": "x#reasonPin"}}, {"post": view, "reason": repost}]}])
    assert tw.rows("select text, is_repost, created_at from posts") == [
        ("é https://example.org/long", 0, TIME),
        ("é https://example.org/long", 1, "2020-01-01T00:00:00Z"),
    ]


def test_mastodon(tw, load):
    content = '<p>Hi <a href="x">@<span>bo</span></a> &lt;3</p><p>A<br />B</p>'
    status = {
        "uri": "https://a.example/1",
        "created_at": TIME,
        "account": {"acct": "al", "url": "https://a.example/@al"},
    }
    original = status | {"content": content, "spoiler_text": "Food"}
    load([[original, status | {"uri": "https://a.example/2/activity", "content": "", "reblog": original}]])
    assert tw.rows("select text, is_repost from posts") == [("Food\nHi @bo <3\nA\nB", 0), ("Food\nHi @bo <3\nA\nB", 1)]


def test_reddit_dumps_by_subreddit(tw):
    rows = [
        {
            "id": "a",
            "subreddit": "Leeds",
            "created_utc": "1569693923",
            "author": "[deleted]",
            "title": "Park",
            "selftext": "[removed]",
        },
        {
            "id": "b",
            "subreddit": "Leeds",
            "created_utc": 1569693923.0,
            "author": "[deleted]",
            "body": "&gt; Yes",
            "parent_id": "t3_a",
        },
        {"id": "c", "subreddit": "York", "created_utc": 1569693923, "author": "x", "body": "No"},
    ]
    file = tw.write("dump.zst", zstd.compress("\n".join(map(json.dumps, rows)).encode()))
    assert tw.json("ingest", "posts", file, "--subreddit", "r/leeds,hull")["filtered"] == 1
    assert tw.rows("select id, text, reply_to, created_at from posts") == [
        ("t3_a", "Park", None, TIME),
        ("t1_b", "> Yes", "t3_a", TIME),
    ]
    assert tw.rows("select count(distinct author) from posts") == [(2,)]


def test_filters_by_profile_and_time(tw, load, tweet):
    places = ["East L.A.", "la, california", "Atlanta", "LosAngeles", None]
    tweets = [tweet(number, location=place) for number, place in enumerate(places)]
    assert load(tweets, "--since", "2019-09-29")["filtered"] == 5
    load(tweets, "--author-location", "L.A.", "--author-location", "Los Angeles", "--until", "2019-09-28")
    assert tw.rows("select id from posts") == [("0",), ("1",), ("3",)]
    assert "subreddit" in tw.fails("ingest", "posts", "posts.jsonl", "--subreddit", "leeds")


PLUGIN = """
from townwatch import Post, hookimpl

class Notes:
    def recognises(self, record):
        return "note" in record

    def read(self, record):
        yield {result}

@hookimpl
def register_readers(register):
    register("notes", Notes)
"""


def test_a_reader_plugin(tw):
    tw.write("notes.csv", "Key,Note\n1,Hello\n")
    for result in ("1 / 0", "record"):
        tw.write("plugins/notes.py", PLUGIN.format(result=result))
        assert "reader notes" in tw.fails("--plugins-dir", "plugins", "ingest", "posts", "notes.csv")
    tw.write("plugins/notes.py", PLUGIN.format(result="Post(record['key'], record['note'])"))
    tw("--plugins-dir", "plugins", "ingest", "posts", "notes.csv")
    assert tw.rows("select id, text, source from posts") == [("1", "Hello", "notes")]
