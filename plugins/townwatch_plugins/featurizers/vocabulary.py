"""Chooses the terms that a model knows, from its sample of posts."""

import numpy as np
import polars as pl

from townwatch.features.base import Posts

FEWEST_POSTS = 20


def common_terms(sample: Posts, most: int, *, bigrams: bool, fewest_posts: int = FEWEST_POSTS) -> pl.DataFrame:
    """The commonest terms that are in enough posts and in at most half: term, posts and authors.

    A sample of under 2,000 posts needs fewer of them, or nothing would be left.
    """
    tokens, size = sample.tokens, len(sample.tokens.vocabulary)
    fewest = min(fewest_posts, 1 + len(sample) // 100)
    words = _tally(sample, tokens.rows, tokens.ids, fewest)
    found = [words.with_columns(term=tokens.vocabulary.gather(words["code"]))]
    if bigrams:
        pairs = _tally(sample, *tokens.bigrams(), fewest + 1)
        first, second = (tokens.vocabulary.gather(ids) for ids in np.divmod(pairs["code"].to_numpy(), max(size, 1)))
        found.append(pairs.with_columns(term=first + " " + second))
    terms = pl.concat(found).filter(pl.col("posts") <= max(len(sample) / 2, FEWEST_POSTS))
    return terms.sort("posts", "term", descending=[True, False]).head(most).select("term", "posts", "authors")


def _tally(sample: Posts, rows: np.ndarray, codes: np.ndarray, fewest: int) -> pl.DataFrame:
    uses = pl.DataFrame({"code": codes.astype(np.int64), "post": rows, "author": sample.authors[rows]})
    # Most codes are rare: dropping them first spares counting their distinct posts.
    uses = uses.filter(pl.len().over("code") >= fewest)
    tally = uses.group_by("code").agg(posts=pl.col("post").n_unique(), authors=pl.col("author").n_unique())
    return tally.filter(pl.col("posts") >= fewest)
