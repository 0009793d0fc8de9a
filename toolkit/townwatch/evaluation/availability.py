"""`tw evaluate --availability`: how rankers do on the areas with the most posts."""

import logging
from typing import TypedDict

import numpy as np

from townwatch.errors import TownwatchError
from townwatch.evaluation.curves import auc_erc
from townwatch.evaluation.folds import FEWEST_AREAS
from townwatch.evaluation.plan import Plan

log = logging.getLogger(__name__)

TOP_PERCENTS = (20, 40, 60, 80, 100)


class TopAreas(TypedDict):
    measure: str
    method: str
    top_percent: int
    areas: int
    fewest_posts: int
    kendall_tau: float
    low: float
    high: float
    auc_erc: float


def by_availability(plan: Plan) -> list[TopAreas]:
    whole, rankers = plan.survey(), plan.rankers()
    city = plan.city(rankers)
    if not city.posts[whole.areas].any():
        raise TownwatchError(
            "--availability sorts the surveyed areas by their posts, and no post in them was read.",
            "run tw ingest posts FILE and tw geolocate, and keep a feature that reads posts",
        )
    busiest_first, results = np.argsort(-city.posts[whole.areas], kind="stable"), []
    for percent in TOP_PERCENTS:
        survey = whole.take(busiest_first[: round(len(whole) * percent / 100)])
        if len(survey) < FEWEST_AREAS:
            log.info("The top %d%% is left out: it has %d areas, and needs %d.", percent, len(survey), FEWEST_AREAS)
            continue
        trial = plan.trial(city, survey)
        trial.run(rankers)
        for method in rankers:
            tau = trial.tau(method)
            low, high = tau.interval()
            result = TopAreas(
                measure=survey.measure,
                method=method.name,
                top_percent=percent,
                areas=len(survey),
                fewest_posts=int(city.posts[survey.areas].min()),
                kendall_tau=tau.value,
                low=low,
                high=high,
                auc_erc=auc_erc(plan.workspace, survey.values, trial.sweep(method)),
            )
            results.append(result)
    plan.store("_evaluation_availability", results)
    return results
