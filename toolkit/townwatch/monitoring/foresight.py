"""Whether the posts saw a survey's change coming."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from townwatch.ingest.waves import WHEN
from townwatch.monitoring.estimates import Wording
from townwatch.pairs.base import Positions
from townwatch.privacy import FEWEST_AUTHORS
from townwatch.ranking.base import Floats, Survey
from townwatch.ranking.from_posts import fit_on_posts
from townwatch.window import Window

Z_95 = 1.96
FEWEST_AREAS = 10
FOLDS = 5


class PostsChange(NamedTuple):
    """For each area, the change in its estimate and the authors behind that. NaN where they are too few."""

    change: Floats
    authors: Floats
    notes: list[str]


class Verdict(NamedTuple):
    correlation: float | None
    saw_it: bool | None
    sentence: str


def posts_change(wording: Wording, later: Survey, areas: Positions, timezone: str) -> PostsChange:
    """From the posts up to the earlier wave's end, to those between then and the later wave's end."""
    earlier, (change, authors) = replace(later.earlier[-1], earlier=()), np.full((2, len(areas)), np.nan)
    if len(areas) < FEWEST_AREAS or wording.posts.is_empty():
        return PostsChange(change, authors, [])
    cut, end, notes = wave_end(earlier.wave, timezone), wave_end(later.wave, timezone), []
    if not (cut and end and cut < end):
        cut, end = int(np.median(wording.posts["created_at"])), None
        notes = [
            "The waves' labels give no two dates, so the older half of the posts stands for the earlier wave."
            " Label waves as --wave 2020 or --wave 2020-03."
        ]
    old, new = wording.city(Window(None, cut)), wording.city(Window(cut, end))
    fewer = np.minimum(old.authors, new.authors)
    enough = np.flatnonzero(fewer[areas] >= FEWEST_AUTHORS)
    for fold in range(min(FOLDS, len(enough))):
        # A model that saw an area's first value would recall its noise, and so seem to foresee its return to normal.
        rows = enough[fold::FOLDS]
        hidden = areas[rows]
        model = fit_on_posts(old, earlier.without(hidden))
        was, now = (
            model.predict({name: each.values[hidden] for name, each in city.features.items()}, fewer[hidden])
            for city in (old, new)
        )
        change[rows], authors[rows] = now - was, fewer[hidden]
    return PostsChange(change, authors, notes)


def wave_end(label: str, timezone: str) -> int | None:
    """The end of the last year, quarter or month that a label names."""
    if not (years := re.findall(r"(?<!\d)((?:19|20)\d\d)(?:-(0[1-9]|1[0-2]))?(?!\d)", label)):
        return None
    year, month = years[-1]
    quarter = re.search(r"(?i)q([1-4])", label)
    named = [WHEN[word] for word in re.findall(r"[a-z]+", label.casefold()) if WHEN.get(word, 0) > 0]
    month = int(month) if month else 3 * int(quarter[1]) if quarter else max(named, default=12)
    return Window.of_days(None, f"{year}-{month:02}", timezone).end


def judge(change: Floats, from_posts: Floats, start: Floats) -> Verdict:
    """The rank correlation of the two changes, apart from where the areas started, and what it means."""
    known = np.isfinite(from_posts)
    if known.sum() < FEWEST_AREAS:
        needed = f"{FEWEST_AREAS} areas with posts by {FEWEST_AUTHORS} authors before each wave"
        return Verdict(None, None, f"Whether the posts saw it coming cannot be judged: that takes {needed}.")
    ranks = pl.DataFrame(np.column_stack([change, from_posts, start])[known]).select(pl.all().rank()).to_numpy()
    ranks = ranks - ranks.mean(axis=0)
    survey, posts = (ranks[:, :2] - ranks[:, 2:] @ np.linalg.lstsq(ranks[:, 2:], ranks[:, :2])[0]).T
    correlation = float(survey @ posts / (np.linalg.norm(survey) * np.linalg.norm(posts) + 1e-6))
    low, high = np.tanh(np.arctanh(correlation) + np.array([-Z_95, Z_95]) * np.sqrt(1.06 / (known.sum() - 4)))
    verdict = "The posts saw it coming" if low > 0 else "There is no sign that the posts saw it coming"
    evidence = f"over {known.sum():,} areas, the two changes correlate at {correlation:.2f}"
    return Verdict(correlation, bool(low > 0), f"{verdict}: {evidence} (95% interval {low:.2f} to {high:.2f}).")
