"""How each area moved between the last two waves of a survey, and whether the posts saw it coming."""

import logging
import re
from dataclasses import replace
from typing import Any, TypedDict

import numpy as np
import polars as pl

from townwatch.areas import load_areas
from townwatch.ingest.waves import WHEN
from townwatch.monitoring.estimates import Wording
from townwatch.pairs.base import Positions
from townwatch.privacy import FEWEST_AUTHORS
from townwatch.ranking.base import Floats, Survey
from townwatch.ranking.from_posts import fit_on_posts
from townwatch.window import Window
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)

Z_90, Z_95 = 1.645, 1.96
FEWEST_SHARED, FEWEST_TO_JUDGE = 3, 10
FOLDS = 5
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


def compare_waves(
    workspace: Workspace, later: Survey | None, wording: Wording | None, posts: pl.DataFrame
) -> WaveSummary | None:
    """Fill the view `wave_changes`. None unless two waves share some areas."""
    workspace.execute("delete from _wave_changes")
    if not later or not later.earlier:
        return None
    earlier = later.earlier[-1]
    areas, before, after = np.intersect1d(earlier.areas, later.areas, return_indices=True)
    if len(areas) < FEWEST_SHARED:
        log.warning("The last two waves share %d areas, which is too few to compare them.", len(areas))
        return None
    change = later.values[after] - earlier.values[before]
    error, how_sure = _error(change, _noise(earlier)[before] + _noise(later)[after])
    low, high = change - Z_90 * error, change + Z_90 * error
    from_posts, authors, which_posts = np.full(len(areas), np.nan), np.full(len(areas), np.nan), []
    if wording and len(areas) >= FEWEST_TO_JUDGE:
        cut, end, which_posts = _cuts(earlier.wave, later.wave, posts, workspace.timezone)
        parts = (posts.filter(window.holds(pl.col("created_at"))) for window in (Window(None, cut), Window(cut, end)))
        from_posts, authors = _change_from_posts(wording, earlier, areas, *parts)
    ids = pl.Series(load_areas(workspace).ids).gather(areas)
    labels = {"measure": later.measure, "earlier_wave": earlier.wave, "later_wave": later.wave}
    figures = {"change": change, "low": low, "high": high, "change_from_posts": from_posts, "authors": authors}
    workspace.insert_frame("_wave_changes", pl.DataFrame({"area_id": ids, **labels, **figures}))
    correlation, saw_it, verdict = _judge(change, from_posts, earlier.values[before])
    moved = (
        f"From {earlier.wave or 'the first wave'} to {later.wave}, {later.measure} clearly rose in {(low > 0).sum():,}"
        f" and fell in {(high < 0).sum():,} of {len(areas):,} areas. Chance alone would give one in twenty of each."
    )
    largest = workspace.records(
        "select name, w.* from wave_changes w join _areas on id = area_id order by abs(change) desc, id limit ?",
        LARGEST_SHOWN,
    )
    return WaveSummary(
        measure=later.measure,
        earlier=earlier.wave,
        later=later.wave,
        areas=len(areas),
        correlation=correlation,
        posts_saw_it=saw_it,
        findings=[moved, *how_sure, verdict, *which_posts],
        largest=largest,
    )


def _noise(wave: Survey) -> Floats:
    """The sampling variance of each value, or NaN."""
    return wave.spread**2 / wave.reports


def _error(change: Floats, variance: Floats) -> tuple[Floats, list[str]]:
    """The standard error of each change, and a sentence if it had to be guessed."""
    if np.isfinite(variance).all():
        return np.sqrt(variance), []
    note = "The survey does not give its sampling error, so the intervals take all the spread of the changes as noise."
    return np.full(len(change), change.std(ddof=1)), [note]


def _cuts(earlier: str, later: str, posts: pl.DataFrame, timezone: str) -> tuple[int, int | None, list[str]]:
    """When each wave ended, and a sentence if that had to be guessed."""
    cut, end = (wave_end(label, timezone) for label in (earlier, later))
    if cut and end and cut < end:
        return cut, end, []
    note = "The waves' labels give no two dates, so the older half of the posts stands for the earlier wave."
    return int(np.median(posts["created_at"])), None, [note + " Label waves as --wave 2020 or --wave 2020-03."]


def wave_end(label: str, timezone: str) -> int | None:
    """The end of the last year, quarter or month that a label names."""
    if not (years := re.findall(r"(?<!\d)((?:19|20)\d\d)(?:-(0[1-9]|1[0-2]))?(?!\d)", label)):
        return None
    year, month = years[-1]
    quarter = re.search(r"(?i)q([1-4])", label)
    named = [WHEN[word] for word in re.findall(r"[a-z]+", label.casefold()) if WHEN.get(word, 0) > 0]
    month = int(month) if month else 3 * int(quarter[1]) if quarter else max(named, default=12)
    return Window.of_days(None, f"{year}-{month:02}", timezone).end


def _change_from_posts(
    wording: Wording, earlier: Survey, areas: Positions, old_posts: pl.DataFrame, new_posts: pl.DataFrame
) -> tuple[Floats, Floats]:
    """The change in each area's estimate, and the authors behind it. NaN where they are too few."""
    old, new = wording.city(old_posts), wording.city(new_posts)
    authors, change = np.minimum(old.authors, new.authors)[areas], np.zeros(len(areas))
    for fold in range(FOLDS if len(old_posts) and len(new_posts) else 0):
        # A model that saw an area's first value would recall its noise, and so seem to foresee its return to normal.
        hidden = areas[fold::FOLDS]
        model = fit_on_posts(old, replace(earlier, earlier=()).without(hidden))
        was, now = (
            model.predict({name: each.values[hidden] for name, each in city.features.items()}, authors[fold::FOLDS])
            for city in (old, new)
        )
        change[fold::FOLDS] = now - was
    enough = authors >= FEWEST_AUTHORS
    return np.where(enough, change, np.nan), np.where(enough, authors, np.nan)


def _judge(change: Floats, from_posts: Floats, start: Floats) -> tuple[float | None, bool | None, str]:
    """The rank correlation of the two changes, apart from where the areas started, and what it means."""
    known = np.isfinite(from_posts)
    if known.sum() < FEWEST_TO_JUDGE:
        needed = f"{FEWEST_TO_JUDGE} areas with posts by {FEWEST_AUTHORS} authors before each wave"
        return None, None, f"Whether the posts saw it coming cannot be judged: that takes {needed}."
    ranks = pl.DataFrame(np.column_stack([change, from_posts, start])[known]).select(pl.all().rank()).to_numpy()
    ranks = ranks - ranks.mean(axis=0)
    survey, posts = (ranks[:, :2] - ranks[:, 2:] @ np.linalg.lstsq(ranks[:, 2:], ranks[:, :2])[0]).T
    correlation = float(survey @ posts / (np.linalg.norm(survey) * np.linalg.norm(posts) + 1e-6))
    low, high = np.tanh(np.arctanh(correlation) + np.array([-Z_95, Z_95]) * np.sqrt(1.06 / (known.sum() - 4)))
    verdict = "The posts saw it coming" if low > 0 else "There is no sign that the posts saw it coming"
    evidence = f"over {known.sum():,} areas, the two changes correlate at {correlation:.2f}"
    return correlation, bool(low > 0), f"{verdict}: {evidence} (95% interval {low:.2f} to {high:.2f})."
