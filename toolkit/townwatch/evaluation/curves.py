"""Metrics over the sweep of ties, and the area under their curves."""

import math
from collections.abc import Sequence

import numpy as np

from townwatch.errors import blame
from townwatch.evaluation.agreement import Scored
from townwatch.evaluation.trial import TIES
from townwatch.ranking.base import Floats
from townwatch.workspace import Workspace

PUBLISHED, STRICT = "tau_x_published", "tau_x"
USUAL_METRICS = ("kendall_tau", STRICT, PUBLISHED)
Sweep = Sequence[Sequence[Scored]]
"""The groups of scored areas at each of `TIES`."""


def curve(workspace: Workspace, name: str, survey: Floats, sweep: Sweep) -> list[float]:
    """A metric at each tie, as its mean over the groups."""
    workspace.steps.uses_plugin("metric", name)
    metric = workspace.plugins.get("metric", name)

    def measured(group: Scored, margin: float) -> float:
        if not math.isfinite(value := metric(survey[group.rows], group.scores.copy(), margin)):
            raise ValueError(f"it returned {value}")
        return value

    with blame(f"metric {name}"):
        margins = np.multiply(TIES, survey.std())
        return [float(np.mean([measured(group, margin) for group in groups])) for margin, groups in zip(margins, sweep)]


def area_under(values: Sequence[float]) -> float:
    return float(np.trapezoid(values, TIES))


def auc_erc(workspace: Workspace, survey: Floats, sweep: Sweep) -> float:
    """The published summary of a ranking."""
    return area_under(curve(workspace, PUBLISHED, survey, sweep))
