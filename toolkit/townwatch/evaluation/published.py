"""`tw evaluate --protocol published`: train on the earliest 90% of posts, and test on the same areas' later ones.

A model can recognise an area and recall its value, so the score always stands beside that of a shuffled survey.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import TypedDict

import numpy as np
import polars as pl

from townwatch.errors import TownwatchError, blame
from townwatch.evaluation.agreement import Scored, tau_of
from townwatch.evaluation.curves import auc_erc
from townwatch.evaluation.folds import FEWEST_AREAS
from townwatch.evaluation.plan import Plan
from townwatch.evaluation.trial import RANDOM_ORDERS, TIES, Method, groups_of, in_parallel
from townwatch.features.corpus import located_posts
from townwatch.features.engine import fit, last_used, transform
from townwatch.features.grouping import Grouping
from townwatch.ranking.base import City, Survey
from townwatch.ranking.inputs import load_city
from townwatch.ranking.pairwise import PairwiseRanker
from townwatch.window import Window

TRAINING_SHARE = 0.9
SHUFFLES = 3


class SameAreas(TypedDict):
    measure: str
    method: str
    areas: int
    kendall_tau: float
    shuffled_tau: float
    auc_erc: float
    shuffled_auc_erc: float
    auc_erc_random: float


def on_the_same_areas(plan: Plan) -> list[SameAreas]:
    methods = [method for method in plan.rankers() if method.pairwise]
    if not methods:
        raise TownwatchError("the published protocol is for pairwise classifiers.", "add --classifier rf")
    windows = _windows(plan)
    survey = _with_posts_in_both(plan, windows)
    early, late = _cities(plan, {name for method in methods for name in method.features}, windows)
    random = np.random.default_rng(plan.seed)
    surveys = [survey, *(replace(survey, values=random.permutation(survey.values)) for _ in range(SHUFFLES))]
    variants = dict.fromkeys(variant for method in methods for variant in (method, *method.at_each_tie()))
    scored = dict(zip(variants, in_parallel(partial(_score_later, early, late, surveys), list(variants))))
    rows = np.arange(len(survey))
    chance = [group for _ in range(RANDOM_ORDERS) for group in groups_of(rows, random.random(len(rows)))]
    results = []
    for method in methods:
        taus = [tau_of(used.values, groups).value for used, groups in zip(surveys, scored[method])]
        sweeps = zip(*(scored[variant] for variant in method.at_each_tie()))
        aucs = [auc_erc(plan.workspace, used.values, sweep) for used, sweep in zip(surveys, sweeps)]
        result = SameAreas(
            measure=survey.measure,
            method=method.name,
            areas=len(survey),
            kendall_tau=taus[0],
            shuffled_tau=float(np.mean(taus[1:])),
            auc_erc=aucs[0],
            shuffled_auc_erc=float(np.mean(aucs[1:])),
            auc_erc_random=auc_erc(plan.workspace, survey.values, [chance] * len(TIES)),
        )
        results.append(result)
    plan.store("_evaluation_published", results)
    return results


def _windows(plan: Plan) -> tuple[Window, Window]:
    cutoff = located_posts(plan.workspace, plan.window).select(pl.col("created_at").quantile(TRAINING_SHARE)).item()
    if cutoff is None:
        raise TownwatchError(
            "the published protocol splits located posts by time, and none has a time.", "leave out --protocol"
        )
    return replace(plan.window, end=int(cutoff)), replace(plan.window, start=int(cutoff))


def _with_posts_in_both(plan: Plan, windows: tuple[Window, Window]) -> Survey:
    survey = plan.survey()
    for window in windows:
        survey = survey.take(np.isin(survey.areas, located_posts(plan.workspace, window)["area"].unique().to_numpy()))
    if len(survey) < FEWEST_AREAS:
        raise TownwatchError(
            f"only {len(survey)} surveyed areas have both early and late posts, and this needs {FEWEST_AREAS}.",
            "run tw ingest posts with more posts, or leave out --protocol",
        )
    return survey


def _cities(plan: Plan, names: Collection[str], windows: tuple[Window, Window]) -> list[City]:
    """The city in each window. Featurizers are fitted on the first alone, so that columns mean the same in both."""
    workspace = plan.workspace
    featurizers = [name for name in workspace.plugins.names("featurizer") if name in names]
    models = [fit(workspace, name, last_used(workspace, name), windows[0]) for name in featurizers]
    cities = []
    for window in windows:
        city, posts = load_city(workspace, set(names) - set(featurizers), window), located_posts(workspace, window)
        features = {
            model.name: transform(workspace, model, Grouping.of(posts, "area", len(city), model.featurizer.weighting))
            for model in models
        }
        cities.append(replace(city, features={**city.features, **features}))
    return cities


def _score_later(early: City, late: City, surveys: list[Survey], method: Method) -> list[list[Scored]]:
    assert isinstance(method.ranker, PairwiseRanker)
    early, late, areas = early.only(method.features), late.only(method.features), surveys[0].areas
    with blame(f"ranker {method.name}"):
        verdicts = [method.ranker.verdicts(early, survey, areas, late) for survey in surveys]
    return [groups_of(np.arange(len(areas)), scores) for scores in verdicts]
