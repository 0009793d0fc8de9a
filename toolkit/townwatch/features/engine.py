"""Runs any featurizer on any grouping, a batch of posts at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from townwatch.batches import Span
from townwatch.errors import blame
from townwatch.features.base import Features, Featurizer, Matrix, Model, Posts
from townwatch.features.blocks import Block, read_block, refresh_tokens, stored_spans
from townwatch.features.corpus import sample_posts
from townwatch.features.grouping import Grouping
from townwatch.progress import track
from townwatch.sentiment.scores import read_scores, score_posts
from townwatch.text.words import concatenate
from townwatch.window import ALL_TIME, Window
from townwatch.workers import local_map
from townwatch.workspace import Workspace

CELLS_TO_FINISH_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Fitted:
    name: str
    featurizer: Featurizer
    model: Model


def last_used(workspace: Workspace, name: str) -> Featurizer:
    """The featurizer with the options of its latest `tw featurize`, or its defaults."""
    return workspace.steps.plugin("featurizer", name, **workspace.steps.uses_settings(f"features/{name}"))


def fit(workspace: Workspace, name: str, featurizer: Featurizer, window: Window = ALL_TIME) -> Fitted:
    """Fit on a sample of the posts in the window. No other post has any effect on the model."""
    with blame(f"featurizer {name}"):
        featurizer = featurizer.prepare(workspace)
    _refresh_inputs(workspace, featurizer)
    seqs = np.empty(0, np.int64)
    if featurizer.learns:
        located = featurizer.train_on == "located"
        seqs = sample_posts(workspace, featurizer.sample, featurizer.seed, window, located)["seq"].to_numpy()
    sample = _read_posts(workspace, featurizer, seqs)
    with blame(f"featurizer {name}"):
        model = featurizer.fit(sample)
        if len(set(model.names)) != len(model.names):
            raise ValueError("two of its features have the same name")
    return Fitted(name, featurizer, model)


def transform(workspace: Workspace, fitted: Fitted, grouping: Grouping) -> Features:
    """The features of each group."""
    return finish(fitted, totals(workspace, fitted, grouping), grouping.weights)


def totals(workspace: Workspace, fitted: Fitted, grouping: Grouping) -> Matrix:
    """Each group's weighted sum of what the model measures. Sums of these rows are the totals of merged groups."""
    _refresh_inputs(workspace, fitted.featurizer)
    parts = [(span, part) for span in stored_spans(workspace) if len((part := grouping.between(*span)).seq)]
    batches = ((_read_batch(workspace, fitted.featurizer, span, np.unique(part.seq)), part) for span, part in parts)
    total = None
    results = workspace.workers.map(partial(_sum_batch, fitted), batches)
    for groups, sums in track(results, f"Measuring {fitted.name}", len(parts)):
        with blame(f"featurizer {fitted.name}"):
            total = _added(total, groups, sums, grouping.size)
    return np.zeros((grouping.size, 0)) if total is None else total


def finish(fitted: Fitted, sums: Matrix, weights: NDArray[np.float64]) -> Features:
    """From groups' `totals` and total weights to their features."""
    names = list(fitted.model.names)
    values, filled = np.zeros((len(weights), len(names)), np.float32), np.flatnonzero(weights > 0)
    step = max(1, CELLS_TO_FINISH_AT_ONCE // max(1, sums.shape[1]))

    def finish_rows(rows: NDArray[np.intp]) -> None:
        with blame(f"featurizer {fitted.name}"):
            dense = sums[rows].toarray() if sparse.issparse(sums) else sums[rows]
            values[rows] = _checked(np.asarray(fitted.model.finish(dense, weights[rows])), len(rows), len(names))

    list(local_map(finish_rows, (filled[start : start + step] for start in range(0, len(filled), step))))
    return Features(names, values)


class _Batch(NamedTuple):
    """Some posts of one block, still packed: unpacking is the workers' job."""

    block: Block
    seqs: NDArray[np.int64]
    texts: list[str]
    sentiment: dict[str, NDArray[np.float64]]

    def posts(self) -> Posts:
        index, tokens = self.block.unpack()
        if len(self.seqs) < len(index):
            rows = np.searchsorted(index["seq"].to_numpy(), self.seqs)
            index, tokens = index[rows], tokens.take(rows).compact()
        times = index["created_at"].cast(float).to_numpy()
        return Posts(index["key"].to_numpy(), index["author"].to_numpy(), times, tokens, self.texts, self.sentiment)


def _refresh_inputs(workspace: Workspace, featurizer: Featurizer) -> None:
    for tool in featurizer.sentiment_tools:
        score_posts(workspace, tool)
    refresh_tokens(workspace)


def _read_batch(workspace: Workspace, featurizer: Featurizer, span: Span, seqs: NDArray[np.int64]) -> _Batch:
    sql = "select text from json_each(?) cross join _posts on seq = value"
    texts = [text for (text,) in workspace.execute(sql, str(seqs.tolist()))] if featurizer.reads_text else []
    sentiment = {tool: read_scores(workspace, tool, span)[seqs - span[0]] for tool in featurizer.sentiment_tools}
    return _Batch(read_block(workspace, span), seqs, texts, sentiment)


def _read_posts(workspace: Workspace, featurizer: Featurizer, seqs: NDArray[np.int64]) -> Posts:
    """These posts, in this order."""
    ascending = np.sort(seqs)

    def batches() -> Iterator[_Batch]:
        for first, last in stored_spans(workspace):
            if len(within := ascending[slice(*np.searchsorted(ascending, [first, last + 1]))]):
                yield _read_batch(workspace, featurizer, (first, last), within)

    parts, none = list(local_map(_Batch.posts, batches())), np.empty(0, np.int64)
    return Posts(
        np.concatenate([none, *(part.keys for part in parts)]),
        np.concatenate([none, *(part.authors for part in parts)]),
        np.concatenate([[], *(part.times for part in parts)]),
        concatenate([part.tokens for part in parts]),
        [text for part in parts for text in part.texts],
        {tool: np.concatenate([[], *(part.sentiment[tool] for part in parts)]) for tool in featurizer.sentiment_tools},
    ).take(np.searchsorted(ascending, seqs))


def _sum_batch(fitted: Fitted, work: tuple[_Batch, Grouping]) -> tuple[NDArray[np.int32], Matrix]:
    """The groups that this batch adds to, and what it adds to each."""
    batch, grouping = work
    posts = batch.posts()
    with blame(f"featurizer {fitted.name}"):
        measured = _checked(fitted.model.measure(posts), len(posts))
    groups, rows = np.unique(grouping.group, return_inverse=True)
    entries = rows, np.searchsorted(batch.seqs, grouping.seq)
    return groups, sparse.csr_array((grouping.weight, entries), shape=(len(groups), len(posts))) @ measured


def _added(total: Matrix, groups: NDArray[np.int32], sums: Matrix, size: int) -> Matrix:
    if sparse.issparse(sums):
        spread = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))), shape=(size, len(groups)))
        return spread @ sums if total is None else total + spread @ sums
    total = np.zeros((size, sums.shape[1])) if total is None else total
    total[groups] += sums
    return total


def _checked(matrix: Matrix, rows: int, columns: int | None = None) -> Matrix:
    matrix = sparse.csr_array(matrix) if sparse.issparse(matrix) else np.asarray(matrix)
    if matrix.ndim != 2 or matrix.shape[0] != rows or columns not in (None, matrix.shape[1]):
        raise ValueError(
            f"it returned the shape {matrix.shape}, not ({rows}, {'features' if columns is None else columns})"
        )
    if not np.isfinite(matrix.data if sparse.issparse(matrix) else matrix).all():
        raise ValueError("it returned NaN or infinity")
    return matrix
