"""Kendall's tau over groups of hidden areas, with intervals.

Two areas are compared only if one fit scored them both. Scores of different fits have different levels and
scales, and a fit that lost its highest areas predicts lower for them, so one tau over all scores is biased.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from townwatch.ranking.base import Floats
from townwatch.ranking.pairwise import order

# Each area is tested once and also trains the fits that score the others, which resampling cannot see. Where there
# is nothing to learn, every pair of areas then counts twice, and the true variance is twice the resampled one.
VARIANCE_FROM_TRAINING = 2


class Scored(NamedTuple):
    """Areas that were hidden together, as rows of the survey, and the scores that one fit gave them."""

    rows: NDArray[np.intp]
    scores: Floats


@dataclass(frozen=True)
class Tau:
    """An estimate, and what it becomes with each area left out. Differences and means stay paired by area."""

    value: float
    without_each: Floats

    def __sub__(self, other: Tau) -> Tau:
        return Tau(self.value - other.value, self.without_each - other.without_each)

    @staticmethod
    def mean(taus: Sequence[Tau]) -> Tau:
        return Tau(float(np.mean([tau.value for tau in taus])), np.mean([tau.without_each for tau in taus], axis=0))

    def interval(self) -> tuple[float, float]:
        """A 95% jackknife interval."""
        from scipy.special import stdtrit

        areas = len(self.without_each)
        error = np.sqrt(VARIANCE_FROM_TRAINING * (areas - 1) * self.without_each.var())
        # A flawless order has no spread, yet one more area could have spoilt it.
        reach = float(stdtrit(areas - 1, 0.975) * max(error, 1 / areas))
        return max(self.value - reach, min(self.value, -1)), min(self.value + reach, max(self.value, 1))


def percentiles(values: Floats) -> Floats:
    """Each value's place among them all, from 0 to 100. Equal values share a place."""
    ordered = np.sort(values)
    return 50 * (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / len(values)


def tau_of(survey: Floats, groups: Iterable[Scored]) -> Tau:
    """Tau-b over the pairs within each group."""
    by_area = np.zeros((3, len(survey)))
    for rows, scores in groups:
        truth, guess = order(survey[rows]), order(scores)
        by_area[:, rows] += [(truth * guess).sum(axis=1), abs(truth).sum(axis=1), abs(guess).sum(axis=1)]
    totals = by_area.sum(axis=1, keepdims=True)
    agreement, untied_truths, untied_guesses = np.hstack([totals, totals - 2 * by_area])
    taus = agreement / np.sqrt(np.maximum(untied_truths * untied_guesses, 1))
    return Tau(float(taus[0]), taus[1:])
