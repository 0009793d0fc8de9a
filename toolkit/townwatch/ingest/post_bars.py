"""Deletes posts, and keeps them out for good. Only hashes are remembered, so the order of ingest never matters."""

import re
from collections.abc import Iterable, Sequence

import orjson
import polars as pl

from townwatch.hashing import hashes
from townwatch.ingest.post_format import Deletion
from townwatch.workspace import Workspace

BARRED = """repost_of in _barred_posts
            or author in _barred_authors or handle in _barred_authors or repost_author in _barred_authors"""
DELETED_SINCE_FORGET = "posts deleted since tw forget"
EACH = "(select value from json_each(?))"


def hashed(texts: pl.Series) -> pl.Series:
    """The stored form of ids of authors and posts. Null stays null."""
    if texts.null_count() == len(texts):
        return texts.cast(pl.Int64)
    keys = pl.Series(texts.name, hashes(texts.fill_null("").to_list()))
    return keys.scatter(texts.is_null().arg_true(), None)


def spelled_handle(handle: pl.Expr) -> pl.Expr:
    """With one @ in front, a handle cannot be taken for another author's id."""
    return "@" + handle.str.strip_chars().str.replace(r"^(@|/?u/)", "").str.to_lowercase()


def pseudonyms(workspace: Workspace, author: str) -> list[int]:
    """Every hash that may stand for an author, given as a platform's id, a handle, or a pseudonym from a view."""
    author = author.strip()
    handle = pl.select(spelled_handle(pl.lit(author))).item()
    found = hashes([author] if author.isdigit() else [author, author.removeprefix("@"), handle[1:], handle]).tolist()
    if re.fullmatch("[0-9a-f]{16}", author):
        found.append(int.from_bytes(bytes.fromhex(author), signed=True))
    sql = f"select distinct author, handle from _posts where author in {EACH} or handle in {EACH}"
    known = workspace.rows(sql, as_json(found), as_json(found))
    return sorted({*found, *(key for keys in known for key in keys if key is not None)})


def forget_posts(workspace: Workspace, posts: Sequence[str] = (), authors: Sequence[str] = ()) -> tuple[int, list[str]]:
    """Delete and bar these posts, these authors' posts, and reposts of either.

    Returns how many were deleted, and the names that matched none.
    """
    with workspace.transaction():
        by_author = {author: pseudonyms(workspace, author) for author in authors}
        keys = [key for each in by_author.values() for key in each]
        sql = f"""select distinct author, handle, repost_author from _posts
                  where author in {EACH} or handle in {EACH} or repost_author in {EACH}"""
        stored = {key for row in workspace.rows(sql, *[as_json(keys)] * 3) for key in row} if keys else set()
        ids = {name for (name,) in workspace.rows(f"select id from _posts where id in {EACH}", as_json(posts))}
        unmatched = [author for author, each in by_author.items() if stored.isdisjoint(each)]
        bars = Bars(workspace)
        bars.add(posts, keys)
        return bars.enforce(), unmatched + [post for post in posts if post not in ids]


def delete_posts(workspace: Workspace, where: str, *parameters: object) -> int:
    workspace.execute("pragma secure_delete = on")
    deleted = workspace.execute(f"delete from _posts where {where}", *parameters).rowcount
    if deleted:
        workspace.steps.changed("posts")
        workspace.note_fact(DELETED_SINCE_FORGET, "yes")
    return deleted


def as_json(values: Iterable[object]) -> str:
    """Many values as the one parameter of `EACH`."""
    return orjson.dumps(values.to_list() if isinstance(values, pl.Series) else list(values)).decode()


class Bars:
    """For one transaction: `add` or `honour` bars, `screen` what comes in, and at the end `enforce` them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._deleted = self._added = self._scrubs = 0

    def add(self, posts: Sequence[str], authors: Sequence[int]) -> None:
        for table, keys in (("_barred_posts", hashes(posts).tolist()), ("_barred_authors", authors)):
            self._added += self._workspace.insert(table, ["hash"], zip(keys), "ignore")
        if posts:
            self._deleted += delete_posts(self._workspace, f"id in {EACH}", as_json(posts))

    def honour(self, notices: Sequence[Deletion]) -> None:
        authors = [notice.author for notice in notices if notice.author and notice.locations_up_to is None]
        self.add([notice.post for notice in notices if notice.post], hashes(authors).tolist())
        for _, author, up_to in notices:
            if author and up_to is not None:
                self._scrubs += self._workspace.execute(
                    """insert into _barred_locations values (?, ?)
                       on conflict do update set up_to = excluded.up_to where excluded.up_to > up_to""",
                    *(hashes([author]).item(), up_to),
                ).rowcount

    def screen(self, posts: pl.DataFrame) -> pl.DataFrame:
        """The posts that are not barred, without the locations that are."""
        if self._workspace.value("select 1 from _barred_posts"):
            posts = posts.with_columns(key=hashed(posts["id"]))
            posts = self._without("_barred_posts", posts, "key", "repost_of").drop("key")
        if self._workspace.value("select 1 from _barred_authors"):
            posts = self._without("_barred_authors", posts, "author", "handle", "repost_author")
        if self._workspace.value("select 1 from _barred_locations"):
            sql = f"select author, up_to from _barred_locations where author in {EACH}"
            limits = dict(self._workspace.rows(sql, as_json(posts["author"])))
            up_to = pl.col("author").replace_strict(limits, default=None, return_dtype=pl.Int64)
            scrubbed = pl.col("id").cast(pl.Int64, strict=False) <= up_to
            posts = posts.with_columns(
                pl.when(scrubbed).then(None).otherwise(pl.col("lat", "lon", "place_box")).name.keep()
            )
        return posts

    def _without(self, table: str, posts: pl.DataFrame, *columns: str) -> pl.DataFrame:
        keys = pl.concat(posts[column] for column in columns).drop_nulls()
        barred = [
            key for (key,) in self._workspace.rows(f"select hash from {table} where hash in {EACH}", as_json(keys))
        ]
        return posts.remove(pl.any_horizontal(pl.col(columns).is_in(barred))) if barred else posts

    def enforce(self) -> int:
        """Apply the new bars to the stored posts, in one pass. Returns how many posts the bars deleted."""
        if self._added:
            self._deleted += delete_posts(self._workspace, BARRED)
        if self._scrubs:
            self._scrub_locations()
        return self._deleted

    def _scrub_locations(self) -> None:
        # Stored again under a new seq, so that nothing cached keeps the location.
        self._workspace.execute(
            """create temp table scrubbed as select * from _posts p
               where coalesce(lat, place_box) is not null and id not glob '*[^0-9]*'
                 and cast(id as integer) <= (select up_to from _barred_locations b where b.author = p.author)"""
        )
        delete_posts(self._workspace, "seq in (select seq from scrubbed)")
        self._workspace.execute("update scrubbed set seq = null, lat = null, lon = null, place_box = null")
        self._workspace.execute("insert into _posts select * from scrubbed")
        self._workspace.execute("drop table scrubbed")
