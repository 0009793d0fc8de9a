"""The no-post model: counts from history, calendar and series.

A slow regression learns what the calendar does. Recent counts, with the calendar divided out, give the level.
Then a regression for each horizon learns how far to trust yesterday, last week, the city's total and each series.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from townwatch.forecasting.blocks import TOTAL
from townwatch.forecasting.calendar import Floats, is_monthly, lengths, year_length
from townwatch.forecasting.negative_binomial import LEAST_DISPERSION, Counts, dispersion_of, regress
from townwatch.forecasting.timeline import Timeline
from townwatch.forecasting.trailing import faded_mean, faded_sum, shifted, summed

# Half-lives. The level has the first, and the others are compared with it.
DAILY_MEMORIES, MONTHLY_MEMORIES = (14, 0.5, 3, 60, 240), (3, 0.5, 1, 12)
YEARS_TO_HALVE_WEIGHT = 3
FREE_PARAMETERS = 12
"""Roughly, once the priors have had their say."""
# Prior spreads, as log ratios.
QUARTERLY_DRIFT, INTERCEPT, OWN_HISTORY, CITY_HISTORY, SERIES = 0.04, 0.05, 0.12, 0.12, 0.02
STEADYING_COUNT = 3
"""Added to both sides of a ratio of counts, so that one incident of a rare type is no surge."""


class Fold(NamedTuple):
    """Models are fitted on one day, with what was known then, and forecast until the next fit."""

    first: int
    """The earliest day to learn from."""
    day: int
    stop: int


class CountModels:
    """The model of each type in one fold."""

    def __init__(self, timeline: Timeline, fold: Fold) -> None:
        self.timeline, self.fold = timeline, fold
        self.memories = MONTHLY_MEMORIES if is_monthly(timeline.days) else DAILY_MEMORIES
        self.total = CountModel(self, timeline.counts[TOTAL])

    def of(self, name: str) -> CountModel:
        return self.total if name == TOTAL else CountModel(self, self.timeline.counts[name])

    def learnable(self, outcomes: Floats, ahead: int) -> NDArray[np.intp]:
        """The days whose outcome, `ahead` days later, had arrived by the fit."""
        days = np.arange(self.fold.first, self.fold.day - self.timeline.delay - ahead + 1)
        return days[~np.isnan(outcomes[days])]

    def weights(self, days: NDArray[np.intp]) -> Floats:
        return 0.5 ** ((self.fold.day - days) / (YEARS_TO_HALVE_WEIGHT * year_length(self.timeline.days)))

    @cached_property
    def series(self) -> Floats:
        """How unusual each series is today, and has been lately, in standard deviations."""
        values, (slow, _, quick, *_) = self.timeline.series, self.memories
        usual = faded_mean(values, slow)
        changes = np.nan_to_num(np.column_stack([values - usual, faded_mean(values, quick) - usual]))
        spread = changes[self.fold.first : self.fold.day + 1].std(axis=0)
        return np.clip(changes / np.where(spread > 1e-9, spread, np.inf), -4, 4)


class CountModel:
    """Every array has a row for each day, made from what was known on that day and at the fit."""

    def __init__(self, models: CountModels, counts: Floats) -> None:
        self._models, self.counts, self._delay = models, counts, models.timeline.delay
        self.effect = self._calendar_effect()
        """How many times the level each day can be expected to bring."""
        self.level = self.level_over(models.memories[0])
        self._spans: dict[range, Counts] = {}

    def _calendar_effect(self) -> Floats:
        timeline, days = self._models.timeline, self._models.learnable(self.counts, 0)
        calendar, length, quarter = timeline.calendar, lengths(timeline.days), year_length(timeline.days) // 4
        # Ramps take up drift, which would otherwise pass for a season.
        ramps = np.clip((days[:, None] - days[::quarter]) / quarter, 0, 1)
        inputs = np.column_stack([calendar.values[days], ramps - ramps.mean(axis=0), np.ones(len(days))])
        spread = np.r_[calendar.spread, np.full(ramps.shape[1], QUARTERLY_DRIFT), 1]
        offset = np.log(length[days] * (self.counts[days].sum() + 0.5) / length[days].sum())
        coefficients = regress(inputs, self.counts[days], offset, spread, self._models.weights(days))
        return length * np.exp(calendar.values @ coefficients[: len(calendar.spread)])

    def _recent(self, half_life: float) -> tuple[Floats, Floats]:
        """Faded sums of the counts that have arrived, and of those days' effects."""
        sums = (faded_sum(shifted(each, -self._delay), half_life) for each in (self.counts, self._exposure))
        return next(sums), next(sums)

    @property
    def _exposure(self) -> Floats:
        return np.where(np.isnan(self.counts), np.nan, self.effect)

    def level_over(self, half_life: float) -> Floats:
        """The recent mean count, with the calendar divided out. After a long gap, the long-run mean."""
        counts, exposure = self._recent(half_life)
        all_counts, all_exposure = self._recent(50 * half_life)
        return (counts + 0.1 * (all_counts + 0.5) / (all_exposure + 1e-3) + 0.05) / (exposure + 0.1)

    @cached_property
    def surges(self) -> Floats:
        """Log ratios of the counts over each memory to what the level would give."""
        recent = map(self._recent, self._models.memories[1:])
        return np.column_stack([log_ratio(counts, exposure * self.level) for counts, exposure in recent])

    @cached_property
    def inputs(self) -> tuple[Floats, Floats]:
        """What the regressions see, and each column's prior spread."""
        parts = [(np.ones((len(self.counts), 1)), INTERCEPT), (self.surges, OWN_HISTORY), (self._models.series, SERIES)]
        if self is not self._models.total:
            parts.append((self._models.total.surges, CITY_HISTORY))
        spread = np.concatenate([np.full(values.shape[1], size) for values, size in parts])
        return np.hstack([values for values, _ in parts]), spread

    @property
    def normal(self) -> Floats:
        """Each day's count if the level were that of the year before the fit."""
        year = self._models.learnable(self.counts, 0)[-year_length(self._models.timeline.days) :]
        return self.effect * self.counts[year].sum() / self.effect[year].sum()

    def total_over(self, offsets: range) -> Counts:
        """The sum of the counts on the days t + offset, as it looks on each day t."""
        arrived = range(offsets.start, min(offsets.stop, 1 - self._delay))
        awaited = range(max(offsets.start, 1 - self._delay), offsets.stop)
        known = summed(np.where(np.isnan(self.counts), self.effect * self.level, self.counts), arrived)
        if not awaited:
            return Counts(np.zeros(len(known)), LEAST_DISPERSION, known)
        if awaited not in self._spans:
            self._spans[awaited] = self._forecast(awaited)
        return Counts(self._spans[awaited].mean, self._spans[awaited].dispersion, known)

    def _forecast(self, offsets: range) -> Counts:
        outcomes, offset = summed(self.counts, offsets), np.log(self.level * summed(self.effect, offsets))
        days, (inputs, spread) = self._models.learnable(outcomes + offset, offsets[-1]), self.inputs
        # Until a few counts have arrived, the level means nothing.
        days = days[days >= self._delay + self._models.memories[2]]
        # Totals that overlap are not separate evidence.
        weights = self._models.weights(days) / len(offsets)
        mean = np.exp(offset + inputs @ regress(inputs[days], outcomes[days], offset[days], spread, weights))
        # A model fits its own history more closely than it will the future, above all a short history.
        inflation = 1 + 2 * FREE_PARAMETERS / max(len(days) / len(offsets), 2 * FREE_PARAMETERS)
        return Counts(mean, dispersion_of(outcomes[days], mean[days], inflation))


def log_ratio(counts: Floats, expected: Floats) -> Floats:
    return np.log((counts + STEADYING_COUNT) / (expected + STEADYING_COUNT))
