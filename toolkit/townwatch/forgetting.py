"""Removes posts for good, with all that was learned from them."""

from collections.abc import Sequence
from fnmatch import fnmatch
from typing import TypedDict

from townwatch.errors import TownwatchError
from townwatch.ingest.post_bars import DELETED_SINCE_FORGET, forget_posts
from townwatch.options import several
from townwatch.workspace import Workspace

RESULTS = {
    "geolocate": ["_place_names"],
    "features/*": ["_feature_names", "_area_features"],
    "activity": ["_area_activity"],
    "pair/*": ["_area_pairs"],
    "rank": ["_ranking*", "_area_highlights"],
    "plan": ["_survey_plan"],
    "evaluate*": ["_evaluation*"],
    "monitor": ["_signals", "_wave_changes"],
    "trend": ["_trend_*", "_backtests"],
}
"""The tables in which steps keep what they learn from many posts. What is kept per post goes with it, by trigger."""


class Forgotten(TypedDict):
    posts: int
    unmatched: list[str]
    """The authors and ids that no stored post has."""
    dropped: list[str]
    """The commands whose results were dropped."""


def forget(workspace: Workspace, *, authors: Sequence[str] = (), posts: Sequence[str] = ()) -> Forgotten:
    """Delete these posts, these authors' posts and reposts of either, and refuse them in every later ingest."""
    authors, posts = (list(map(str, several(ids))) for ids in (authors, posts))
    if not (authors or posts) or not all(name.strip() for name in (*authors, *posts)):
        raise TownwatchError("no post or author was named.", "run tw forget --author ID, or tw forget --post ID")
    with workspace.transaction():
        deleted, unmatched = forget_posts(workspace, posts, authors)
        # A deletion notice may have removed the post already, and left what was learned from it.
        dropped = _drop_results(workspace) if workspace.fact(DELETED_SINCE_FORGET) else []
        workspace.note_fact(DELETED_SINCE_FORGET, "")
    # Also when nothing was deleted just now: an earlier run may have been stopped before this.
    workspace.erase_free_pages()
    return Forgotten(posts=deleted, unmatched=unmatched, dropped=dropped)


def _drop_results(workspace: Workspace) -> list[str]:
    """Steps keep their settings, so that they can be run again as they were."""
    steps, dropped = workspace.steps, []
    tables = [name for (name,) in workspace.rows("select name from sqlite_schema where type = 'table'")]
    outdated = [step for step in steps.names() if steps.reads(step, "posts") and steps.why_stale(step)]
    for family, patterns in RESULTS.items():
        if any(fnmatch(step, family) for step in outdated):
            for table in tables:
                if any(fnmatch(table, pattern) for pattern in patterns):
                    workspace.execute(f"delete from {table}")
            dropped += [steps.drop(step) for step in steps.names() if fnmatch(step, family) and steps.summary(step)]
    for step in outdated:
        steps.drop(step)
    return [command for command in dict.fromkeys(dropped) if command]
