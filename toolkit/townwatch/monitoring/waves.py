"""How each area moved between the last two waves of a survey."""

import logging
from typing import Any, TypedDict

import numpy as np
import polars as pl

from townwatch.areas import load_areas
from townwatch.monitoring.estimates import Wording
from townwatch.monitoring.foresight import judge, posts_change
from townwatch.ranking.base import Floats, Survey
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)

Z_90 = 1.645
FEWEST_SHARED = 3
LARGEST_SHOWN = 10


class WaveSummary(TypedDict):
    measure: str
    earlier: str
    later: str
    areas: int
    correlation: float | None
    """Between the survey's changes and the posts'. None if too few areas have both."""
    posts_saw_it: bool | None
    findings: list[str]
    largest: list[dict[str, Any]]


def compare_waves(workspace: Workspace, later: Survey, wording: Wording) -> WaveSummary | None:
    """Fill the view `wave_changes`. None unless the last two waves share some areas."""
    earlier = later.earlier[-1]
    areas, before, after = np.intersect1d(earlier.areas, later.areas, return_indices=True)
    if len(areas) < FEWEST_SHARED:
        log.warning("The last two waves share %d areas, which is too few to compare them.", len(areas))
        return None
    change, reports = later.values[after] - earlier.values[before], [earlier.reports[before], later.reports[after]]
    error, notes = _error(change, np.array([earlier.spread, later.spread]), np.array(reports))
    low, high = change - Z_90 * error, change + Z_90 * error
    posts = posts_change(wording, later, areas, workspace.timezone)
    labels = {"measure": later.measure, "earlier_wave": earlier.wave, "later_wave": later.wave}
    figures = {"change": change, "low": low, "high": high, "change_from_posts": posts.change, "authors": posts.authors}
    ids = pl.Series(load_areas(workspace).ids).gather(areas)
    workspace.insert_frame("_wave_changes", pl.DataFrame({"area_id": ids, **labels, **figures}))
    moved = (
        f"From {earlier.wave or 'the first wave'} to {later.wave}, {later.measure} clearly rose in {(low > 0).sum():,}"
        f" and fell in {(high < 0).sum():,} of {len(areas):,} areas. Chance alone would give one in twenty of each."
    )
    verdict = judge(change, posts.change, earlier.values[before])
    return WaveSummary(
        measure=later.measure,
        earlier=earlier.wave,
        later=later.wave,
        areas=len(areas),
        correlation=verdict.correlation,
        posts_saw_it=verdict.saw_it,
        findings=[moved, *notes, verdict.sentence, *posts.notes],
        largest=workspace.records(
            "select name, w.* from wave_changes w join _areas on id = area_id order by abs(change) desc, id limit ?",
            LARGEST_SHOWN,
        ),
    )


def _error(change: Floats, spreads: Floats, reports: Floats) -> tuple[Floats, list[str]]:
    """The standard error of each change, and a sentence if it had to be guessed. `reports` has a row for each wave."""
    if np.isfinite(variance := spreads**2 @ (1 / reports)).all():
        return np.sqrt(variance), []
    relative = np.sqrt((1 / reports).sum(axis=0)) if (reports > 0).all() else np.ones(len(change))
    note = "The survey does not give its sampling error, so the intervals take all the spread of the changes as noise."
    return relative * np.std((change - change.mean()) / relative, ddof=1), [note]
