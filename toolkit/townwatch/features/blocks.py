"""The stored tokens: computed once for each post, and kept in blocks that load at array speed."""

from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

import numpy as np
import polars as pl

from townwatch import __version__
from townwatch.batches import Span, last_seq, spans, unseen_spans
from townwatch.hashing import hashes, scrambled
from townwatch.progress import track
from townwatch.text.tokens import tokenise
from townwatch.text.words import Words, offsets_of
from townwatch.workspace import Workspace

INDEX_SCHEMA = pl.Schema(dict.fromkeys(["seq", "key", "author", "created_at", "fingerprint"], pl.Int64))


class Block(NamedTuple):
    first_seq: int
    last_seq: int
    posts: bytes
    vocabulary: bytes
    tokens: bytes

    def unpack(self) -> tuple[pl.DataFrame, Words]:
        posts, vocabulary, tokens = map(pl.read_ipc, (self.posts, self.vocabulary, self.tokens))
        return posts, Words(
            vocabulary.to_series(), tokens.to_series().to_numpy(), offsets_of(posts["length"].to_numpy())
        )


def refresh_tokens(workspace: Workspace) -> None:
    """Tokenise the posts that no block holds."""

    def work() -> dict[str, int]:
        unseen_spans(workspace, "tokens", __version__, lambda: workspace.execute("delete from _token_blocks"))
        # Gaps, not only the unseen end: deleting a post drops its block.
        gaps = _gaps(workspace)
        sql = "select seq, id, author, created_at, text from _posts where seq between ? and ? and not is_repost"
        batches = ((span, list(zip(*workspace.rows(sql, *span))) or [()] * 5) for span in gaps)
        for block in track(workspace.workers.map(_make_block, batches), "Tokenising", len(gaps)):
            workspace.insert("_token_blocks", Block._fields, [block])
        return {"blocks": len(gaps)}

    workspace.steps.run("tokens", "", {}, work, doing="tokenising the posts")


def _gaps(workspace: Workspace) -> list[Span]:
    gaps, start = [], 1
    for first, last in stored_spans(workspace):
        gaps += spans(start, first - 1)
        start = last + 1
    return gaps + spans(start, last_seq(workspace))


def _make_block(batch: tuple[Span, list[tuple]]) -> Block:
    (first, last), (seqs, ids, authors, times, texts) = batch
    tokens, author = tokenise(texts), np.array(authors, np.int64)
    index = pl.DataFrame(
        [seqs, hashes(ids), author, times, hashes(texts) ^ scrambled(author, 0)], INDEX_SCHEMA, orient="col"
    )
    posts = index.with_columns(length=pl.Series(tokens.lengths, dtype=pl.Int32))
    return Block(first, last, *map(_packed, (posts, tokens.vocabulary.to_frame(), pl.DataFrame({"id": tokens.ids}))))


def _packed(frame: pl.DataFrame) -> bytes:
    frame.write_ipc(buffer := BytesIO(), compression="lz4")
    return buffer.getvalue()


def stored_spans(workspace: Workspace) -> list[Span]:
    return workspace.rows("select first_seq, last_seq from _token_blocks order by last_seq")


def read_block(workspace: Workspace, span: Span) -> Block:
    return Block(
        *workspace.rows(f"select {', '.join(Block._fields)} from _token_blocks where last_seq = ?", span[1])[0]
    )


def read_indexes(workspace: Workspace) -> Iterator[tuple[Span, pl.DataFrame]]:
    """Each block's span, and a row for each of its posts that is not a repost."""
    refresh_tokens(workspace)
    for span in stored_spans(workspace):
        posts = workspace.value("select posts from _token_blocks where last_seq = ?", span[1])
        yield span, pl.read_ipc(posts).drop("length")
