"""Scores posts with a sentiment tool, and keeps the scores."""

from functools import partial
from typing import TypedDict

import numpy as np
import orjson
from numpy.typing import NDArray

from townwatch import __version__
from townwatch.batches import Span, last_seq, spans, unseen_spans
from townwatch.progress import track
from townwatch.sentiment.tools import KIND, Tool, checked_scores, load_tool
from townwatch.workspace import Workspace

BLOCK = 64
"""Scores to a stored row. The view and the trigger on `_sentiment_blocks` have the same number."""


class Coverage(TypedDict):
    tool: str
    posts: int
    with_evidence: int


def score_posts(workspace: Workspace, tool: str) -> Coverage:
    """Score the posts that this tool has not seen."""
    command = f"tw featurize sentiment --tools {tool}"
    return workspace.steps.run(f"sentiment/{tool}", command, {}, partial(_score_unseen, workspace, tool))


def read_scores(workspace: Workspace, tool: str, span: Span) -> NDArray[np.float64]:
    """An entry for every seq in the span. NaN is no evidence, or no post."""
    first, last = span
    blocks = workspace.rows(
        "select scores from _sentiment_blocks where tool = ? and block between ? and ? order by block",
        *(tool, (first - 1) // BLOCK, (last - 1) // BLOCK),
    )
    stored = np.array(orjson.loads(f"[{','.join(block[1:-1] for (block,) in blocks)}]"), float)
    scores = np.full(last - first + 1, np.nan)
    found = stored[(first - 1) % BLOCK :][: len(scores)]
    scores[: len(found)] = found
    return scores


def _score_unseen(workspace: Workspace, name: str) -> Coverage:
    tool = load_tool(workspace, name)
    basis = [__version__, workspace.steps.uses_plugin(KIND, name.partition(":")[0]), getattr(tool, "basis", None)]
    clear = partial(workspace.execute, "delete from _sentiment_blocks where tool = ?", name)
    unseen = unseen_spans(workspace, f"sentiment/{name}", basis, clear)
    batches = (_read_texts(workspace, span) for span in unseen)
    scored = workspace.workers.map(partial(_score, name, tool), batches, holds_gil=getattr(tool, "holds_gil", True))
    for scores, (first, _) in zip(track(scored, f"Scoring with {name}", len(unseen)), unseen):
        _store(workspace, name, first, scores)
    found = sum(np.isfinite(read_scores(workspace, name, span)).sum() for span in spans(1, last_seq(workspace)))
    return Coverage(tool=name, posts=workspace.value("select count(*) from _posts"), with_evidence=int(found))


def _read_texts(workspace: Workspace, span: Span) -> tuple[list[str], NDArray[np.bool_]]:
    """The span's texts, and which of its seqs have a post."""
    texts = [text for (text,) in workspace.execute("select text from _posts where seq between ? and ?", *span)]
    present = np.ones(span[1] - span[0] + 1, bool)
    if len(texts) < len(present):
        seqs = workspace.rows("select seq from _posts where seq between ? and ?", *span)
        present = np.isin(np.arange(span[0], span[1] + 1), seqs)
    return texts, present


def _score(name: str, tool: Tool, batch: tuple[list[str], NDArray[np.bool_]]) -> NDArray[np.float64]:
    texts, present = batch
    scores = np.full(len(present), np.nan)
    if texts:
        scores[present] = checked_scores(name, tool, texts)
    return scores


def _store(workspace: Workspace, tool: str, first: int, scores: NDArray[np.float64]) -> None:
    first_block, filled = divmod(first - 1, BLOCK)
    scores = np.concatenate([read_scores(workspace, tool, (first - filled, first - 1)), scores])
    blocks = (scores[start : start + BLOCK] for start in range(0, len(scores), BLOCK))
    rows = (
        (number, tool, orjson.dumps(block, option=orjson.OPT_SERIALIZE_NUMPY).decode())
        for number, block in enumerate(blocks, first_block)
    )
    workspace.insert("_sentiment_blocks", ["block", "tool", "scores"], rows, "replace")
