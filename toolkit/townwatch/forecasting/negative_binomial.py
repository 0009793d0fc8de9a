"""Counts that vary more than Poisson counts do: regression on them, and their distribution."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from townwatch.forecasting.calendar import Floats

LEAST_DISPERSION, MOST_STEPS, TAIL = 1e-5, 50, 0.05
EVEN_SHARES = (np.arange(16) + 0.5) / 16
OUTLIER = 4.0
"""In standard deviations. A storm or a riot counts as no stranger than this."""


@dataclass(frozen=True)
class Counts:
    """Distributions of counts: a part that is already known, plus a negative binomial."""

    mean: Floats
    """Of the unknown part, whose variance is mean + dispersion × mean²."""
    dispersion: Any
    known: Any = 0.0

    @property
    def expected(self) -> Floats:
        return self.known + self.mean

    @property
    def variance(self) -> Floats:
        return self.mean + self.dispersion * self.mean**2

    def take(self, rows: Any) -> Counts:
        return Counts(*(part[rows] for part in np.broadcast_arrays(self.mean, self.dispersion, self.known)))

    def __add__(self, other: Counts) -> Counts:
        mean = self.mean + other.mean
        excess = self.variance + other.variance - mean
        return Counts(
            mean, np.maximum(excess / np.maximum(mean, 1e-9) ** 2, LEAST_DISPERSION), self.known + other.known
        )

    def chance_of_exceeding(self, other: Counts) -> Floats:
        if not other.mean.any():
            return self.chance_above(other.known)
        return self.chance_above(other.quantile(EVEN_SHARES[:, None])).mean(axis=0)

    def chance_above(self, count: Any) -> Floats:
        needed = np.floor(count - self.known + 1e-9) + 1
        tail = special.betainc(np.maximum(needed, 1), 1 / self.dispersion, 1 - 1 / (1 + self.dispersion * self.mean))
        return np.where(needed > 0, tail, 1.0)

    def quantile(self, share: Any) -> Floats:
        """The least count that this share of outcomes do not exceed."""
        # Start from the gamma distribution of the same mean and variance, which is within a step or two.
        scale = 1 + self.dispersion * self.mean
        count = self.known + np.round(special.gammaincinv(np.maximum(self.mean, 1e-9) / scale, share) * scale)
        for _ in range(MOST_STEPS):
            step = 1.0 * (self.chance_above(count) > 1 - share) - (self.chance_above(count - 1) <= 1 - share)
            if not step.any():
                break
            count = count + step
        return count

    def interval(self) -> tuple[Floats, Floats]:
        """The central 90%."""
        return self.quantile(TAIL), self.quantile(1 - TAIL)

    def holds(self, count: Floats) -> NDArray[np.bool_]:
        """Whether the count lies in `interval`."""
        return (self.chance_above(count) <= 1 - TAIL) & (self.chance_above(count - 1) > TAIL)


def dispersion_of(counts: Floats, means: Floats, inflation: float = 1) -> float:
    """The dispersion at which the squared residuals, with outliers tamed, are on average as large as expected."""
    if not len(counts):
        return 0.1
    squares, dispersion = inflation * (counts - means) ** 2, 0.01
    for _ in range(8):
        variance = means + dispersion * means**2
        weights = (means / np.maximum(variance, 1e-9)) ** 2
        excess = np.minimum(squares, OUTLIER**2 * np.maximum(variance, 1)) - means
        dispersion = max(float(weights @ excess / (weights @ means**2 + 1e-9)), LEAST_DISPERSION)
    return dispersion


def regress(inputs: Floats, counts: Floats, offset: Floats, spread: Floats, weights: Any = 1.0) -> Floats:
    """Coefficients for log mean = offset + inputs @ coefficients, each with a normal prior of this spread about 0."""
    coefficients, dispersion = np.zeros(inputs.shape[1]), 0.02
    for _ in range(6):
        means = np.exp(offset + inputs @ coefficients)
        scale = 1 + dispersion * means
        limit = OUTLIER * np.sqrt(np.maximum(means * scale, 1))
        slope = inputs.T @ (weights * np.clip(counts - means, -limit, limit) / scale) - coefficients / spread**2
        curvature = (inputs.T * (weights * means / scale)) @ inputs + np.diag(spread**-2)
        step = np.linalg.solve(curvature, slope)
        coefficients += step / max(np.abs(inputs @ step).max(initial=0), 1)
        dispersion = dispersion_of(counts, means)
    return coefficients
