"""The main evaluation: rankers and baselines, side by side on hidden areas."""

from collections.abc import Sequence
from typing import Any, TypedDict

from townwatch.errors import TownwatchError
from townwatch.evaluation.bands import Band, error_by_band, prediction_records
from townwatch.evaluation.curves import PUBLISHED, STRICT, USUAL_METRICS, area_under, curve
from townwatch.evaluation.plan import Plan
from townwatch.evaluation.trial import TIES, Method, Trial
from townwatch.evaluation.verdict import Verdict, did_posts_help, one_covariate_warning
from townwatch.ranking.inputs import load_covariates

BASELINES = ("best_covariate", "coordinates", "population", "venue_count", "post_count", "user_count", "random")
Curves = dict[str, dict[str, list[float]]]
"""By method and metric, a value for each tie."""


class Score(TypedDict):
    method: str
    kind: str
    kendall_tau: float
    low: float
    high: float
    auc_erc: float
    auc_erc_random: float
    auc_erc_strict: float


class Comparison(Verdict):
    measure: str
    holdout: str
    areas: int
    warning: str | None
    methods: list[Score]
    extra_metrics: dict[str, dict[str, float]]
    """By metric and method, the area under the curve over ties."""
    bands: list[Band]
    skipped: dict[str, str]
    """The baselines that could not run, and why."""


def compare(plan: Plan, extra_metrics: Sequence[str]) -> Comparison:
    survey, rankers = plan.survey(), plan.rankers()
    baselines = [plan.baseline(name) for name in BASELINES if name not in plan.classifiers]
    trial = plan.trial(plan.city([*rankers, *baselines]), survey)
    trial.run(rankers)
    skipped = {method.name: reason for method in baselines if (reason := _why_not(trial, method))}
    methods = [method for method in (*rankers, *baselines) if method.name not in skipped]
    curves = {
        method.name: {
            metric: curve(plan.workspace, metric, survey.values, trial.sweep(method))
            for metric in (*USUAL_METRICS, *extra_metrics)
        }
        for method in methods
    }
    scores = sorted((_score(trial, method, curves) for method in methods), key=lambda score: -score["kendall_tau"])
    covariates = load_covariates(plan.workspace, trial.city.areas)
    variables = dict(zip(covariates.names, covariates.values[survey.areas].T.astype(float)))
    if trial.city.posts.any():
        variables["post count"] = trial.city.posts[survey.areas].astype(float)
    bands = [band for method in rankers for band in error_by_band(trial, method, variables)]
    found = Comparison(
        **did_posts_help(trial, *rankers[:2]),
        measure=survey.measure,
        holdout=plan.holdout,
        areas=len(survey),
        warning=one_covariate_warning(trial, rankers[0], covariates),
        methods=scores,
        extra_metrics={metric: {name: area_under(curves[name][metric]) for name in curves} for metric in extra_metrics},
        bands=bands,
        skipped=skipped,
    )
    plan.store("_evaluation", scores)
    plan.store("_evaluation_verdict", [{k: v for k, v in found.items() if not isinstance(v, list | dict)}])
    plan.store("_evaluation_curves", _curve_records(curves))
    plan.store("_evaluation_bands", bands)
    predicting = [method for method in methods if method.name != "random"]
    plan.store("_evaluation_predictions", [row for method in predicting for row in prediction_records(trial, method)])
    return found


def _why_not(trial: Trial, baseline: Method) -> str | None:
    try:
        trial.scored(baseline)
    except TownwatchError as error:
        return error.cause
    return None


def _score(trial: Trial, method: Method, curves: Curves) -> Score:
    tau = trial.tau(method)
    low, high = tau.interval()
    return Score(
        method=method.name,
        kind="baseline" if method.name in BASELINES else "ranker",
        kendall_tau=tau.value,
        low=low,
        high=high,
        auc_erc=area_under(curves[method.name][PUBLISHED]),
        auc_erc_random=area_under(curves["random"][PUBLISHED]),
        auc_erc_strict=area_under(curves[method.name][STRICT]),
    )


def _curve_records(curves: Curves) -> list[dict[str, Any]]:
    return [
        {"method": method, "metric": metric, "tie": tie, "value": value, "random_level": random_level}
        for method, by_metric in curves.items()
        for metric, values in by_metric.items()
        for tie, value, random_level in zip(TIES, values, curves["random"][metric])
    ]
