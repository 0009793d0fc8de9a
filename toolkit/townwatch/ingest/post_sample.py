"""`--located-only`: of the posts that cannot be located, keep only those with the lowest hashes, to train on."""

from dataclasses import dataclass

import polars as pl

from townwatch.ingest.post_bars import EACH, as_json, delete_posts, hashed
from townwatch.ingest.post_batch import compact
from townwatch.ingest.post_store import Store
from townwatch.workspace import Workspace

HIGHEST_KEY = 2**63 - 1


@dataclass
class Sample:
    """The lowest keys so far. Samples of any parts merge into the sample of the whole, so workers take their own."""

    size: int
    cutoff: int = HIGHEST_KEY
    """No post with a higher key can get in."""
    parts: tuple[pl.DataFrame, ...] = ()

    def offer(self, *parts: pl.DataFrame) -> None:
        self.parts += tuple(part for part in parts if part.height)
        if sum(map(len, self.parts)) > 1.5 * self.size or len(self.parts) > 500:
            self.trim()

    def trim(self) -> None:
        if self.parts:
            posts = compact(pl.concat(self.parts).unique("key", keep="first").sort("key").head(self.size))
            self.parts = (posts,)
            if posts.height == self.size:
                self.cutoff = min(self.cutoff, posts["key"][-1])


def resume_sample(workspace: Workspace, size: int) -> Sample:
    cutoff = workspace.value("select key from _sampled_posts order by key limit 1 offset ?", size - 1)
    return Sample(size, HIGHEST_KEY if cutoff is None else cutoff)


def save_sample(workspace: Workspace, sample: Sample, store: Store) -> int:
    """Merge with the sample of earlier runs, whose posts make way for lower keys. Returns how many were added."""
    sample.trim()
    if not sample.parts:
        return 0
    (posts,) = sample.parts
    workspace.insert("_sampled_posts", ["key"], zip(posts["key"]), "ignore")
    beyond = "from _sampled_posts where key in (select key from _sampled_posts order by key limit -1 offset ?)"
    delete_posts(workspace, f"seq in (select seq {beyond})", sample.size)
    workspace.execute(f"delete {beyond}", sample.size)

    sql = f"select key from _sampled_posts where seq is null and key in {EACH}"
    wanted, last = workspace.frame(sql, as_json(posts["key"]), schema={"key": pl.Int64}), store.last_seq()
    store.begin("the sample of unlocated posts")
    for batch in posts.join(wanted, on="key", how="semi", maintain_order="left").iter_slices():
        store.add(batch.with_columns(made_id=False))
    added = workspace.frame("select id, seq from _posts where seq > ?", last, schema={"id": pl.String, "seq": pl.Int64})
    return workspace.insert_frame("_sampled_posts", added.select("seq", key=hashed(added["id"])), "replace")
