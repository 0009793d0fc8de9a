"""Groups all posts by local day, and runs featurizers on them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from townwatch.features import engine
from townwatch.features.base import Featurizer, Matrix
from townwatch.features.corpus import all_posts
from townwatch.features.grouping import Grouping
from townwatch.forecasting.calendar import Days, dates, later
from townwatch.forecasting.count_model import Fold
from townwatch.forecasting.signals import Values
from townwatch.window import Window
from townwatch.workspace import Workspace


@dataclass(frozen=True)
class Measured:
    """A featurizer that was fitted on one day, and each day's totals under it."""

    fitted: engine.Fitted
    totals: Matrix
    weights: NDArray[np.float64]

    def features(self, window: int) -> Values:
        """Row t describes the posts of the `window` days through t, as one document."""
        band = _trailing(len(self.weights), window)
        return engine.finish(self.fitted, band @ self.totals, band @ self.weights).values


class DailyPosts:
    def __init__(self, workspace: Workspace, days: Days) -> None:
        self._workspace, self._measured = workspace, dict[str, Measured]()
        starts = dates(np.append(days, later(days[-1], 1)))
        self._midnights = [Window.of_days(day, None, workspace.timezone).start or 0 for day in starts]
        posts = all_posts(workspace, Window(self._midnights[0], self._midnights[-1]))
        day = np.searchsorted(self._midnights, posts["created_at"].to_numpy(), "right") - 1
        self._posts = posts.select("seq", "author", day=pl.Series(day))
        self.counts = np.bincount(day, minlength=len(days))

    def any_within(self, window: int) -> NDArray[np.bool_]:
        return _trailing(len(self.counts), window) @ self.counts > 0

    def measure(self, featurizers: Mapping[str, Featurizer], fold: Fold) -> dict[str, Measured]:
        """Fit on the fold's past, and measure every day."""
        past = Window(self._midnights[fold.first], self._midnights[fold.day + 1])
        for name, featurizer in featurizers.items():
            if featurizer.learns or name not in self._measured:
                fitted = engine.fit(self._workspace, name, featurizer, past)
                grouping = Grouping.of(self._posts, "day", len(self.counts), featurizer.weighting)
                totals = engine.totals(self._workspace, fitted, grouping)
                self._measured[name] = Measured(fitted, totals, grouping.weights)
        return self._measured


def _trailing(size: int, window: int) -> sparse.csr_array:
    return sparse.diags_array([1.0] * window, offsets=range(0, -window, -1), shape=(size, size), format="csr")
