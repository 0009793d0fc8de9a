"""The `gp` ranker, and its twin that reads no posts."""

from dataclasses import dataclass

import numpy as np

from townwatch.pairs.base import Positions
from townwatch.ranking.base import OWN_SURVEY, Z_90, City, Estimate, Ranker, Survey
from townwatch.ranking.kernels import kernels_of
from townwatch.ranking.process import Process


@dataclass(frozen=True, kw_only=True)
class GaussianProcess(Ranker):
    """A Gaussian process on the map, covariates and posts, with intervals in the survey's units."""

    in_survey_units = True

    def estimate(self, city: City, survey: Survey, areas: Positions) -> Estimate:
        process = Process(kernels_of(city), survey, self.seed)
        variance, parts = process.predict(areas)
        if np.isnan(survey.spread):  # Then how much of a surveyed area's surprise is real is itself a guess.
            variance += (0.4 * parts[OWN_SURVEY]) ** 2
        unit = process.seen.unit
        score = process.level + unit * np.sum(list(parts.values()), axis=0)
        # The weights are estimates too. This widens intervals about as Student's t would.
        spread = unit * (1 + 1.5 / len(process.pull))
        margin = Z_90 * spread * np.sqrt(variance + process.noise)
        parts = {source: unit * part for source, part in parts.items()}
        return Estimate(score, score - margin, score + margin, spread * np.sqrt(variance), parts)


@dataclass(frozen=True, kw_only=True)
class WithoutPosts(GaussianProcess):
    """The same model on the map and covariates alone: what posts have to beat."""

    default_features = ("distance", "covariates")

    def estimate(self, city: City, survey: Survey, areas: Positions) -> Estimate:
        return super().estimate(city.without_posts(), survey, areas)
