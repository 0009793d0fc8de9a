"""The contract that every featurizer, sentiment tool and ranker must keep. Call these from a plugin's own tests.

Each check runs the plugin on a small synthetic city, and raises an AssertionError that says which rule it broke.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle
import numpy as np
import polars as pl
from scipy.stats import kendalltau

import townwatch as tw
from townwatch.features import engine
from townwatch.features.corpus import all_posts
from townwatch.features.grouping import Grouping
from townwatch.options import option_fields
from townwatch.ranking.base import run_ranker
from townwatch.ranking.inputs import load_city, load_survey
from townwatch.sentiment.tools import Tool, checked_scores
from townwatch.synthetic.city import SyntheticCity
from townwatch.window import Window

AWKWARD_TEXTS = [
    *("", " ", "?!", "the", "12", "https://example.org/a", "#Tag @name", "😀👍🏽", "Où est le café ?", "街は静かだ"),
    *("Not bad at all, but LOUD!!!", "A lovely, safe street", "A horrible\nfrightening night", "good " * 3000),
]
NAME = "under test"


def check_sentiment_tool(tool: Tool, tolerance: float = 1e-9) -> None:
    """A score from -1 to 1, or None, for each text, which depends on that text alone."""
    together = checked_scores(NAME, tool, list(AWKWARD_TEXTS))
    alone = np.concatenate([checked_scores(NAME, tool, [text]) for text in AWKWARD_TEXTS])
    _same(alone, together, "A text's score must not depend on the other texts in its batch.", tolerance)
    sent = checked_scores(NAME, _sent_to_a_worker(tool), list(AWKWARD_TEXTS))
    _same(sent, together, "A copy on another machine must give the same scores.", tolerance)


def check_featurizer(featurizer: tw.Featurizer) -> None:
    """Finite, repeatable features, where a group's row depends only on its own posts."""
    _check_options(featurizer)
    with _synthetic_workspace() as workspace:
        posts = all_posts(workspace).with_columns(group=pl.col("seq") % 3)

        def features(fitted: engine.Fitted, posts: pl.DataFrame = posts) -> Any:
            return engine.transform(workspace, fitted, Grouping.of(posts, "group", 3)).values

        fitted = engine.fit(workspace, NAME, featurizer)
        expected = features(fitted)
        _require(expected.size > 0, "It must give at least one feature.")
        again = engine.fit(workspace, NAME, featurizer)
        _same(features(again), expected, "The same posts and seed must give the same features.")
        alone = features(fitted, posts.filter(group=1))
        _same(alone[1], expected[1], "A group's features must not depend on the posts of other groups.")
        sent = _sent_to_a_worker(fitted)
        _same(features(sent), expected, "A copy of the model on another machine must give the same features.")
        # A forecast may be made before the first post, so there may be nothing to learn from.
        features(engine.fit(workspace, NAME, featurizer, Window(end=0)))


def check_ranker(ranker: tw.Ranker, *, learns: bool = True) -> None:
    """A finite, repeatable score for every area. Say `learns=False` for a baseline that ignores the features."""
    _check_options(ranker)
    with _synthetic_workspace() as workspace:
        city, survey = load_city(workspace, ranker.default_features), load_survey(workspace)
    values = survey.values.copy()
    first = run_ranker(NAME, ranker, city, survey, survey.areas)
    _same(survey.values, values, "It must not change the survey.")
    again = run_ranker(NAME, _sent_to_a_worker(ranker), city, survey)
    _same(again.score[survey.areas], first.score, "The same city, survey and seed must give the same scores.")
    if again.low is not None and again.high is not None:
        _require(np.all((again.low <= again.score) & (again.score <= again.high)), "Intervals must hold their scores.")
    if learns:
        flipped = run_ranker(NAME, ranker, city, replace(survey, values=-values), survey.areas)
        for estimate, sign in ((first, 1), (flipped, -1)):
            agreement = kendalltau(estimate.score, sign * values).statistic
            _require(agreement > 0, "A higher score must mean a higher survey value.")


@contextmanager
def _synthetic_workspace() -> Iterator[tw.Workspace]:
    with TemporaryDirectory() as name, tw.Workspace.create(Path(name, "tw.db")) as workspace:
        folder = Path(name)
        SyntheticCity(30, 2000, surveyed=0.7).write(
            folder, ["areas.geojson", "posts.csv", "survey.csv", "covariates.csv"]
        )
        pl.DataFrame({"text": AWKWARD_TEXTS}).write_ndjson(folder / "awkward.jsonl")
        tw.ingest_areas(workspace, folder / "areas.geojson")
        tw.ingest_posts(workspace, [folder / "posts.csv", folder / "awkward.jsonl"])
        tw.ingest_survey(workspace, folder / "survey.csv", measure="trust")
        tw.ingest_covariates(workspace, folder / "covariates.csv")
        yield workspace


def _check_options(plugin: object) -> None:
    _require(type(plugin).__doc__, "It needs a docstring, which tw plugins shows.")
    for name, field in option_fields(plugin).items():
        _require(field.metadata.get("help"), f"Declare {name} with option(default, help), so that --help shows it.")


def _sent_to_a_worker(plugin: Any) -> Any:
    return cloudpickle.loads(cloudpickle.dumps(plugin))


def _same(found: Any, expected: Any, rule: str, tolerance: float = 1e-5) -> None:
    _require(np.shape(found) == np.shape(expected) and np.allclose(found, expected, tolerance, tolerance, True), rule)


def _require(holds: object, rule: str) -> None:
    if not holds:
        raise AssertionError(rule)
