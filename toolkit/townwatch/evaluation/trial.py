"""Fits methods with areas hidden, and keeps what they said of those areas."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

from townwatch.evaluation.agreement import Scored, Tau, tau_of
from townwatch.evaluation.folds import Round
from townwatch.pairs.base import Positions
from townwatch.progress import track
from townwatch.ranking.base import City, Floats, Ranker, Survey, run_ranker
from townwatch.ranking.pairwise import PairwiseRanker
from townwatch.workers import local_map

TIES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
RANDOM_ORDERS = 100
MOST_COMPARED = 250
JOBS_WORTH_PROCESSES = 12


@dataclass(frozen=True)
class Method:
    """A ranker with its options set, and the features that it may see."""

    name: str
    ranker: Ranker
    features: frozenset[str]
    one_round: bool = False
    """Saves time where a figure is a mean over many fits as it is."""

    @property
    def pairwise(self) -> bool:
        return isinstance(self.ranker, PairwiseRanker)

    def at_each_tie(self) -> list[Self]:
        """A pairwise classifier learns from different labels at each tie. Other rankers stay the same."""
        if isinstance(self.ranker, PairwiseRanker):
            return [replace(self, ranker=replace(self.ranker, tie=tie), one_round=True) for tie in TIES]
        return [self] * len(TIES)

    def using(self, features: Iterable[str]) -> Self:
        return replace(self, features=frozenset(features))


@dataclass(frozen=True)
class Trial:
    """One survey and one set of folds. Each method is fitted once, however often it is asked about."""

    city: City
    survey: Survey
    rounds: list[Round]
    _scored: dict[Method, list[Scored]] = field(default_factory=dict, init=False)

    def run(self, methods: Iterable[Method]) -> None:
        """Fit these methods, as they are and at each tie, on all cores."""
        wanted = dict.fromkeys(variant for method in methods for variant in (method, *method.at_each_tie()))
        new = [method for method in wanted if method not in self._scored]
        fit = partial(_score_hidden, self.city, self.survey, self.rounds)
        self._scored.update(zip(new, in_parallel(fit, new), strict=True))

    def scored(self, method: Method) -> list[Scored]:
        if method not in self._scored:
            self._scored[method] = _score_hidden(self.city, self.survey, self.rounds, method)
        return self._scored[method]

    def tau(self, method: Method) -> Tau:
        return tau_of(self.survey.values, self.scored(method))

    def sweep(self, method: Method) -> list[list[Scored]]:
        return [self.scored(variant) for variant in method.at_each_tie()]


def in_parallel[Job, Result](work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """Starting processes takes seconds, so a few jobs run here."""
    results = local_map(work, jobs, holds_gil=True) if len(jobs) >= JOBS_WORTH_PROCESSES else map(work, jobs)
    return track(results, "Testing rankers", len(jobs))


def groups_of(rows: Positions, scores: Floats) -> list[Scored]:
    """The areas that one fit scored, in groups that are small enough to compare pair by pair."""
    count = math.ceil(len(rows) / MOST_COMPARED)
    return [Scored(rows[start::count], scores[start::count]) for start in range(count)]


def _score_hidden(city: City, survey: Survey, rounds: list[Round], method: Method) -> list[Scored]:
    rankers, city = [method.ranker], city.only(method.features)
    if method.name == "random":
        rankers = [replace(method.ranker, seed=method.ranker.seed + order) for order in range(RANDOM_ORDERS)]
    if method.one_round or len(rankers) > 1:
        rounds = rounds[:1]
    groups = []
    for rows in (fold for folds in rounds for fold in folds):
        hidden = survey.areas[rows]
        known = survey.without(hidden)
        for ranker in rankers:
            groups += groups_of(rows, run_ranker(method.name, ranker, city, known, hidden).score)
    return groups
