"""The survey's measure from posts alone, for groups of posts other than whole areas."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from townwatch.ranking.base import City, Floats, Survey
from townwatch.ranking.kernels import Linear, Rows, Scale, kernels_of
from townwatch.ranking.process import Process


@dataclass(frozen=True)
class PostsModel:
    level: float
    scales: Mapping[str, Scale]
    slopes: Mapping[str, Floats]

    def predict(self, features: Mapping[str, Rows], authors: NDArray[np.int64]) -> Floats:
        """An estimate in the survey's units for each row. One with few authors is drawn toward the city's level."""
        parts = (scale.apply(features[name], authors) @ self.slopes[name] for name, scale in self.scales.items())
        return sum(parts, np.full(len(authors), self.level))


def fit_on_posts(city: City, survey: Survey) -> PostsModel:
    """Learn from the city's featurizers. Its map, covariates and pair features are ignored."""
    city = city.only(set(city.from_posts) - set(city.pairs))
    process = Process(kernels_of(city), survey)
    slopes = {
        kernel.source: process.seen.unit * weight * process.pull @ kernel.values[process.seen.areas]
        for weight, kernel in zip(process.weights, process.kernels)
        if isinstance(kernel, Linear)
    }
    scales = {name: Scale.of(features.values, city.authors) for name, features in city.features.items()}
    return PostsModel(process.level, scales, slopes)
