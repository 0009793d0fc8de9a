"""The default forecaster: the no-post model, corrected by posts only where that helped on earlier days."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from townwatch.forecasting.base import Examples, Forecast, Forecaster, Labelled
from townwatch.forecasting.calendar import Floats
from townwatch.forecasting.negative_binomial import Counts, dispersion_of, regress

Values = NDArray[np.float32]

FEWEST_DAYS, STAGES, MOST_FEATURES, RIDGE = 30, 16, 20, 10.0
CONVINCING = 3.0
"""The t-statistic that a featurizer must reach on earlier days that it had not learned from."""
HINT_SPREAD, HISTORY_SPREAD = 0.5, 0.1


@dataclass(frozen=True)
class CountForecaster(Forecaster):
    """A negative binomial model of the count, from history, calendar and series, and posts where they helped."""

    def forecast(self, past: Labelled, now: Examples) -> Forecast:
        count = _with_posts(past, now) if past.has_posts.sum() >= FEWEST_DAYS else now.no_posts
        return Forecast(count.chance_of_exceeding(now.bar), count)


def _with_posts(past: Labelled, now: Examples) -> Counts:
    rows = np.flatnonzero(past.has_posts)
    base, count = past.no_posts.take(rows), past.count[rows]
    misses = np.clip((count - base.mean) / np.sqrt(base.variance), -3, 3)
    hints = list(_useful_hints(past, now, rows, (misses - misses.mean()).astype(np.float32)))
    if not hints:
        return now.no_posts
    # Each past hint was made without its own outcome, so its weight and the spread that is left are honest.
    before, after = (np.column_stack(columns) for columns in zip(*hints))
    inputs = np.hstack([before, past.history[rows]])
    spread = np.repeat([HINT_SPREAD, HISTORY_SPREAD], [len(hints), past.history.shape[1]])
    coefficients = regress(inputs, count, np.log(base.mean), spread)
    hinted = before.any(axis=1)
    dispersion = dispersion_of(count[hinted], (base.mean * np.exp(inputs @ coefficients))[hinted])
    mean = now.no_posts.mean * np.exp(np.hstack([after, now.history]) @ coefficients * now.has_posts)
    return Counts(mean, np.where(now.has_posts, dispersion, now.no_posts.dispersion))


def _useful_hints(
    past: Labelled, now: Examples, rows: NDArray[np.intp], misses: Values
) -> Iterator[tuple[Floats, Floats]]:
    """For each featurizer that foresaw the no-post model's misses: its hint on each past day and each new day."""
    new = now.surprises
    for name, values in past.surprises.items():
        hints, weights = _replay(values[rows], misses, past.wait)
        evidence = [_t_statistic(hint * misses, max(7, past.wait)) for hint in hints.T]
        if evidence[best := int(np.argmax(evidence))] > CONVINCING:
            yield hints[:, best], new[name] @ weights[:, best]


def _replay(values: Values, misses: Values, wait: int) -> tuple[Floats, Values]:
    """Go through the past in stages, hinting at each from the outcomes known before it.

    Returns the hints, and the weights after the last stage. Both have a column for each of two ways to weigh features.
    """
    products = values * misses[:, None]
    hints, sums, squares = np.zeros((len(values), 2)), *np.zeros((2, values.shape[1]))
    starts, learned = np.linspace(0, len(values), STAGES + 1).astype(int), 0
    for start, stop in [*pairwise(starts[1:]), (len(values) + wait, len(values))]:
        fresh, learned = products[learned : max(start - wait, 0)], max(start - wait, 0)
        sums, squares = sums + fresh.sum(axis=0), squares + np.einsum("nf,nf->f", fresh, fresh)
        strong = _strong_few(values[:learned], misses[:learned], sums / np.sqrt(squares + 1))
        # A signal may also be spread thinly over many features.
        weights = np.column_stack([strong, sums / (np.linalg.norm(sums) + 1e-9)]).astype(np.float32)
        hints[start:stop] = values[start:stop] @ weights
    return hints, weights


def _strong_few(values: Values, misses: Values, scores: Floats) -> Floats:
    """Ridge weights on the features whose z-scores are beyond what the luckiest of so many would reach."""
    lucky = np.flatnonzero(np.abs(scores) > np.sqrt(2 * np.log(2 * len(scores) + 2)) - 0.3)
    best, weights = lucky[np.argsort(-np.abs(scores[lucky]), kind="stable")[:MOST_FEATURES]], np.zeros(len(scores))
    chosen = values[:, best].astype(float)
    weights[best] = np.linalg.solve(chosen.T @ chosen + RIDGE * np.eye(len(best)), chosen.T @ misses)
    return weights


def _t_statistic(gains: Floats, block: int) -> float:
    sums = np.add.reduceat(gains, np.arange(0, len(gains), block))
    return float(sums.mean() / sums.std(ddof=1) * np.sqrt(len(sums))) if len(sums) > 3 and sums.any() else 0.0
