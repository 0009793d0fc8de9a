"""Writes batches of posts, and settles what happens when an id is already taken."""

from collections import Counter

import polars as pl

from townwatch.errors import TownwatchError
from townwatch.ingest.post_bars import EACH, Bars, as_json, delete_posts, hashed
from townwatch.ingest.post_batch import PLAIN, STORED, content_id
from townwatch.ingest.sources import LINE
from townwatch.workspace import Workspace

COMPARED = ["text", "author", "created_at", "lat", "lon", "is_repost", "place_box"]
CACHE_BYTES_PER_POST, MOST_CACHE_BYTES = 64, 640 << 20
WORTH_SORTING = 10_000


class Store:
    """For one transaction. `counts` holds how many posts were added, replaced, barred or renamed."""

    def __init__(self, workspace: Workspace, bars: Bars, replace: bool) -> None:
        self._workspace, self._bars, self._replace = workspace, bars, replace
        self._last_old_seq = self.last_seq()
        self._file = ""
        self.counts: Counter[str] = Counter()
        self._differing: list[int] = []
        workspace.execute("create temp table if not exists seen (id text primary key, times integer) without rowid")

    def last_seq(self) -> int:
        return self._workspace.value("select seq from sqlite_sequence where name = '_posts'") or 0

    def begin(self, file: str) -> None:
        """Name the file that the next posts come from."""
        self._file = file
        self._workspace.execute("delete from seen")

    def add(self, posts: pl.DataFrame) -> list[int]:
        """Returns the lines that were left out because they would change a stored post."""
        self._differing = []
        if posts["made_id"].any():
            posts = self._numbered(posts)
        if posts["author"].has_nulls():
            own = hashed(posts["id"] + "\n" + posts["text"])
            posts = posts.with_columns(pl.col("author").fill_null(own))
        self._put(posts)
        return self._differing

    def _numbered(self, posts: pl.DataFrame) -> pl.DataFrame:
        """Rows without ids are told apart by their content, and identical rows of a file by counting them."""
        workspace = self._workspace
        seen = dict(workspace.rows(f"select * from seen where id in {EACH}", as_json(posts["id"])))
        before = pl.col("id").replace_strict(seen, default=0, return_dtype=pl.Int64) if seen else 0
        posts = posts.with_columns(times=before + pl.col("id").cum_count().over("id"))
        workspace.insert_frame("seen", posts.filter("made_id").select("id", "times"), "replace")
        again = pl.col("made_id") & (pl.col("times") > 1)
        return posts.with_columns(id=pl.when(again).then(pl.format("{}~{}", "id", "times")).otherwise("id"))

    def _put(self, offered: pl.DataFrame) -> None:
        posts, last = self._bars.screen(offered), self.last_seq()
        self.counts["barred"] += len(offered) - len(posts)
        if posts.is_empty():
            return
        added = self._insert(_without_defaults(posts), last)
        self.counts["added"] += added
        if added < len(posts):
            # SQLite spends a seq on each row that it ignores.
            sql = "update sqlite_sequence set seq = max(?, (select max(seq) from _posts)) where name = '_posts'"
            self._workspace.execute(sql, last)
            self._settle(posts)

    def _insert(self, posts: pl.DataFrame, stored: int) -> int:
        """Ids in no order land all over their index. It stays quick while it is in memory, and is visited in order."""
        kilobytes = min(stored * CACHE_BYTES_PER_POST, MOST_CACHE_BYTES) >> 10
        if kilobytes > -self._workspace.value("pragma cache_size"):
            self._workspace.execute(f"pragma cache_size = -{kilobytes}")
        if posts.height > WORTH_SORTING and not posts["id"].is_sorted():
            posts = posts.sort("id", maintain_order=True)
        return self._workspace.insert_frame("_posts", posts, "ignore")

    def _settle(self, posts: pl.DataFrame) -> None:
        """Compare posts with those that hold their ids. Most are mere copies, which need nothing."""
        pairs = self._beside_stored(posts)
        self._workspace.execute(f"update _sampled_posts set seq = null where seq in {EACH}", as_json(pairs["seq"]))
        pairs = pairs.filter(_differs(*COMPARED))
        if pairs.is_empty():
            return
        # A platform's ids can be trusted. A table's may be rounded, or start again from 1 in each file.
        both_plain = (pl.col("source") == PLAIN) & (pl.col("source_stored") == PLAIN)
        rounded = pl.col("rounded_id")
        pairs = pairs.with_columns(
            other_post=pl.when(rounded)
            .then(_differs("text", "author", "created_at"))
            .otherwise(both_plain & _differs("text")),
            other_id=pairs["id"] + "~" + content_id(pairs),
            old=(pl.col("seq") <= self._last_old_seq) & ~rounded,
        )
        known = self._workspace.rows(f"select id from _posts where id in {EACH}", as_json(pairs["other_id"]))
        pairs = pairs.remove(pl.col("other_id").is_in([name for (name,) in known]))
        if self._replace:
            newer, pairs = pairs.filter("old"), pairs.remove("old")
            self.counts["replaced"] += delete_posts(self._workspace, f"seq in {EACH}", as_json(newer["seq"]))
            self._put(newer.select(posts.columns))
        elif len(
            clashes := self._bars.screen(pairs.filter("old", "other_post").with_columns(taken="id", id="other_id"))
        ):
            raise _clash(self._file, clashes.row(0, named=True))
        self._differing.extend(pairs.filter(both_plain, ~pl.col("other_post"))[LINE])
        before = self.counts["added"]
        self._put(pairs.filter("other_post").with_columns(id="other_id").select(posts.columns))
        self.counts["renamed"] += self.counts["added"] - before

    def _beside_stored(self, posts: pl.DataFrame) -> pl.DataFrame:
        schema = {"seq": pl.Int64} | {name: STORED[name] for name in ["id", "source", *COMPARED]}
        sql = f"select {', '.join(schema)} from _posts where id in {EACH}"
        stored = self._workspace.frame(sql, as_json(posts["id"]), schema=schema)
        return posts.join(stored, on="id", suffix="_stored", maintain_order="left")


def _without_defaults(posts: pl.DataFrame) -> pl.DataFrame:
    """Handing values to SQLite is most of the cost of a plain post."""
    defaults = {"is_repost": 0, "source": PLAIN}
    return posts.select(name for name in STORED if posts[name].ne_missing(defaults.get(name)).any())


def _differs(*columns: str) -> pl.Expr:
    return pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_stored")) for name in columns)


def _clash(file: str, post: dict[str, object]) -> TownwatchError:
    return TownwatchError(
        f"{file}, line {post[LINE]}: the id {post['taken']!r} already belongs to a post with another text.",
        "add --replace if these are corrections, or --no-ids if the ids only number the rows of each file",
    )
