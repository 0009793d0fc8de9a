"""Stores what `tw trend` found, and sums it up."""

from collections.abc import Mapping
from itertools import product

import polars as pl

from townwatch.errors import TownwatchError, blame, listed
from townwatch.forecasting.backtest import Experiment
from townwatch.forecasting.calendar import is_monthly, unit_of
from townwatch.forecasting.daily_posts import Measured
from townwatch.forecasting.scoring import SCORED, score
from townwatch.forecasting.step import TrendSummary
from townwatch.workspace import Workspace

MEANS = ", ".join(f"avg({column}) as {column}" for column in SCORED)


def store(
    workspace: Workspace, experiment: Experiment, answers: pl.DataFrame, measured: Mapping[str, Measured]
) -> TrendSummary:
    timeline, (features, window) = experiment.timeline, experiment.trials[0]
    names, position = pl.Series(timeline.days.astype(str)), pl.col("position")
    first_test, made_on = names[answers["position"][0]], names[timeline.today]
    tested = answers.drop_nulls("actual_up")
    if tested.is_empty():
        raise TownwatchError(
            f"no forecast from {first_test} to {made_on} can be scored: the counts end too soon, or have gaps.",
            "ingest more incidents, or use a shorter --lag or --window, or an earlier --test-from",
        )
    with_posts = [n for n, trial in enumerate(experiment.trials) if experiment.featurizers.keys() & trial.features]
    forecasts = answers.filter(trial=0, position=timeline.today).select(
        *("type", "lag", "probability_up", "expected", "low", "high"),
        dataset=pl.lit(experiment.dataset),
        made_on=pl.lit(made_on),
        first_day=pl.lit(names).gather(position + pl.col("lag") - window + 1),
        day=pl.lit(names).gather(position + pl.col("lag")),
    )
    backtests = tested.filter(trial=0).with_columns(day=pl.lit(names).gather(position)).drop("trial", "position")
    tables = {
        "_trend_scores": _scores(experiment, tested, with_posts),
        "_backtests": backtests,
        "_trend_forecasts": forecasts,
        "_trend_topics": _topics(measured),
    }
    for table, rows in tables.items():
        workspace.execute(f"delete from {table}")
        workspace.insert_frame(table, rows)
    by_type = {
        row["type"]: row | {"posts_help_at": _helped_lags(workspace, row["type"])}
        for row in workspace.records(f"select type, {MEANS} from trend_scores group by type")
    }
    return TrendSummary(
        dataset=experiment.dataset,
        classifier=experiment.classifier,
        features=list(features),
        unit=unit_of(timeline.days),
        first_test_day=first_test,
        made_on=made_on,
        with_posts=0 in with_posts,
        by_type=[by_type[name] for name in experiment.types],
        comparison=workspace.records(
            f'select features, window_days as "window", {MEANS}, sum(posts_help) as posts_help'
            " from _trend_scores group by trial order by trial"
        ),
        forecasts=forecasts.select("type", "lag", "day", "probability_up", "expected", "low", "high").to_dicts(),
        verdict=_verdict(workspace) if 0 in with_posts else "No posts were used.",
    )


def _scores(experiment: Experiment, tested: pl.DataFrame, with_posts: list[int]) -> pl.DataFrame:
    # Neighbouring days share counts, so a block is at least as long as they reach.
    shortest = 1 if is_monthly(experiment.timeline.days) else 7
    pairs = product(enumerate(experiment.trials), experiment.lags)
    blocks = {(number, lag): max(shortest, lag + trial.window - 1) for (number, trial), lag in pairs}
    trials = pl.DataFrame(
        [{"features": ",".join(features), "window_days": days} for features, days in experiment.trials]
    )
    return (
        score(tested, blocks, with_posts)
        .join(trials.with_row_index("trial").cast({"trial": pl.Int64}), on="trial")
        .with_columns(dataset=pl.lit(experiment.dataset), classifier=pl.lit(experiment.classifier))
    )


def _topics(measured: Mapping[str, Measured]) -> pl.DataFrame:
    """The features of any model that says, in `appeared`, when each of them was first seen."""
    rows = []
    for name, each in measured.items():
        with blame(f"featurizer {name}"):
            if appeared := getattr(each.fitted.model, "appeared", None):
                words = each.fitted.model.top_words()
                rows += [(name, topic, month, ", ".join(words[topic])) for topic, month in appeared.items()]
    return pl.DataFrame(rows, ["featurizer", "topic", "appeared", "top_words"], orient="row")


def _helped_lags(workspace: Workspace, name: str) -> list[int]:
    return [
        lag for (lag,) in workspace.rows("select lag from trend_scores where type = ? and posts_help order by 1", name)
    ]


def _verdict(workspace: Workspace) -> str:
    helped = workspace.rows(
        "select type, lag, macro_f1 - baseline_f1 from trend_scores where posts_help order by 3 desc"
    )
    if not helped:
        return "Posts did not help: no type and lag gained more over the no-post model than luck would give."
    return f"Posts helped with {listed((f'{name} at lag {lag} ({gain:+.2f})' for name, lag, gain in helped), 6)}."
