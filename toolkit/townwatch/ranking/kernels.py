"""How alike two areas are, by each source of evidence, and how much that source is expected to matter."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from townwatch.geometry import kilometres, squared_gaps
from townwatch.pairs.base import Positions, in_blocks
from townwatch.ranking.base import City, Floats

Rows = NDArray[np.float32]
"""A row for each area."""

AUTHORS_FOR_HALF_TRUST = 30
WALK_KM, NEIGHBOURS = 1.5, 12
REACHES = (0.15, 0.7)
"""How far likeness carries on the map, as shares of the usual distance between two areas."""
LANDMARKS, THEMES = 1000, 5
MOST_CENSUS_KERNELS = 30


@dataclass(frozen=True)
class Prior:
    """A log-normal belief about a kernel's share of the survey's variance."""

    median: float
    doubt: float = 2.0
    """The standard deviation of its logarithm."""


MAP, CENSUS, CURVE = Prior(0.1, 1.0), Prior(0.1), Prior(0.03, 1.0)
# Posts start small and have to earn more: with a few dozen surveyed areas they would otherwise fit noise.
POSTS, MINOR = Prior(0.01), Prior(0.001)


@dataclass(frozen=True)
class Kernel(ABC):
    """A covariance between areas, of about 1 for an area with itself."""

    source: str
    prior: Prior

    @abstractmethod
    def block(self, rows: Positions, columns: Positions) -> Floats: ...

    def diagonal(self, areas: Positions) -> Floats:
        return np.ones(len(areas))


@dataclass(frozen=True)
class Linear(Kernel):
    """The measure rises or falls with each column."""

    values: Rows

    def block(self, rows: Positions, columns: Positions) -> Floats:
        if 2 * len(columns) > len(self.values):  # Quicker than copying most of the rows first.
            return (self.values[rows] @ self.values.T)[:, columns].astype(float)
        return (self.values[rows] @ self.values[columns].T).astype(float)

    def diagonal(self, areas: Positions) -> Floats:
        return np.square(self.values[areas]).sum(axis=1, dtype=float)


@dataclass(frozen=True)
class Fading(Kernel):
    """Likeness fades with the gap between two points: sharply for `power` 1, smoothly for 2."""

    points: Floats
    power: int

    def block(self, rows: Positions, columns: Positions) -> Floats:
        return np.exp(-(squared_gaps(self.points[rows], self.points[columns]) ** (self.power / 2)))


@dataclass(frozen=True)
class Scale:
    """Standardises features from posts, and shrinks each row toward the city by how few authors it rests on."""

    mean: Rows
    spread: Rows

    @classmethod
    def of(cls, values: Rows, authors: NDArray[np.int64]) -> Self:
        trust = _trust(authors)
        shares = trust / (trust.sum() or 1)
        mean = shares @ values
        spread = np.sqrt(shares @ np.square(values - mean))
        spread[spread <= 1e-5 * np.abs(mean)] = np.inf  # A constant column, but for rounding.
        return cls(mean, spread * _typical_length(cls(mean, spread).apply(values, authors), trust))

    def apply(self, values: Rows, authors: NDArray[np.int64]) -> Rows:
        return (values - self.mean) / self.spread * _trust(authors)[:, None]


def kernels_of(city: City) -> list[Kernel]:
    """The kernels of all the city's features. They do not depend on the survey, so folds share them."""
    on_map = "distance" in city.pairs
    by_name = (city.cached(("kernels", name, on_map), partial(_of_feature, city, name)) for name in city.names)
    return [kernel for kernels in by_name for kernel in kernels]


def _of_feature(city: City, name: str) -> list[Kernel]:
    if name in city.pairs:
        return _of_location(city, name) if name == "distance" else _of_links(city, name)
    return _of_posts(city, name) if name in city.from_posts else _of_census(city, name)


def _of_location(city: City, name: str) -> list[Kernel]:
    points = kilometres(city.areas)
    some = points[:: 1 + len(points) // LANDMARKS]
    usual = np.sqrt(np.median(squared_gaps(some, some))) or 1
    return [Fading(name, MAP, points / (reach * usual), 1) for reach in REACHES]


def _of_census(city: City, name: str) -> list[Kernel]:
    """A slope for each figure, and one gentle curve through them all."""
    values = tamed(city.features[name].values)
    if not values.size:
        return []
    if "distance" in city.pairs:
        values = _standardised(values + _over_neighbours(city, values))
    groups = np.array_split(values.astype(np.float32), min(values.shape[1], MOST_CENSUS_KERNELS), axis=1)
    prior = Prior(CENSUS.median / len(groups))
    slopes = [Linear(name, prior, group / group.shape[1] ** 0.5) for group in groups]
    return [*slopes, Fading(name, CURVE, values / (2 * values.shape[1] ** 0.5), 2)]


def _of_posts(city: City, name: str) -> list[Kernel]:
    """What is written in an area and, with a map, what is written within a walk of it."""
    values = city.features[name].values
    own = Scale.of(values, city.authors).apply(values, city.authors)
    is_wide = values.shape[1] > 4 * THEMES
    prior = POSTS if is_wide else MINOR  # A few columns fit by chance more easily than many.
    if "distance" not in city.pairs:
        return [Linear(name, prior, own)]
    around, trust = _over_neighbours(city, own), _trust(city.authors)
    kernels: list[Kernel] = [Linear(name, prior, own), Linear(name, prior, _of_unit_length(around, trust))]
    if is_wide:
        kernels += [Linear(name, MINOR, _of_unit_length(theme[:, None], trust)) for theme in _leading_themes(around)]
    return kernels


def _leading_themes(values: Rows) -> Rows:
    """The first principal components, by subspace iteration. One strong theme is easier to learn than all words."""
    sketch = values @ np.random.default_rng(0).standard_normal((values.shape[1], 3 * THEMES), np.float32)
    for _ in range(4):
        sketch = values @ (values.T @ np.linalg.qr(sketch).Q)
    directions, strengths, _ = np.linalg.svd(sketch, full_matrices=False)
    return directions.T[strengths > 1e-4 * strengths[0]][:THEMES]


def _of_links(city: City, name: str) -> list[Kernel]:
    """Two areas are alike if they are linked to the same busy areas, even with no link between the two."""
    busiest = np.argsort(-city.authors, kind="stable")[:LANDMARKS]
    blocks = in_blocks(np.arange(len(city)), len(busiest))
    links = np.vstack([city.pairs[name].block(rows, busiest).astype(np.float32) for rows in blocks])
    links[busiest, np.arange(len(busiest))] = 0
    links /= np.maximum(np.linalg.norm(links, axis=1, keepdims=True), 1e-12)
    # Links settle down with fewer authors than words do.
    authors = city.authors if name in city.from_posts else np.zeros(len(city), np.int64)
    trust = _trust(3 * authors) if authors.any() else np.ones(len(city), np.float32)
    links = (links - trust @ links / trust.sum()) * trust[:, None]
    volume = _standardised(np.log1p(authors)[:, None]).astype(np.float32)
    return [Linear(name, POSTS, _of_unit_length(links, trust)), Linear(name, MINOR, volume)]


def _over_neighbours(city: City, values: NDArray[np.floating]) -> Rows:
    """Each area's mean over itself and the areas within a walk. Large areas have none, and stay as they are."""
    nearest, weights = city.cached("neighbours", partial(_neighbours, city))
    return np.array([shares @ values[near] for near, shares in zip(nearest, weights)], np.float32)


def _neighbours(city: City) -> tuple[Positions, Rows]:
    points, count = kilometres(city.areas), min(NEIGHBOURS + 1, len(city))
    gaps = (squared_gaps(points[rows], points) for rows in in_blocks(np.arange(len(city)), len(city)))
    nearest = np.vstack([np.argpartition(block, count - 1)[:, :count].copy() for block in gaps])
    weights = np.exp(-np.square(points[nearest] - points[:, None]).sum(axis=2) / WALK_KM**2)
    return nearest, (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _trust(authors: NDArray[np.int64]) -> Rows:
    return (authors / (authors + AUTHORS_FOR_HALF_TRUST)).astype(np.float32)


def _of_unit_length(values: Rows, trust: Rows) -> Rows:
    return values / _typical_length(values, trust)


def _typical_length(values: Rows, trust: Rows) -> float:
    return float(np.sqrt(trust @ np.square(values).sum(axis=1) / (trust.sum() or 1))) or 1.0


def tamed(figures: Rows) -> Floats:
    """Standardised square roots, since counts and rates have long tails."""
    return _standardised(np.sqrt(figures - figures.min(axis=0, initial=0), dtype=float))


def _standardised(values: Floats) -> Floats:
    spread = values.std(axis=0)
    return np.clip((values - values.mean(axis=0)) / np.where(spread > 1e-6, spread, np.inf), -4, 4)
