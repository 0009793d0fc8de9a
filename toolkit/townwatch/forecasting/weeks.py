"""Forecasts the next two weeks' totals, today and on the same weekday of each week in the past year."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from townwatch.forecasting.area_shares import AreaShares
from townwatch.forecasting.blocks import TOTAL
from townwatch.forecasting.calendar import Days, Floats, is_monthly, year_length
from townwatch.forecasting.count_model import CountModel, CountModels, Fold
from townwatch.forecasting.negative_binomial import Counts
from townwatch.forecasting.timeline import Timeline
from townwatch.forecasting.trailing import summed
from townwatch.forecasting.weekly_totals import Recorded

WEEKS_AHEAD, YEARS_OF_SHARES = 2, 4
UNUSUAL = 0.84
"""In standard deviations. A total this far above normal is above it four times in five."""


def week_length(days: Days) -> int:
    return 1 if is_monthly(days) else 7


@dataclass(frozen=True)
class Week:
    """One type and one of the weeks ahead. Arrays have a row for each day of issue, and a column for each place."""

    offsets: range
    forecast: Counts
    normal: Floats
    """Today's row only."""
    actual: Floats
    last_year: Floats
    last_four: Floats

    def today(self) -> dict[str, Any]:
        forecast = self.forecast.take(-1)
        low, high = forecast.interval()
        distance = (forecast.mean - self.normal) / np.sqrt(np.maximum(forecast.variance, self.normal))
        return {
            "expected": forecast.mean,
            "low": low,
            "high": high,
            "normal": self.normal,
            "probability_up": forecast.chance_above(self.normal),
            "verdict": np.select([distance > UNUSUAL, distance < -UNUSUAL], ["above", "below"], "normal"),
        }

    def score(self, places: slice) -> dict[str, Any] | None:
        """The outlook and its baselines, all on the same weeks."""
        scored = np.zeros(self.actual.shape, bool)
        scored[:, places] = ~np.isnan(self.actual + self.last_four)[:, places]
        if (with_last_year := scored & ~np.isnan(self.last_year)).sum() >= scored.sum() / 2:
            scored = with_last_year
        if not scored.any():
            return None
        actual, guesses = self.actual[scored], (self.forecast.mean, self.last_year, self.last_four)
        errors = [float(np.abs(guess[scored] - actual).mean()) for guess in guesses]
        coverage = float(self.forecast.take(scored).holds(actual).mean())
        return {"forecasts": len(actual), "coverage": coverage} | dict(
            zip(("error", "last_year_error", "last_four_error"), errors)
        )


class Weeks:
    def __init__(self, timeline: Timeline, recorded: Recorded) -> None:
        self._timeline, self._recorded = timeline, recorded
        self._week, self._year = week_length(timeline.days), year_length(timeline.days)
        self._last = timeline.today - timeline.delay
        self._ends = np.arange(self._last, max(self._last - YEARS_OF_SHARES * self._year, -1), -self._week)[::-1]
        # The backtest leaves at least half of the history to learn from, and is fitted again each quarter.
        self._first_tested = max(len(self._ends) - 1 - self._year // self._week, len(self._ends) // 2)
        self._issued = self._ends[self._first_tested :] + timeline.delay
        quarter = self._year // self._week // 4
        self._quarters = [
            *np.split(self._issued[:-1], range(quarter, len(self._issued) - 1, quarter)),
            self._issued[-1:],
        ]
        self._models = [CountModels(timeline, Fold(0, days[0], days[-1] + 1)) for days in self._quarters]
        self._all_shares = self._shares(TOTAL, np.array(1 / len(recorded.places)))
        self.has_areas = bool(recorded.located(self._ends, range(1 - self._week, 1)).any())

    def of(self, name: str) -> Iterator[Week]:
        models = [each.of(name) for each in self._models]
        shares = self._all_shares if name == TOTAL else self._shares(name, self._all_shares.long_run)
        delay, whole = self._timeline.delay, self._recorded.whole
        last_four = whole(name, self._issued - delay, range(1 - 4 * self._week, 1)) / 4
        for number in range(1, WEEKS_AHEAD + 1):
            offsets = range((number - 1) * self._week + 1, number * self._week + 1)
            normal = summed(models[-1].normal, offsets)[self._issued[-1]] * np.r_[1, shares.long_run[-1]]
            forecast = self._with_areas(self._city(models, offsets), shares, number + delay // self._week)
            actual = whole(name, self._issued, offsets)
            actual[self._issued + offsets[-1] > self._last] = np.nan
            yield Week(offsets, forecast, normal, actual, whole(name, self._issued - self._year, offsets), last_four)

    def _city(self, models: list[CountModel], offsets: range) -> Counts:
        parts = [model.total_over(offsets).take(days) for model, days in zip(models, self._quarters)]
        return Counts(
            np.vstack([part.mean[:, None] for part in parts]), np.vstack([p.dispersion[:, None] for p in parts])
        )

    def _shares(self, name: str, prior: Floats) -> AreaShares:
        past_week = range(1 - self._week, 1)
        counts = self._recorded.so_far(name, self._ends, past_week)
        city = counts[:, :1] * self._recorded.located(self._ends, past_week)[:, None]
        return AreaShares(city, counts[:, 1:], prior, self._year // self._week)

    def _with_areas(self, city: Counts, shares: AreaShares, ahead: int) -> Counts:
        (tested, before), (latest, now) = (shares.forecast(w, ahead) for w in (self._first_tested, len(self._ends) - 1))
        share = np.vstack([tested[self._first_tested : -1], latest[-1:]])
        extra = np.vstack([np.full(share[:-1].shape, before), np.full(share[-1:].shape, now)])
        return Counts(city.mean * np.insert(share, 0, 1, axis=1), city.dispersion + np.insert(extra, 0, 0, axis=1))
