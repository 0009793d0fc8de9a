"""Ways to compare scores with a survey. Survey values that differ by at most `margin` count as tied."""

import numpy as np

from townwatch.evaluation.agreement import Scored, tau_of
from townwatch.ranking.base import Floats
from townwatch.ranking.pairwise import order


def kendall_tau(survey: Floats, scores: Floats, margin: float) -> float:
    """Kendall's tau-b. Only equal values are tied, whatever the margin."""
    return tau_of(survey, [Scored(np.arange(len(survey)), scores)]).value


def tau_x(survey: Floats, scores: Floats, margin: float) -> float:
    """Emond and Mason's tau-x, by its formula. A random order scores 0."""
    return _share_of_pairs((order(survey, margin) >= 0) == (order(scores) >= 0))


def tau_x_published(survey: Floats, scores: Floats, margin: float) -> float:
    """Tau-x with every pair tied in the survey counted as right. A random order scores the share of such pairs."""
    truth = order(survey, margin)
    return _share_of_pairs((truth == 0) | ((truth >= 0) == (order(scores) >= 0)))


def _share_of_pairs(agree: np.ndarray) -> float:
    """Agreements less disagreements, over the ordered pairs of different areas."""
    areas = len(agree)
    return 2 * (int(np.count_nonzero(agree)) - areas) / (areas * (areas - 1)) - 1
