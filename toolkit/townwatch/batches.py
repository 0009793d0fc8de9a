"""Walks the posts in batches, and remembers how far each kind of per-post work has come."""

from collections.abc import Callable
from typing import Any

from townwatch.steps import canonical
from townwatch.workspace import Workspace

BATCH_SIZE = 32_768
Span = tuple[int, int]
"""The first and last `seq` of a batch, for `where seq between ? and ?`."""


def spans(first: int, last: int) -> list[Span]:
    return [(start, min(start + BATCH_SIZE - 1, last)) for start in range(first, last + 1, BATCH_SIZE)]


def last_seq(workspace: Workspace) -> int:
    workspace.steps.uses("posts")
    return workspace.value("select max(seq) from _posts") or 0


def unseen_spans(workspace: Workspace, work: str, basis: Any, clear: Callable[[], object]) -> list[Span]:
    """The posts that `work` has yet to see, which the caller must handle in this transaction.

    `basis` is all that the cached results depend on. When it changes, `clear` is called and every post is unseen.
    """
    basis, last = canonical(basis), last_seq(workspace)
    seen = workspace.value("select last_seq from _watermarks where work = ? and basis = ?", work, basis)
    if seen is None:
        clear()
    workspace.execute("replace into _watermarks values (?, ?, ?)", work, basis, max(last, seen or 0))
    return spans((seen or 0) + 1, last)
