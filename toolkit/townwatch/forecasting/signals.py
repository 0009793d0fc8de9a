"""The features of each day, from featurizers that have seen only the past."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from townwatch.forecasting.calendar import Days, Floats, is_monthly, weekdays
from townwatch.forecasting.trailing import faded_sum

Values = NDArray[np.float32]
LARGEST_SURPRISE = 5


@dataclass(frozen=True)
class Signals:
    """One set of features in one fold, with a row for each day."""

    days: Days
    training: slice
    """Scales are learned from these days alone."""
    posts: dict[str, Values]
    """By featurizer."""
    has_posts: NDArray[np.bool_]
    others: list[Floats]
    """Calendar and series."""

    @cached_property
    def _trained_posts(self) -> NDArray[np.intp]:
        return self.training.start + np.flatnonzero(self.has_posts[self.training])

    @cached_property
    def scaled(self) -> Values:
        parts = [_zero_to_one(values, values[self._trained_posts]) for values in self.posts.values()]
        parts += [_zero_to_one(values, values[self.training]) for values in self.others]
        return np.hstack([np.empty((len(self.days), 0)), *parts], dtype=np.float32)

    @cached_property
    def surprises(self) -> dict[str, Values]:
        return {name: self._surprises(values) for name, values in self.posts.items()}

    def _surprises(self, values: Values) -> Values:
        # Words drift, and reveal the weekday. Neither is news about the days to come.
        seen, half_life = self.has_posts[:, None].astype(np.float32), 6 if is_monthly(self.days) else 28
        change = values - faded_sum(values, half_life) / np.maximum(faded_sum(seen, half_life), 1e-9)
        trained, weekday = self._trained_posts, weekdays(self.days)
        if not len(trained):
            return np.zeros_like(values)
        for number in () if is_monthly(self.days) else np.unique(weekday[trained]):
            change[weekday == number] -= change[trained[weekday[trained] == number]].mean(axis=0)
        spread = change[trained].std(axis=0)
        change /= np.where(spread > 1e-5 * np.abs(values[trained]).max(axis=0), spread, np.inf)
        return (np.clip(change, -LARGEST_SURPRISE, LARGEST_SURPRISE) * seen).astype(np.float32)


def _zero_to_one(values: Floats, trained: Floats) -> Floats:
    low, high = np.fmin.reduce(trained, initial=np.inf), np.fmax.reduce(trained, initial=-np.inf)
    varies = high > low
    return np.nan_to_num(np.clip((values - np.where(varies, low, 0)) / np.where(varies, high - low, np.inf), 0, 1))
