"""Says in plain words whether the posts helped, and whether the ranking is only a covariate."""

from typing import TypedDict

from townwatch.evaluation.agreement import Scored, tau_of
from townwatch.evaluation.trial import Method, Trial
from townwatch.features.base import Features

NEARLY_THE_SAME_ORDER = 0.6
TOO_SMALL_TO_MATTER = 0.05


class Verdict(TypedDict):
    posts_help: bool
    gain: float | None
    gain_low: float | None
    gain_high: float | None
    sentence: str


def did_posts_help(trial: Trial, with_posts: Method, without_posts: Method) -> Verdict:
    """Both were tested on the same folds, so the interval is that of their difference, area by area."""
    if with_posts.features == without_posts.features:
        sentence = "No posts were used, so there is no telling whether they would help."
        return Verdict(posts_help=False, gain=None, gain_low=None, gain_high=None, sentence=sentence)
    tau, plain_tau = trial.tau(with_posts), trial.tau(without_posts)
    gain = tau - plain_tau
    low, high = gain.interval()
    helped = low > 0 and tau.interval()[0] > 0
    if helped:
        answer = "The posts helped"
    elif high < 0:
        answer = "The posts made the ranking worse"
    elif high < TOO_SMALL_TO_MATTER:
        answer = "The posts added little or nothing"
    else:
        answer = "There is no clear sign that the posts helped"
    sentence = (
        f"{answer}: tau is {tau.value:.2f} with them and {plain_tau.value:.2f} without"
        f" (gain {gain.value:+.3f}, 95% interval {low:+.3f} to {high:+.3f})."
    )
    return Verdict(posts_help=helped, gain=gain.value, gain_low=low, gain_high=high, sentence=sentence)


def one_covariate_warning(trial: Trial, method: Method, covariates: Features) -> str | None:
    """When the method orders hidden areas much as one covariate does, and does not clearly beat it."""
    groups = trial.scored(method)
    columns = dict(zip(covariates.names, covariates.values[trial.survey.areas].T.astype(float)))
    likeness = {name: tau_of(column, groups).value for name, column in columns.items()}
    name = max(likeness, key=lambda name: abs(likeness[name]), default=None)
    if name is None or abs(likeness[name]) < NEARLY_THE_SAME_ORDER:
        return None
    column = columns[name] if likeness[name] > 0 else -columns[name]
    alone, tau = tau_of(trial.survey.values, [Scored(rows, column[rows]) for rows, _ in groups]), trial.tau(method)
    if (tau - alone).interval()[0] > 0:
        return None
    return (
        f"The ranking is little more than a map of {name}: the two orders agree at tau {abs(likeness[name]):.2f},"
        f" and {name} alone scores {alone.value:.2f} against the ranking's {tau.value:.2f}."
    )
