"""Features of areas: what `tw featurize` stores, and what rankers read."""

import logging
from typing import Any, NamedTuple, TypedDict

import numpy as np
import orjson
import polars as pl
from numpy.typing import NDArray

from townwatch.areas import load_areas
from townwatch.errors import TownwatchError, blame
from townwatch.features.base import Features, Featurizer, Tables
from townwatch.features.corpus import located_posts
from townwatch.features.engine import Fitted, fit, last_used, transform
from townwatch.features.grouping import Grouping
from townwatch.options import settings_of
from townwatch.window import ALL_TIME, Window
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)


class FeatureSummary(TypedDict):
    featurizer: str
    features: int
    posts: int
    areas: int
    areas_with_posts: int
    tables: Tables


class Activity(NamedTuple):
    """How many posts count for each area, and how many authors wrote them."""

    posts: NDArray[np.int64]
    authors: NDArray[np.int64]


def featurize(workspace: Workspace, name: str, **options: Any) -> FeatureSummary:
    """Fit a featurizer, and store its features for every area with posts."""
    featurizer = workspace.plugins.create("featurizer", name, **options)
    if not workspace.value("select 1 from _posts"):
        raise TownwatchError("the workspace has no posts.", "run tw ingest posts FILE")

    def work() -> FeatureSummary:
        workspace.steps.uses_plugin("featurizer", name)
        fitted, features = _compute(workspace, name, featurizer, ALL_TIME)
        return _store(workspace, fitted, features)

    return workspace.steps.run(f"features/{name}", f"tw featurize {name}", settings_of(featurizer), work)


def area_features(workspace: Workspace, name: str, window: Window = ALL_TIME) -> Features:
    """A row for every area, with the featurizer's last options. Features of a window are computed, not stored."""
    if window:
        return _compute(workspace, name, last_used(workspace, name), window)[1]
    featurize(workspace, name, **workspace.steps.last_settings(f"features/{name}"))
    areas = load_areas(workspace)
    names = [
        row[0] for row in workspace.rows("select name from _feature_names where featurizer = ? order by position", name)
    ]
    values = np.zeros((len(areas), len(names)), np.float32)
    for area, vector in workspace.execute("select area_id, vector from _area_features where featurizer = ?", name):
        values[areas.position[area]] = orjson.loads(vector)
    return Features(names, values)


def area_activity(workspace: Workspace, window: Window = ALL_TIME) -> Activity:
    if window:
        return _count(workspace, window)

    def work() -> dict[str, int]:
        posts, authors = _count(workspace, ALL_TIME)
        rows = zip(load_areas(workspace, required=False).ids, posts.tolist(), authors.tolist())
        workspace.execute("delete from _area_activity")
        return {"areas": workspace.insert("_area_activity", ["area_id", "posts", "authors"], rows)}

    workspace.steps.run("activity", "", {}, work, doing="counting each area's posts")
    counts = workspace.rows("select posts, authors from _area_activity order by area_id")
    return Activity(*np.array(counts, np.int64).reshape(-1, 2).T)


def _located(workspace: Workspace, window: Window) -> tuple[pl.DataFrame, int]:
    """The located posts and the number of areas. Per-post work is useful even before there are areas."""
    if size := len(load_areas(workspace, required=False)):
        return located_posts(workspace, window), size
    return pl.DataFrame(schema=dict.fromkeys(["seq", "author", "area"], pl.Int64)), 0


def _count(workspace: Workspace, window: Window) -> Activity:
    posts, size = _located(workspace, window)
    return Activity(*(np.bincount(rows["area"], minlength=size) for rows in (posts, posts.unique(["area", "author"]))))


def _compute(workspace: Workspace, name: str, featurizer: Featurizer, window: Window) -> tuple[Fitted, Features]:
    posts, size = _located(workspace, window)
    fitted = fit(workspace, name, featurizer, window)
    return fitted, transform(workspace, fitted, Grouping.of(posts, "area", size, featurizer.weighting))


def _store(workspace: Workspace, fitted: Fitted, features: Features) -> FeatureSummary:
    name, ids, posts = fitted.name, load_areas(workspace, required=False).ids, area_activity(workspace).posts
    with blame(f"featurizer {name}"):
        words = {feature: ", ".join(top) for feature, top in fitted.model.top_words().items()}
        tables = fitted.model.tables()
    for table in ("_feature_names", "_area_features"):
        workspace.execute(f"delete from {table} where featurizer = ?", name)
    named = ((name, position, feature, words.get(feature)) for position, feature in enumerate(features.names))
    workspace.insert("_feature_names", ["featurizer", "position", "name", "top_words"], named)
    filled = np.flatnonzero(posts)
    vectors = (
        (name, ids[n], orjson.dumps(features.values[n], option=orjson.OPT_SERIALIZE_NUMPY).decode()) for n in filled
    )
    workspace.insert("_area_features", ["featurizer", "area_id", "vector"], vectors)
    if not ids:
        log.warning("There are no areas, so no area has features yet. Run tw ingest areas FILE.")
    elif not len(filled):
        log.warning("No post lies in any area, so no area has features. tw geolocate says why.")
    if words:
        tables = {"Top words": [{"feature": feature, "words": top} for feature, top in words.items()]} | tables
    return FeatureSummary(
        featurizer=name,
        features=len(features.names),
        posts=int(posts.sum()),
        areas=len(ids),
        areas_with_posts=len(filled),
        tables=tables,
    )
