"""From the user's settings to an experiment: its types, features, plugins and test days."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from townwatch.errors import TownwatchError, listed, unknown
from townwatch.forecasting.backtest import CALENDAR, SERIES, Experiment, Trial, folds
from townwatch.forecasting.calendar import is_monthly
from townwatch.forecasting.count_model import Fold
from townwatch.forecasting.daily_posts import DailyPosts
from townwatch.forecasting.feed import Feed, load_feed
from townwatch.forecasting.step import Settings
from townwatch.forecasting.timeline import Timeline, load_timeline
from townwatch.options import flag, option_fields
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)

TRAINING_SHARE = 0.8
DEFAULT_FEATURIZERS = ("terms", "sentiment")
FEWEST_DAYS_WITH_POSTS = 10


def design(workspace: Workspace, settings: Settings, options: Mapping[str, Any]) -> tuple[Experiment, list[Fold]]:
    feed = load_feed(workspace, settings.dataset)
    first = feed.position(settings.since, "--since") if settings.since else 0
    feed = feed.between(first, feed.position(settings.until, "--until", end=True) if settings.until else len(feed.days))
    types, monthly = feed.types(settings.types), is_monthly(feed.days)
    lags = settings.lags or range(1, 4 if monthly else 8)
    timeline = load_timeline(workspace, feed, settings.delay, max(lags))

    chosen = [settings.features or _default_features(workspace, timeline), *settings.compare]
    sets = dict.fromkeys(_checked(workspace, timeline, names) for names in chosen)
    names = list(dict.fromkeys(name for each in sets for name in each if name not in (CALENDAR, SERIES)))
    forecaster, *featurizers = _plugins(workspace, settings.classifier, names, options)
    posts = _daily_posts(workspace, feed, timeline) if names else None

    trials = [Trial(each, window) for each in sets for window in settings.windows]
    experiment = Experiment(
        feed.dataset,
        timeline,
        types,
        lags,
        trials,
        settings.classifier,
        forecaster,
        dict(zip(names, featurizers)),
        posts,
    )
    refit_every = (settings.refit_every or (1 if monthly else 7)) if settings.validation == "progressive" else None
    return experiment, folds(
        _test_days(feed, posts, settings.test_from, timeline.today), timeline.today, refit_every, settings.history
    )


def _default_features(workspace: Workspace, timeline: Timeline) -> list[str]:
    workspace.steps.uses("posts")
    dated = workspace.value("select 1 from _posts where created_at is not null")
    if not dated and workspace.value("select 1 from _posts"):
        log.warning("No post has a date, so the forecasts use no posts.")
    return [*(DEFAULT_FEATURIZERS if dated else ()), CALENDAR, *([SERIES] if timeline.series.size else [])]


def _checked(workspace: Workspace, timeline: Timeline, names: Sequence[str]) -> tuple[str, ...]:
    known = [*workspace.plugins.names("featurizer"), CALENDAR, SERIES]
    for name in names or [""]:
        if name not in known:
            raise unknown("feature", name, known)
    if SERIES in names and not timeline.series.size:
        raise TownwatchError("there is no series for the incidents' dates.", "run tw ingest series FILE")
    return tuple(dict.fromkeys(names))


def _plugins(workspace: Workspace, classifier: str, names: Sequence[str], options: Mapping[str, Any]) -> list[Any]:
    """The forecaster and then the featurizers, each with those of the options that it takes."""
    wanted = [("forecaster", classifier), *(("featurizer", name) for name in names)]
    fields = [option_fields(workspace.plugins.get(*each)) for each in wanted]
    for option in options:
        if not any(option in each for each in fields):
            raise TownwatchError(
                f"{flag(option)} is not an option of {listed(name for _, name in wanted)}.",
                "leave it out, or name what it belongs to in --features or --classifier",
            )
    return [
        workspace.steps.plugin(*each, **{option: value for option, value in options.items() if option in takes})
        for each, takes in zip(wanted, fields)
    ]


def _daily_posts(workspace: Workspace, feed: Feed, timeline: Timeline) -> DailyPosts:
    posts = DailyPosts(workspace, timeline.days)
    if (shared := np.count_nonzero(posts.counts[: feed.last + 1])) >= FEWEST_DAYS_WITH_POSTS:
        return posts
    first, last = workspace.rows(
        "select date(min(created_at), 'unixepoch'), date(max(created_at), 'unixepoch') from _posts"
    )[0]
    if first is None:
        raise TownwatchError("the workspace has no posts with dates.", "run tw ingest posts FILE")
    few = f"only {shared}" if shared else "no"
    raise TownwatchError(
        f"the posts ({first} to {last}) and the incidents ({feed.span}) share {few} dates.",
        "ingest both for the same dates, or forecast without posts: tw trend --features calendar",
    )


def _test_days(feed: Feed, posts: DailyPosts | None, test_from: str | None, today: int) -> range:
    """The last fifth of the days, unless that leaves no way to judge the posts."""
    first = feed.position(test_from, "--test-from") if test_from else int(TRAINING_SHARE * len(feed.days))
    if not 0 < first < feed.last:
        raise TownwatchError(f"the test would start outside {feed.span}.", "choose a day within it with --test-from")
    if posts and not test_from:
        start, end = np.flatnonzero(posts.counts[: feed.last + 1])[[0, -1]].tolist()
        if min(first - start, end - first) < (len(feed.days) - first) / 2:
            log.info("The posts cover only %s to %s, so the test is the last fifth of that.", *feed.days[[start, end]])
            return range(start + int(TRAINING_SHARE * (end + 1 - start)), min(end + 1, today))
    return range(first, today)
