"""Times `tw ingest posts` against `sqlite-utils insert --nl --alter`, on synthetic tweets of API v1.1.

Usage: python benchmarks/tweets.py [TWEETS]    (a million by default, which take about 4 GB of disk)
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import orjson

WORDS = [f"word{number}" for number in range(5000)] + ["&amp;", "café", "😀", "#local", "https://t.co/a1B2c3D4e5"] * 60
PICTURES = ["image_url", "image_url_https", "background_image_url", "background_image_url_https", "banner_url"]
COLOURS = ["background_color", "link_color", "sidebar_border_color", "sidebar_fill_color", "text_color"]
COUNTS = ["followers_count", "friends_count", "listed_count", "favourites_count", "statuses_count"]
FLAGS = ["protected", "verified", "geo_enabled", "contributors_enabled", "is_translator", "default_profile"]
REPLY = ["status_id", "status_id_str", "user_id", "user_id_str", "screen_name"]


def user(rng: random.Random) -> dict[str, Any]:
    number = rng.randrange(10**8, 10**8 + 200_000)
    return {
        "id": number,
        "id_str": str(number),
        "name": f"Person {number}",
        "screen_name": f"person{number}",
        "location": "Springfield",
        "description": " ".join(rng.choices(WORDS, k=12)),
        "url": None,
        "created_at": "Mon Mar 02 09:15:00 +0000 2015",
        "utc_offset": None,
        "time_zone": None,
        "lang": None,
        **{f"profile_{name}": f"https://images.example.org/profile_images/{number}/normal.jpg" for name in PICTURES},
        **{f"profile_{name}": "C0DEED" for name in COLOURS},
        **{name: rng.randrange(5000) for name in COUNTS},
        **dict.fromkeys(FLAGS, False),
    }


def tweet(number: int, rng: random.Random) -> dict[str, Any]:
    text, key = " ".join(rng.choices(WORDS, k=rng.randint(4, 25))), 10**18 + number * 4_194_304
    mention = {"screen_name": "someone", "name": "Some One", "id": 12, "id_str": "12", "indices": [0, 8]}
    entities = {"hashtags": [{"text": "local", "indices": [9, 15]}], "urls": [], "user_mentions": [mention]}
    record = {
        "created_at": time.strftime("%a %b %d %H:%M:%S +0000 %Y", time.gmtime(1_570_000_000 + number)),
        "id": key,
        "id_str": str(key),
        "text": text[:140],
        "truncated": len(text) > 140,
        "user": user(rng),
        "source": '<a href="https://example.org/app" rel="nofollow">An app</a>',
        "entities": entities,
        **{f"in_reply_to_{name}": None for name in REPLY},
        **{f"{name}_count": 0 for name in ("quote", "reply", "retweet", "favorite")},
        **dict.fromkeys(["geo", "coordinates", "place", "contributors"]),
        "favorited": False,
        "retweeted": False,
        "is_quote_status": False,
        "filter_level": "low",
        "lang": "en",
    }
    if len(text) > 140:
        record["extended_tweet"] = {"full_text": text, "entities": entities}
    if rng.random() < 0.05:
        record["coordinates"] = {"type": "Point", "coordinates": [10 + rng.random(), 50 + rng.random()]}
    if number > 0 and rng.random() < 0.4:
        record["retweeted_status"] = tweet(-number, rng)
    return record


def measure(folder: str, *command: str) -> tuple[float, float]:
    """Prints and returns wall and CPU seconds."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", *command], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"{' '.join(command):68} {wall:7.1f} s {cpu:7.1f} CPU s {usage.ru_maxrss >> 10:6} MB")
    return wall, cpu


def main(count: int) -> None:
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "tweets.jsonl").open("wb") as file:
            file.writelines(orjson.dumps(tweet(number, rng)) + b"\n" for number in range(count))
            print(f"{count:,} tweets, {file.tell() >> 20:,} MB")
        measure(folder, "townwatch", "init")
        ours = measure(folder, "townwatch", "ingest", "posts", "tweets.jsonl")
        theirs = measure(folder, "sqlite_utils", "insert", "stock.db", "tweets", "tweets.jsonl", "--nl", "--alter")
    print(f"{theirs[0] / ours[0]:.1f} times as fast, with {theirs[1] / ours[1]:.1f} times less CPU")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
