"""How much of a ranking is only a map of its covariates."""

import numpy as np

from townwatch.features.base import Features
from townwatch.ranking.base import Floats
from townwatch.ranking.kernels import tamed

PENALTIES = np.logspace(-2, 4, 13)
CLOSE_CORRELATION = 0.8


def expected_scores(score: Floats, covariates: Features) -> Floats | None:
    """The usual score of areas with such covariates: a ridge regression, with the penalty that predicts best."""
    if not covariates.names:
        return None
    figures = tamed(covariates.values)
    design = np.hstack([figures, figures**2 / 2])
    directions, strengths, _ = np.linalg.svd(design - design.mean(axis=0), full_matrices=False)
    kept = strengths**2 / (strengths**2 + PENALTIES[:, None])
    fits = score.mean() + (kept * (score @ directions)) @ directions.T
    # Generalised cross-validation.
    errors = np.square(fits - score).sum(axis=1) / np.maximum(len(score) - 1 - kept.sum(axis=1), 1e-9) ** 2
    return fits[errors.argmin()]


def likeness_note(score: Floats, covariates: Features) -> list[str]:
    """A warning if sorting by one covariate gives nearly the same order."""
    order = _standard_ranks(score)
    correlations = {
        name: order @ _standard_ranks(column) for name, column in zip(covariates.names, covariates.values.T)
    }
    closest = max(correlations, key=lambda name: abs(correlations[name]), default=None)
    if closest is None or abs(correlations[closest]) < CLOSE_CORRELATION:
        return []
    return [
        f"This ranking is largely a map of {closest} (rank correlation {correlations[closest]:.2f})."
        " The view above_expected shows where areas depart from their covariates."
    ]


def _standard_ranks(values: Floats) -> Floats:
    ascending = np.sort(values)
    ranks = np.searchsorted(ascending, values) + np.searchsorted(ascending, values, "right") - len(values)
    return ranks / (np.linalg.norm(ranks) or 1)
