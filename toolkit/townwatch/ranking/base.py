"""What a ranker is given, and what it must return."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from townwatch.areas import Areas
from townwatch.errors import blame
from townwatch.features.base import Features
from townwatch.options import option
from townwatch.pairs.base import Pairs, Positions

Floats = NDArray[np.float64]

NOT_FROM_POSTS = ("distance", "covariates", "incidents", "places")
"""Every other built-in feature comes from posts."""
Z_90 = 1.645
"""Standard errors on each side of a 90% interval."""
OWN_SURVEY = "survey"
"""The part of a score that comes from the area's own survey values."""


@dataclass(frozen=True)
class Survey:
    """One wave of one measure. The arrays have an entry for each surveyed area."""

    areas: Positions
    values: Floats
    reports: Floats
    """How many reports each value rests on, or NaN."""
    earlier: tuple[Survey, ...] = ()
    """The waves before this one, oldest first."""
    measure: str = ""
    wave: str = ""
    spread: float = np.nan
    """The standard deviation between reports on one area, if it is known."""

    def __len__(self) -> int:
        return len(self.areas)

    def without(self, areas: Positions) -> Survey:
        """As if these areas had never been surveyed, in this wave or an earlier one."""
        kept = ~np.isin(self.areas, areas)
        earlier = tuple(wave.without(areas) for wave in self.earlier)
        return replace(
            self, areas=self.areas[kept], values=self.values[kept], reports=self.reports[kept], earlier=earlier
        )

    def take(self, rows: NDArray[Any]) -> Survey:
        """These entries (indices or a mask), in their present order. The others leave the earlier waves too."""
        return self.without(np.setdiff1d(self.areas, self.areas[rows]))


@dataclass(frozen=True)
class City:
    """All that is known about the areas, except the survey. Arrays have a row for every area, and no NaN."""

    areas: Areas
    """A ranker may use their coordinates only if "distance" is among `pairs`."""
    posts: NDArray[np.int64]
    authors: NDArray[np.int64]
    features: Mapping[str, Features] = field(default_factory=dict)
    """By featurizer, and "covariates", "incidents" and "places"."""
    pairs: Mapping[str, Pairs] = field(default_factory=dict)
    not_from_posts: tuple[str, ...] = NOT_FROM_POSTS
    _cache: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __len__(self) -> int:
        return len(self.areas)

    @property
    def names(self) -> list[str]:
        """The names of its features and pair features."""
        return sorted([*self.features, *self.pairs])

    @property
    def from_posts(self) -> list[str]:
        return [name for name in self.names if name not in self.not_from_posts]

    def only(self, names: Iterable[str]) -> City:
        """The city with just those of these features that it has."""
        wanted = set(names)
        features = {name: values for name, values in self.features.items() if name in wanted}
        city = replace(self, features=features, pairs={n: pairs for n, pairs in self.pairs.items() if n in wanted})
        object.__setattr__(city, "_cache", self._cache)
        return city

    def without(self, names: Iterable[str]) -> City:
        return self.only(set(self.names) - set(names))

    def without_posts(self) -> City:
        return self.only(self.not_from_posts)

    def cached[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep work from fold to fold. `only` shares the cache, so the key must name the features that it reads."""
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]


@dataclass(frozen=True)
class Estimate:
    """An entry for each area that was asked for. Only `score` is required, and higher means a higher survey value."""

    score: Floats
    low: Floats | None = None
    """With `high`, a 90% interval for what a survey there would find."""
    high: Floats | None = None
    error: Floats | None = None
    """The standard error of the score, as an estimate of the area's true value. It gives the range of ranks."""
    parts: Mapping[str, Floats] = field(default_factory=dict)
    """What each feature, and `OWN_SURVEY`, adds to a level that is the same for all areas."""


@dataclass(frozen=True, kw_only=True)
class Ranker(ABC):
    """Subclass this as a frozen dataclass: its fields are its options. Its methods are pure."""

    seed: int = option(0, "Seed for all that is random.", at_least=0, at_most=2**31 - 1)

    default_features: ClassVar[tuple[str, ...]] = ("distance", "covariates", "common_users", "terms", "sentiment")
    in_survey_units: ClassVar[bool] = False
    """Whether a score estimates the survey's value, and not only the order of areas."""

    @abstractmethod
    def estimate(self, city: City, survey: Survey, areas: Positions) -> Estimate:
        """Learn from the surveyed areas, then score `areas`, using the features that `city` holds."""

    def estimate_in_full(self, city: City, survey: Survey) -> Estimate:
        """Every area's score, with details that are too slow to work out in every fold of `tw evaluate`."""
        return self.estimate(city, survey, np.arange(len(city)))


def run_ranker(name: str, ranker: Ranker, city: City, survey: Survey, areas: Positions | None = None) -> Estimate:
    """Score some areas, or all of them in full. Names the ranker if it fails or returns nonsense."""
    size = len(city if areas is None else areas)

    def checked(what: str, values: Any) -> Any:
        array = np.asarray(values, float)
        if array.shape != (size,) or not np.isfinite(array).all():
            raise ValueError(f"its {what} must be a finite number for each of the {size:,} areas")
        return array

    with blame(f"ranker {name}"):
        found = ranker.estimate_in_full(city, survey) if areas is None else ranker.estimate(city, survey, areas)
        if not isinstance(found, Estimate):
            raise TypeError(f"it must return an Estimate, not {type(found).__name__}")
        details = {
            what: checked(what, getattr(found, what))
            for what in ("low", "high", "error")
            if getattr(found, what) is not None
        }
        parts = {source: checked(f"part from {source}", part) for source, part in found.parts.items()}
        return Estimate(checked("score", found.score), parts=parts, **details)


def ranks_of(scores: Floats) -> NDArray[np.int64]:
    """1 for the highest, along the last axis. Ties go to the area that comes first."""
    return np.argsort(np.argsort(-scores, kind="stable"), kind="stable") + 1
