"""What a forecaster is given, and what it must return."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from townwatch.forecasting.calendar import Floats
from townwatch.forecasting.negative_binomial import Counts
from townwatch.forecasting.signals import Signals


@dataclass(frozen=True)
class Examples:
    """A row for each day on which a forecast is made, oldest first. A row holds only what was known on its day.

    The label is up if the count to come exceeds `bar`. With a window, both are sums over the days
    that the two trailing means do not share.
    """

    no_posts: Counts
    """What the no-post model expects of the count to come."""
    bar: Counts
    """Known exactly, unless the feed is late."""
    history: Floats
    """The no-post model's inputs."""
    _signals: Signals
    _days: NDArray[np.intp]

    def __len__(self) -> int:
        return len(self._days)

    @property
    def features(self) -> NDArray[np.float32]:
        """Every chosen feature, scaled to 0..1 by its range in training."""
        return self._signals.scaled[self._days]

    @property
    def surprises(self) -> dict[str, NDArray[np.float32]]:
        """By featurizer: how far its features are from their recent level and weekday, in standard deviations."""
        return {name: values[self._days] for name, values in self._signals.surprises.items()}

    @property
    def has_posts(self) -> NDArray[np.bool_]:
        """False on a day without posts, whose post features are zeros."""
        return self._signals.has_posts[self._days]


@dataclass(frozen=True)
class Labelled(Examples):
    """Days whose outcome was known when the forecaster is fitted."""

    up: NDArray[np.bool_]
    count: Floats
    wait: int
    """The days that it takes for an outcome to be known: leave this gap when holding out rows."""


@dataclass(frozen=True)
class Forecast:
    probability_up: Floats
    """Above a half means up."""
    count: Counts | None = None
    """The count to come, from a forecaster that models it."""


class Forecaster(ABC):
    """Subclass this as a frozen dataclass: its fields are its options."""

    @abstractmethod
    def forecast(self, past: Labelled, now: Examples) -> Forecast:
        """Learn from `past`, and forecast each row of `now` from that row alone. Called for each type and lag."""
