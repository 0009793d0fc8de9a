"""Rankers that a method must beat to be worth its trouble."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from townwatch.errors import TownwatchError
from townwatch.evaluation.agreement import percentiles
from townwatch.evaluation.folds import flat_map
from townwatch.pairs.base import Positions
from townwatch.ranking.base import City, Estimate, Ranker, Survey

POPULATION_NAMES = ("population", "pop", "total_population", "total_pop", "totalpop", "population_total", "residents")
Columns = list[NDArray[np.number]]


def _columns(city: City, source: str) -> dict[str, NDArray[np.float32]]:
    features = city.features.get(source)
    return dict(zip(features.names, features.values.T)) if features else {}


def _counted(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    if not counts.any():
        raise TownwatchError("no area has posts to count.", "run tw ingest posts FILE, then tw geolocate")
    return counts


@dataclass(frozen=True, kw_only=True)
class SortBy(Ranker):
    """Sorts areas by the one column, up or down, whose ranks correlate best with the survey's."""

    @abstractmethod
    def columns(self, city: City) -> Columns: ...

    def estimate(self, city: City, survey: Survey, areas: Positions) -> Estimate:
        columns = [column.astype(float) for column in self.columns(city)]
        places = np.array([percentiles(column[survey.areas]) - 50 for column in columns])
        agreement = places @ percentiles(survey.values) / np.maximum(np.linalg.norm(places, axis=1), 1)
        best = abs(agreement).argmax()
        return Estimate(columns[best][areas] if agreement[best] >= 0 else -columns[best][areas])


@dataclass(frozen=True, kw_only=True)
class BestCovariate(SortBy):
    """Sorts by the covariate that agrees best with the survey."""

    default_features = ("covariates",)

    def columns(self, city: City) -> Columns:
        if not (covariates := _columns(city, "covariates")):
            raise TownwatchError("there are no covariates to sort by.", "run tw ingest covariates FILE")
        return list(covariates.values())


@dataclass(frozen=True, kw_only=True)
class Population(SortBy):
    """Sorts by the covariate named population."""

    default_features = ("covariates",)

    def columns(self, city: City) -> Columns:
        for name, column in _columns(city, "covariates").items():
            if name.casefold().replace(" ", "_") in POPULATION_NAMES:
                return [column]
        raise TownwatchError("no covariate is named population.", "run tw ingest covariates FILE with such a column")


@dataclass(frozen=True, kw_only=True)
class VenueCount(SortBy):
    """Sorts by the number of named places in the area."""

    default_features = ("places",)

    def columns(self, city: City) -> Columns:
        if not (places := _columns(city, "places")):
            raise TownwatchError("there are no places to count.", "run tw ingest places FILE")
        return list(places.values())


@dataclass(frozen=True, kw_only=True)
class PostCount(SortBy):
    """Sorts by the number of posts."""

    default_features = ("common_users",)  # Posts are counted only when some feature reads them.

    def columns(self, city: City) -> Columns:
        return [_counted(city.posts)]


@dataclass(frozen=True, kw_only=True)
class UserCount(PostCount):
    """Sorts by the number of authors."""

    def columns(self, city: City) -> Columns:
        return [_counted(city.authors)]


@dataclass(frozen=True, kw_only=True)
class Coordinates(Ranker):
    """One slope across the map, fitted by least squares."""

    default_features = ("distance",)
    in_survey_units = True

    def estimate(self, city: City, survey: Survey, areas: Positions) -> Estimate:
        centres = flat_map(city.areas)
        centres -= centres[survey.areas].mean(axis=0)
        slope = np.linalg.lstsq(centres[survey.areas], survey.values - survey.values.mean(), rcond=1e-8)[0]
        return Estimate(survey.values.mean() + centres[areas] @ slope)


@dataclass(frozen=True, kw_only=True)
class Random(Ranker):
    """A seeded random order."""

    default_features = ("distance",)

    def estimate(self, city: City, survey: Survey, areas: Positions) -> Estimate:
        return Estimate(np.random.default_rng(self.seed).random(len(city))[areas])
