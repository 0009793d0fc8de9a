"""The published ranker: classify pairs of areas as ahead, tied or behind, and sum each area's verdicts."""

import logging
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from townwatch.options import flag, option
from townwatch.pairs.base import CELLS_IN_A_BLOCK, Positions, in_blocks
from townwatch.ranking.base import City, Estimate, Floats, Ranker, Survey

log = logging.getLogger(__name__)

Labels = NDArray[np.int8]
"""1 where a pair's first area is ahead, -1 where it is behind, and 0 for a tie."""
PANEL = 64
TUNING_FOLDS = 5


def order(values: Floats, margin: float = 0) -> Labels:
    """The label of every pair, as a matrix. Values at most `margin` apart are tied."""
    return _labels(values[:, None] - values, margin)


def _labels(gaps: Floats, margin: float) -> Labels:
    return (gaps > margin).view(np.int8) - (gaps < -margin).view(np.int8)


def _pair_values(city: City, name: str, rows: Positions, columns: Positions) -> Floats:
    """A small city's pairs are worked out once, for all folds and ties."""
    if len(city) ** 2 > CELLS_IN_A_BLOCK:
        return city.pairs[name].block(rows, columns)
    areas = np.arange(len(city))
    return city.cached(("all pairs", name), lambda: city.pairs[name].block(areas, areas))[np.ix_(rows, columns)]


@dataclass(frozen=True)
class PairTable:
    """A row for each pair: both areas' features, then the pair's own. Rows are joined only on request."""

    by_area: NDArray[np.float32]
    first: Positions
    second: Positions
    by_pair: NDArray[np.float32]

    @classmethod
    def of(cls, city: City, areas: Positions, others: Positions, partners: Positions) -> Self:
        """Pair each of `areas` with some of `others`: those that its row of `partners` points to."""
        by_area = [
            np.empty((len(city), 0), np.float32),
            *(city.features[name].values for name in sorted(city.features)),
        ]
        by_pair = np.empty((*partners.shape, len(city.pairs)), np.float32)
        for column, name in enumerate(sorted(city.pairs)):
            for rows in in_blocks(np.arange(len(areas)), len(others)):
                block = _pair_values(city, name, areas[rows], others)
                by_pair[rows, :, column] = np.take_along_axis(block, partners[rows], axis=1)
        first, second = areas.repeat(partners.shape[1]), others[partners].ravel()
        return cls(np.hstack(by_area), first, second, by_pair.reshape(len(first), len(city.pairs)))

    def __len__(self) -> int:
        return len(self.first)

    @property
    def width(self) -> int:
        return 2 * self.by_area.shape[1] + self.by_pair.shape[1]

    def matrix(self, rows: Positions | slice = slice(None)) -> NDArray[np.float32]:
        return np.hstack([self.by_area[self.first[rows]], self.by_area[self.second[rows]], self.by_pair[rows]])


@dataclass(frozen=True, kw_only=True)
class PairwiseRanker(Ranker):
    """Subclass this, and write `classify`."""

    tie: float = option(0.4, "Survey values within this many standard deviations count as tied.", at_least=0)
    tune: bool = option(False, "Choose the classifier's settings by a grid search, on folds of areas.")

    default_features = ("doc2vec", "sentiment", "common_users", "topics", "distance")
    grid: ClassVar[Mapping[str, Sequence[Any]]] = {}
    """The values that `tune` tries, by option."""
    most_pairs: ClassVar[int] = 10_000
    """With more pairs of surveyed areas than this, it learns from a sample."""

    @abstractmethod
    def classify(self, train: PairTable, labels: Labels, test: PairTable) -> Labels:
        """Learn the labels of `train`, which are not all the same, and predict those of `test`."""

    def estimate(self, city: City, survey: Survey, areas: Positions) -> Estimate:
        return Estimate(self.verdicts(city, survey, areas, city))

    def estimate_in_full(self, city: City, survey: Survey) -> Estimate:
        ranker = self._tuned(city, survey)
        if self.tune:
            log.info("Tuning chose %s.", " ".join(f"{flag(name)} {getattr(ranker, name)}" for name in self.grid))
        return ranker.estimate(city, survey, np.arange(len(city)))

    def verdicts(self, city: City, survey: Survey, areas: Positions, later: City) -> Floats:
        """Learn from `city`, then sum the labels of `areas`, as `later` describes them, against the surveyed ones."""
        # A panel spread evenly over the survey's order stands in for a large survey.
        places = np.linspace(0, len(survey) - 1, min(PANEL, len(survey))).round().astype(int)
        panel = survey.areas[np.argsort(survey.values, kind="stable")[places]]
        test = PairTable.of(later, areas, panel, np.tile(np.arange(len(panel)), (len(areas), 1)))
        labels = self._tuned(city, survey)._predict(city, survey, test) * (test.first != test.second)
        return labels.reshape(len(areas), len(panel)).sum(axis=1, dtype=float)

    def _predict(self, city: City, survey: Survey, test: PairTable) -> Labels:
        train, labels = self._examples(city, survey, self.tie * survey.values.std())
        if not labels.any() or not train.width:
            return np.zeros(len(test), np.int8)
        return self.classify(train, labels, test)

    def _examples(self, city: City, survey: Survey, margin: float) -> tuple[PairTable, Labels]:
        """Pairs of surveyed areas in both orders. In a sample, every area has as many partners as any other."""
        size, random = len(survey), np.random.default_rng(self.seed)
        steps = np.arange(1, size)
        if size * (size - 1) > self.most_pairs:
            steps = random.choice(steps[: (size - 1) // 2], max(1, self.most_pairs // size // 2), replace=False)
            steps = np.concatenate([steps, -steps])
        ring = random.permutation(size)
        areas, values, partners = survey.areas[ring], survey.values[ring], (np.arange(size)[:, None] + steps) % size
        return PairTable.of(city, areas, areas, partners), _labels(values[:, None] - values[partners], margin).ravel()

    def _tuned(self, city: City, survey: Survey) -> Self:
        if not self.tune:
            return self
        choices = [replace(self, tune=False, **dict(zip(self.grid, values))) for values in product(*self.grid.values())]
        return max(choices, key=lambda choice: choice._f1_on_unseen_areas(city, survey))

    def _f1_on_unseen_areas(self, city: City, survey: Survey) -> float:
        """Folds of pairs would put each area on both sides, and reward the settings that memorise areas best."""
        from sklearn.metrics import f1_score

        shuffled = np.random.default_rng(self.seed).permutation(len(survey))
        actual, predicted = [], []
        for rows in np.array_split(shuffled, min(TUNING_FOLDS, len(survey) // 2)):
            test, labels = self._examples(city, survey.take(rows), self.tie * survey.values.std())
            actual.append(labels)
            predicted.append(self._predict(city, survey.without(survey.areas[rows]), test))
        return f1_score(np.concatenate(actual), np.concatenate(predicted), average="macro", zero_division=0)
