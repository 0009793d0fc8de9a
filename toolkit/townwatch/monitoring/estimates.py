"""The surveyed measure as the posts alone would have it, period by period."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import polars as pl

from townwatch.areas import load_areas
from townwatch.errors import TownwatchError
from townwatch.features.base import Features, Matrix, Model, Posts
from townwatch.features.engine import Fitted, fit, last_used, transform
from townwatch.features.grouping import Grouping
from townwatch.monitoring.cells import Cells
from townwatch.monitoring.signal import Signal
from townwatch.ranking.base import City, Floats, Survey
from townwatch.ranking.from_posts import PostsModel, fit_on_posts
from townwatch.ranking.inputs import load_survey
from townwatch.ranking.kernels import AUTHORS_FOR_HALF_TRUST
from townwatch.window import ALL_TIME, Window
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)

FEATURIZERS = ("sentiment", "terms")


def usable_survey(workspace: Workspace, measure: str | None) -> Survey | None:
    """The survey of this measure, or else of the latest ranking's. Only a measure that was asked for must be usable."""
    workspace.steps.uses("survey")
    if measure or workspace.value("select 1 from survey"):
        try:
            return load_survey(workspace, measure or workspace.steps.uses_settings("rank").get("measure"))
        except TownwatchError as error:
            if measure:
                raise
            log.warning("The survey is left out: %s", error)
    return None


@dataclass(frozen=True)
class _Means(Model):
    """The mean of what another model measures. With `slopes`, one weighted sum of those means."""

    names: list[str]
    inner: Model
    slopes: Floats | None = None

    def measure(self, posts: Posts) -> Matrix:
        measured = self.inner.measure(posts)
        return measured if self.slopes is None else measured @ self.slopes[:, None]


@dataclass(frozen=True)
class Wording:
    """Describes areas by their authors' mean terms and sentiment, which unlike TF-IDF do not vary with their number."""

    workspace: Workspace
    posts: pl.DataFrame
    """The located posts that have a time."""

    @cached_property
    def _fitted(self) -> list[Fitted]:
        return [fit(self.workspace, name, last_used(self.workspace, name)) for name in FEATURIZERS]

    def city(self, window: Window = ALL_TIME) -> City:
        areas = load_areas(self.workspace)
        grouping = Grouping.of(self.posts.filter(window.holds(pl.col("created_at"))), "area", len(areas), "author")
        features = {each.name: self._means(each, each.model.names, None, grouping) for each in self._fitted}
        counts = np.bincount(grouping.group, minlength=grouping.size)
        return City(areas, counts, grouping.weights.round().astype(np.int64), features)

    def votes(self, model: PostsModel, grouping: Grouping) -> Floats:
        """A column of each group's estimate, as its distance from the city's level."""
        total = np.zeros((grouping.size, 1))
        for each in self._fitted:
            if each.name in model.slopes:
                scale = model.scales[each.name]
                slopes = model.slopes[each.name] / scale.spread
                total += self._means(each, ["estimate"], slopes, grouping).values - scale.mean @ slopes
        return total

    def _means(self, fitted: Fitted, names: list[str], slopes: Floats | None, grouping: Grouping) -> Features:
        return transform(self.workspace, replace(fitted, model=_Means(names, fitted.model, slopes)), grouping)


def estimate_signal(wording: Wording, survey: Survey, cells: Cells) -> Signal:
    model, authors = fit_on_posts(wording.city(), survey), cells.table["authors"].to_numpy()
    sums = cells.summed_votes(partial(wording.votes, model), 1)[:, :, 0]
    return Signal("estimate", cells.table, sums, level=model.level, trust=authors / (authors + AUTHORS_FOR_HALF_TRUST))
