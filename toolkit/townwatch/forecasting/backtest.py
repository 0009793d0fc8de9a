"""Walks through the test days, fitting on the past and forecasting what follows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from townwatch.errors import TownwatchError, blame
from townwatch.features.base import Featurizer
from townwatch.forecasting.base import Examples, Forecast, Forecaster, Labelled
from townwatch.forecasting.calendar import Floats, unit_of, weekdays, year_length
from townwatch.forecasting.count_model import CountModel, CountModels, Fold
from townwatch.forecasting.daily_posts import DailyPosts, Measured
from townwatch.forecasting.negative_binomial import Counts
from townwatch.forecasting.signals import Signals
from townwatch.forecasting.timeline import Timeline
from townwatch.forecasting.trailing import faded_mean, shifted, summed
from townwatch.progress import track

CALENDAR, SERIES = "calendar", "series"
FEWEST_EXAMPLES = 4


class Trial(NamedTuple):
    features: tuple[str, ...]
    window: int


@dataclass(frozen=True)
class Experiment:
    dataset: str
    timeline: Timeline
    types: Sequence[str]
    lags: Sequence[int]
    trials: Sequence[Trial]
    classifier: str
    forecaster: Forecaster
    featurizers: Mapping[str, Featurizer]
    posts: DailyPosts | None


def folds(test: range, today: int, refit_every: int | None, history: int | None) -> list[Fold]:
    """The last fold is today alone: it makes the forecasts for the coming days."""
    spans = [*pairwise([*test[:: refit_every or len(test)], test.stop]), (today, today + 1)]
    return [Fold(max(0, day - history) if history else 0, day, stop) for day, stop in spans]


def run_backtest(experiment: Experiment, folds: Sequence[Fold]) -> tuple[pl.DataFrame, dict[str, Measured]]:
    """A row for each trial, type, lag and day, and the featurizers as they were last fitted."""
    rows, measured, days = [], dict[str, Measured](), experiment.timeline.days
    fitted_in = None
    for fold in track(folds, "Forecasting"):
        # Featurizers are slow to fit and words change slowly, so they are fitted only once a month, and today.
        month = days[fold.day].astype("datetime64[M]")
        if experiment.posts and (month != fitted_in or fold is folds[-1]):
            measured, fitted_in = experiment.posts.measure(experiment.featurizers, fold), month
        signals = [_signals(experiment, trial, fold, measured) for trial in experiment.trials]
        rows.append(pl.concat(_forecast_fold(experiment, fold, signals), rechunk=True))
    return pl.concat(rows).sort("trial", "type", "lag", "position"), measured


def _signals(experiment: Experiment, trial: Trial, fold: Fold, measured: Mapping[str, Measured]) -> Signals:
    timeline = experiment.timeline
    posts = {name: measured[name].features(trial.window) for name in trial.features if name in measured}
    has_posts = experiment.posts.any_within(trial.window) if experiment.posts else np.zeros(len(timeline.days), bool)
    others = {CALENDAR: timeline.calendar.values, SERIES: timeline.series}
    chosen = [others[name] for name in trial.features if name in others]
    return Signals(timeline.days, slice(fold.first, fold.day + 1), posts, has_posts, chosen)


def _forecast_fold(experiment: Experiment, fold: Fold, signals: Sequence[Signals]) -> Iterator[pl.DataFrame]:
    models = CountModels(experiment.timeline, fold)
    for name in track(experiment.types, "Types"):
        model = models.of(name)
        for (number, trial), lag in product(enumerate(experiment.trials), experiment.lags):
            columns = _Question(experiment, models, model, lag, trial.window).answers(signals[number])
            yield pl.DataFrame({"trial": number, "type": name, "lag": lag, **columns}, nan_to_null=True)


class _Question:
    """Will the mean of the `window` days through t + lag be higher than that through t?"""

    def __init__(self, experiment: Experiment, models: CountModels, model: CountModel, lag: int, window: int) -> None:
        self._experiment, self._model, self._lag, self._window = experiment, model, lag, window
        # The two means share some days, which cancel out.
        changing = min(lag, window)
        gained, lost = range(lag - changing + 1, lag + 1), range(1 - window, 1 - window + changing)
        self._coming, self._bar = model.total_over(gained), model.total_over(lost)
        self._shared = model.total_over(range(lost.stop, 1))
        self._count = summed(model.counts, gained)
        self._actual = self._count + summed(model.counts, range(lost.stop, 1))
        self._change = self._actual - summed(model.counts, range(1 - window, 1))
        self._past = models.learnable(self._change + self._bar.expected + self._coming.mean, lag)
        self._now = np.arange(models.fold.day, models.fold.stop)
        if len(self._past) < FEWEST_EXAMPLES:
            days = experiment.timeline.days
            raise TownwatchError(
                f"the history is too short for lag {lag} and window {window}: the {unit_of(days)}s from"
                f" {days[models.fold.first]} to {days[models.fold.day]} give {len(self._past)} examples to learn from.",
                "ingest more incidents, or use a shorter --lag, --window or --delay",
            )

    def answers(self, signals: Signals) -> dict[str, Any]:
        """The forecaster's, the baselines' and the true ones. NaN where there is none."""
        past, now, up = self._past, self._now, self._change > 0
        wait = self._lag + self._experiment.timeline.delay
        labelled = Labelled(*self._examples(signals, past), up[past], self._count[past], wait)
        examples = Examples(*self._examples(signals, now))
        with blame(f"forecaster {self._experiment.classifier}"):
            forecast = _checked(self._experiment.forecaster.forecast(labelled, examples), len(now))
        expected = low = high = np.full(len(now), np.nan)
        if forecast.count:
            total = forecast.count + self._shared.take(now)
            expected, low, high = (each / self._window for each in (total.expected, *total.interval()))
        return {
            "position": now,
            "actual_up": np.where(np.isnan(self._change), np.nan, up)[now],
            "predicted_up": forecast.probability_up > 0.5,
            "probability_up": forecast.probability_up,
            "actual": self._actual[now] / self._window,
            "expected": expected,
            "low": low,
            "high": high,
            "no_posts": examples.no_posts.chance_of_exceeding(examples.bar) > 0.5,
            **self._simple_rules(up),
        }

    def _examples(self, signals: Signals, days: NDArray[np.intp]) -> tuple[Counts, Counts, Floats, Signals, Any]:
        return self._coming.take(days), self._bar.take(days), self._model.inputs[0][days], signals, days

    def _simple_rules(self, up: NDArray[np.bool_]) -> dict[str, NDArray[np.bool_]]:
        timeline, past, now = self._experiment.timeline, self._past, self._now
        weekday = weekdays(timeline.days)
        votes = np.bincount(weekday[past], up[past] - 0.5, 12)
        recent = faded_mean(shifted(self._model.counts, -timeline.delay), max(year_length(timeline.days) / 36, 3))
        return {
            "majority": np.full(len(now), votes.sum() > 0),
            "weekday": votes[weekday[now]] > 0,
            "mean_reversion": (self._bar.expected < recent * min(self._lag, self._window))[now],
        }


def _checked(forecast: Forecast, rows: int) -> Forecast:
    probability, count = np.asarray(forecast.probability_up, float), forecast.count
    for values in [probability, *([count.expected, count.variance] if count else [])]:
        if np.shape(values) != (rows,):
            raise ValueError(f"it returned the shape {np.shape(values)}, not ({rows},)")
        if not np.isfinite(values).all():
            raise ValueError("it returned NaN or infinity")
    if probability.min() < 0 or probability.max() > 1:
        raise ValueError("it returned a probability outside 0 to 1")
    return Forecast(probability, count)
