"""A Gaussian process over areas: a weighted sum of kernels, whose weights are learned from the survey."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from townwatch.pairs.base import Positions, in_blocks
from townwatch.ranking.base import OWN_SURVEY, Floats, Survey
from townwatch.ranking.kernels import Kernel, Prior

EXPLAINED = 0.35
"""The least share of the variance that all sources together are expected to explain."""
OWN, NOISE, CHANGE = Prior(0.1, 1.0), Prior(0.1, 1.0), Prior(0.03, 1.5)
LEVEL = 10.0
"""The variance of a wave's mean: in effect, unknown."""
MOST_VALUES_FOR_WEIGHTS = 600


@dataclass(frozen=True)
class Own(Kernel):
    """What is true of one area alone, and no source shows."""

    def block(self, rows: Positions, columns: Positions) -> Floats:
        return (rows[:, None] == columns).astype(float)


@dataclass(frozen=True)
class Observations:
    """The values of all waves, standardised."""

    areas: Positions
    values: Floats
    age: NDArray[np.int64]
    """0 for the latest wave, 1 for the one before it."""
    noise: Floats
    """Each value's sampling variance, as a multiple of a typical one's."""
    noise_prior: Prior
    mean: float
    unit: float

    @classmethod
    def of(cls, survey: Survey) -> Self:
        waves = [wave for wave in (survey, *reversed(survey.earlier)) if wave is survey or len(wave)]
        areas, values, reports = (
            np.concatenate([getattr(wave, field) for wave in waves]) for field in ("areas", "values", "reports")
        )
        age = np.repeat(np.arange(len(waves)), [len(wave) for wave in waves])
        means = np.bincount(age, values, 1) / np.maximum(np.bincount(age, minlength=1), 1)
        unit = float(np.sqrt(np.square(values - means[age]).sum() / max(len(values) - len(waves), 1))) or 1.0
        known = reports > 0
        typical = np.median(reports[known]) if known.any() else 1
        noise = typical / np.where(known, reports, typical)
        # Reports within an area say how noisy its mean is. Without them, noise is only guessed.
        prior = Prior((survey.spread / unit) ** 2 / typical, 0.3) if survey.spread > 0 else NOISE
        return cls(areas, (values - means[age]) / unit, age, noise, prior, means[0], unit)

    def errors(self, rows: Positions) -> list[tuple[Prior, Floats]]:
        """Why values differ from today's truth: sampling, and in earlier waves, what has changed since."""
        errors = [(self.noise_prior, np.diag(self.noise[rows]))]
        if self.age.any():
            age, areas = self.age[rows], self.areas[rows]
            errors.append((CHANGE, np.minimum(age[:, None], age) * (areas[:, None] == areas)))
        return errors

    def levels(self, rows: Positions) -> Floats:
        return LEVEL * (self.age[rows, None] == self.age[rows])


class Process:
    """What is believed about every area, given the survey. With an empty survey, that is the prior."""

    def __init__(self, kernels: list[Kernel], survey: Survey, seed: int = 0) -> None:
        self.kernels = [*kernels, Own(OWN_SURVEY, OWN)]
        self.seen = seen = Observations.of(survey)
        learned = _learn_weights(self.kernels, seen, seed)
        self.weights, error_weights = np.split(learned, [len(self.kernels)])
        self.noise: float = error_weights[0]
        """The sampling variance of a typical survey of one area."""
        everything = np.arange(len(seen.areas))
        covariance = seen.levels(everything)
        for weight, (_, error) in zip(error_weights, seen.errors(everything)):
            covariance += weight * error
        for rows in in_blocks(everything, len(everything)):
            covariance[rows] += self._prior(seen.areas[rows], seen.areas)
        self._precision = np.linalg.inv(covariance)
        self.pull = self._precision @ seen.values
        """How hard each observation pulls on the areas that are like it."""
        self._latest = LEVEL * (seen.age == 0)
        self._level_variance = self._latest.max(initial=0)
        self.level: float = seen.mean + seen.unit * self._latest @ self.pull
        """In the survey's units, what all areas share."""

    def predict(self, areas: Positions) -> tuple[Floats, dict[str, Floats]]:
        """The variance of each area's true value, and what each source adds to its mean."""
        parts: dict[str, Floats] = defaultdict(lambda: np.zeros(len(areas)))
        variance = self._level_variance + sum(
            w * kernel.diagonal(areas) for w, kernel in zip(self.weights, self.kernels)
        )
        for rows in in_blocks(np.arange(len(areas)), len(self.pull)):
            from_others, likeness = self._pull_of_others(areas[rows]), np.zeros((len(rows), len(self.pull)))
            for weight, kernel in zip(self.weights, self.kernels):
                block = weight * kernel.block(areas[rows], self.seen.areas)
                parts[kernel.source][rows] += (block * from_others).sum(axis=1)
                likeness += block
            parts[OWN_SURVEY][rows] += (likeness * (self.pull - from_others)).sum(axis=1)
            likeness += self._latest
            variance[rows] -= (likeness @ self._precision * likeness).sum(axis=1)
        return np.maximum(variance, 0), dict(parts)

    def covariance_with(self, columns: Positions) -> Callable[[Positions], Floats]:
        """A function from areas to the covariance of their true values with those of `columns`, given the survey."""
        explained = self._precision @ (self._prior(self.seen.areas, columns) + self._latest[:, None])

        def covariance(rows: Positions) -> Floats:
            likeness = self._prior(rows, self.seen.areas) + self._latest
            return self._level_variance + self._prior(rows, columns) - likeness @ explained

        return covariance

    def _prior(self, rows: Positions, columns: Positions) -> Floats:
        blocks = (weight * kernel.block(rows, columns) for weight, kernel in zip(self.weights, self.kernels))
        return sum(blocks, np.zeros((len(rows), len(columns))))

    def _pull_of_others(self, areas: Positions) -> Floats:
        """For each area, `pull` as it would be if that area had never been surveyed."""
        pulls = np.tile(self.pull, (len(areas), 1))
        for row in np.flatnonzero(np.isin(areas, self.seen.areas)):
            own = np.flatnonzero(self.seen.areas == areas[row])
            pulls[row] -= np.linalg.solve(self._precision[np.ix_(own, own)], self.pull[own]) @ self._precision[own]
        return pulls


def _learn_weights(kernels: list[Kernel], seen: Observations, seed: int) -> Floats:
    """The likeliest weight of each kernel and then of each error, under their priors."""
    # Whole areas are drawn, so that their waves stay together.
    draw = np.random.default_rng(seed).random(seen.areas.max(initial=0) + 1)[seen.areas]
    rows = np.sort(np.argsort(draw, kind="stable")[:MOST_VALUES_FOR_WEIGHTS])
    terms = [(kernel.prior, kernel.block(seen.areas[rows], seen.areas[rows])) for kernel in kernels] + seen.errors(rows)
    medians, doubts = np.array([(prior.median, prior.doubt) for prior, _ in terms]).T
    sources = medians[: len(kernels) - 1]
    sources *= max(1, EXPLAINED / (sources.sum() or 1))
    matrices, levels, values = np.array([matrix for _, matrix in terms]), seen.levels(rows), seen.values[rows]

    weights = medians.copy()
    for _ in range(30):  # Newton steps on the logarithms, each with its own approximate curvature.
        precision = np.linalg.inv(levels + np.tensordot(weights, matrices, 1))
        pull = precision @ values
        fit, cost = weights * (matrices @ pull @ pull), weights * np.tensordot(matrices, precision)
        slope = (fit - cost) / 2 - np.log(weights / medians) / doubts**2
        step = np.clip(slope / ((fit + cost) / 4 + doubts**-2), -1, 1)
        # The floor keeps the covariance invertible when a source explains the survey exactly.
        weights = np.maximum(weights * np.exp(step), np.minimum(medians, 1e-4))
        if np.abs(step).max() < 0.02:
            break
    return weights
