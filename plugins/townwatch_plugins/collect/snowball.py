"""A snowball sample of Bluesky: the seeds' followers whose profile matches, and then their public posts."""

import json
import logging
import os
import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO, TypedDict

from townwatch.errors import TownwatchError
from townwatch.ingest.post_phrases import any_of_the_phrases
from townwatch.progress import track
from townwatch_plugins.collect.xrpc import Service, Unavailable

log = logging.getLogger(__name__)

OPT_OUT = "!no-unauthenticated"
ACTOR = re.compile(r"did:[a-z]+:[\w.:%-]+|[a-zA-Z0-9-]+(\.[a-zA-Z0-9-]+)+")
# What has been done, committed after each page. `saved` is how much of posts.jsonl those pages wrote.
PROGRESS = """
pragma locking_mode = exclusive;
begin exclusive;
create table if not exists run (profile text, saved integer);
create table if not exists seeds (actor text primary key, state text default 'open', cursor text);
create table if not exists followers (actor text primary key, state text, cursor text, posts integer default 0);
commit;
"""


class Collection(TypedDict):
    file: str
    seeds: int
    followers: int
    matched: int
    opted_out: int
    unavailable: int
    accounts: int
    posts: int


def collect_bluesky(seeds: str | Path, profile: str | Sequence[str], out: str | Path, service: str) -> Collection:
    """Write the posts to posts.jsonl in the folder `out`. Called again, it goes on from where it stopped."""
    actors, phrases = _read_seeds(Path(seeds)), sorted({profile} if isinstance(profile, str) else set(profile))
    wanted, file = re.compile(any_of_the_phrases(phrases, "--profile")), Path(out) / "posts.jsonl"
    with closing(Service(service)) as server, closing(_open_progress(file, phrases)) as db, file.open("ab") as posts:
        posts.truncate(db.execute("select saved from run").fetchone()[0])  # drops a page that was cut off
        with db:
            db.executemany("insert into seeds (actor) values (?) on conflict do nothing", zip(actors))
            db.execute("update seeds set state = 'open', cursor = null where state = 'unavailable'")
        for seed, cursor in track(_open_accounts(db, "seeds"), "Finding followers"):
            _find_followers(db, server, seed, cursor, wanted)
        if not _count(db, "seeds", "state = 'done'"):
            raise TownwatchError(f"{service} shows none of the accounts in {seeds}.", "check their spelling")
        for account, cursor in track(_open_accounts(db, "followers"), "Collecting posts"):
            _save_posts(db, server, account, cursor, posts)
        return {
            "file": str(file),
            "seeds": _count(db, "seeds", "state = 'done'"),
            "followers": _count(db, "followers", "true"),
            "matched": _count(db, "followers", "state != 'elsewhere'"),
            "opted_out": _count(db, "followers", "state = 'opted out'"),
            "unavailable": _count(db, "followers", "state = 'unavailable'"),
            "accounts": _count(db, "followers", "posts"),
            "posts": int(db.execute("select total(posts) from followers").fetchone()[0]),
        }


def _read_seeds(file: Path) -> list[str]:
    actors = []
    for number, line in enumerate(file.read_text("utf-8-sig", errors="replace").splitlines(), 1):
        if actor := line.partition("#")[0].strip().rpartition("/profile/")[2].strip("@/"):
            if not ACTOR.fullmatch(actor):
                raise TownwatchError(
                    f"{file}, line {number}: {actor[:60]!r} is not a Bluesky account.",
                    "write one whole handle on each line, such as name.bsky.social",
                )
            actors.append(actor if actor.startswith("did:") else actor.lower())
    if not actors:
        raise TownwatchError(f"{file} names no account.", "write one handle on each line")
    return actors


def _open_progress(file: Path, phrases: list[str]) -> sqlite3.Connection:
    file.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(file.with_name(".progress.db"), timeout=0)
    try:
        db.executescript(PROGRESS)
        profile, saved = db.execute("select * from run").fetchone() or (None, 0)
        size = file.stat().st_size if file.exists() else 0
        if size < saved or (size and not profile):
            raise TownwatchError(f"{file} is not as this command left it.", "give --out a new folder")
        if profile and json.loads(profile) != phrases and _count(db, "followers", "true"):
            raise TownwatchError(f"{file.parent} was begun with --profile {profile}.", "give --out a new folder")
        with db:
            db.execute("replace into run (rowid, profile, saved) values (1, ?, ?)", [json.dumps(phrases), saved])
    except BaseException as error:
        db.close()
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise TownwatchError(f"another command is collecting into {file.parent}.", "let it finish") from error
        raise
    return db


def _find_followers(
    db: sqlite3.Connection, server: Service, seed: str, start: str | None, wanted: re.Pattern[str]
) -> None:
    try:
        for followers, cursor in server.pages("app.bsky.graph.getFollowers", "followers", seed, start):
            states = [(follower["did"], _state_of(follower, wanted)) for follower in followers]
            with db:
                db.executemany("insert or ignore into followers (actor, state) values (?, ?)", states)
                _move_on(db, "seeds", seed, "open" if cursor else "done", cursor)
    except Unavailable as reason:
        log.warning("The seed %s is left out: %s", seed, reason)
        with db:
            _move_on(db, "seeds", seed, "unavailable")


def _save_posts(db: sqlite3.Connection, server: Service, account: str, start: str | None, file: BinaryIO) -> None:
    try:
        for items, cursor in server.pages("app.bsky.feed.getAuthorFeed", "feed", account, start):
            public = [_without_others(item) for item in items if not _opted_out(item["post"]["author"])]
            file.write("".join(json.dumps(item) + "\n" for item in public).encode())
            file.flush()
            os.fsync(file.fileno())
            with db:
                db.execute("update run set saved = ?", [os.fstat(file.fileno()).st_size])
                db.execute("update followers set posts = posts + ? where actor = ?", [len(public), account])
                _move_on(db, "followers", account, "open" if cursor else "done", cursor)
    except Unavailable:
        with db:
            _move_on(db, "followers", account, "unavailable")


def _state_of(profile: dict[str, Any], wanted: re.Pattern[str]) -> str:
    if not any(wanted.search(profile.get(field) or "") for field in ("description", "displayName")):
        return "elsewhere"
    return "opted out" if _opted_out(profile) else "open"


def _opted_out(profile: dict[str, Any]) -> bool:
    return any(label["val"] == OPT_OUT and not label.get("neg") for label in profile.get("labels") or [])


def _without_others(item: dict[str, Any]) -> dict[str, Any]:
    """A feed item also shows the posts that it answers or quotes, whose authors may have opted out."""
    post = {key: value for key, value in item["post"].items() if key != "embed"}
    return {"post": post} | ({"reason": item["reason"]} if "reason" in item else {})


def _open_accounts(db: sqlite3.Connection, table: str) -> list[tuple[str, str | None]]:
    return db.execute(f"select actor, cursor from {table} where state = 'open' order by rowid").fetchall()


def _move_on(db: sqlite3.Connection, table: str, actor: str, state: str, cursor: str | None = None) -> None:
    db.execute(f"update {table} set state = ?, cursor = ? where actor = ?", [state, cursor, actor])


def _count(db: sqlite3.Connection, table: str, where: str) -> int:
    return db.execute(f"select count(*) from {table} where {where}").fetchone()[0]
