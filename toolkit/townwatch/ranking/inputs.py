"""Reads what rankers learn from out of the workspace, bringing it up to date first."""

from collections.abc import Iterable, Sequence

import numpy as np

from townwatch.areas import Areas, load_areas, load_polygons
from townwatch.errors import TownwatchError, listed, unknown
from townwatch.features.base import Features
from townwatch.ingest.waves import waves as wave_labels
from townwatch.options import names_in
from townwatch.pairs.step import KIND as PAIR_FEATURE
from townwatch.pairs.step import area_pairs
from townwatch.ranking.base import City, Survey
from townwatch.window import ALL_TIME, Window
from townwatch.workspace import Workspace

Names = str | Sequence[str]
"""A list of names, or one text with commas."""
FEWEST_SURVEYED = 5
INGESTED = {"covariates": "covariates", "incidents": "daily_counts", "places": "places"}
"""Features that come straight from `tw ingest`, and their views."""


def choose_features(
    workspace: Workspace, defaults: Sequence[str], features: Names | None = None, without: Names = ()
) -> list[str]:
    """What `--features` and `--without` ask for. A default with no data is left out; a named one is an error."""
    named, dropped = names_in(features), names_in(without)
    known = [*workspace.plugins.names("featurizer"), *workspace.plugins.names(PAIR_FEATURE), *INGESTED]
    for name in (*named, *dropped):
        if name not in known:
            raise unknown("feature", name, sorted(known))
    chosen = []
    for name in sorted(set(named or defaults) - set(dropped)):
        if not (missing := _missing_data(workspace, name)):
            chosen.append(name)
        elif named:
            raise TownwatchError(f"{name} needs {missing}, and there are none.", f"run tw ingest {missing} FILE")
    if not chosen:
        raise TownwatchError("no feature is left to learn from.", "name fewer with --without, or run tw ingest posts")
    return chosen


def reads_posts(workspace: Workspace, feature: str) -> bool:
    if feature in workspace.plugins.names(PAIR_FEATURE):
        return workspace.plugins.get(PAIR_FEATURE, feature).reads_posts
    return feature not in INGESTED


def _missing_data(workspace: Workspace, feature: str) -> str | None:
    if feature not in INGESTED and not reads_posts(workspace, feature):
        return None
    data = feature if feature in INGESTED else "posts"
    workspace.steps.uses(data)
    return None if workspace.value(f"select 1 from {INGESTED.get(data, data)}") else data


def load_city(workspace: Workspace, names: Iterable[str], window: Window = ALL_TIME) -> City:
    """The areas with these features, from the posts and incidents in the window."""
    areas, names = load_areas(workspace), sorted(names)
    paired = [name for name in names if name in workspace.plugins.names(PAIR_FEATURE)]
    others = tuple(name for name in names if not reads_posts(workspace, name))
    posts = authors = np.zeros(len(areas), np.int64)
    with workspace.transaction():
        if len(others) < len(names):
            from townwatch.features.by_area import area_activity

            posts, authors = area_activity(workspace, window)
        features = {name: _features(workspace, name, areas, window) for name in names if name not in paired}
        pairs = {name: area_pairs(workspace, name, window) for name in paired}
    return City(areas, posts, authors, features, pairs, others)


def _features(workspace: Workspace, name: str, areas: Areas, window: Window) -> Features:
    if name == "covariates":
        return load_covariates(workspace, areas)
    if name == "places":
        return _place_counts(workspace)
    if name == "incidents":
        from townwatch.forecasting.rates import incident_rates

        return incident_rates(workspace, window)
    from townwatch.features.by_area import area_features

    return area_features(workspace, name, window)


def _place_counts(workspace: Workspace) -> Features:
    from townwatch.geolocation.polygons import NOWHERE, locate_points

    workspace.steps.uses("places")
    polygons, points = load_polygons(workspace), workspace.rows("select lon, lat from _places")
    found = locate_points(polygons, *np.array(points, float).reshape(-1, 2).T)
    counts = np.bincount(found[found != NOWHERE], minlength=len(polygons))
    return Features(["places"], counts[:, None].astype(np.float32))


def load_covariates(workspace: Workspace, areas: Areas) -> Features:
    """A column for each covariate. Where an area has no value, it gets the median."""
    workspace.steps.uses("covariates")
    rows = workspace.rows("select area_id, name, value from covariates where value is not null")
    rows = [row for row in rows if row[0] in areas.position]
    column = {name: number for number, name in enumerate(sorted({name for _, name, _ in rows}))}
    values = np.full((len(areas), len(column)), np.nan, np.float32)
    for area, name, value in rows:
        values[areas.position[area], column[name]] = value
    return Features(list(column), np.where(np.isnan(values), np.nanmedian(values, axis=0), values))


def load_waves(workspace: Workspace, measure: str | None = None) -> list[Survey]:
    """Every wave of a measure, oldest first. `measure` may be left out when there is only one."""
    workspace.steps.uses("survey")
    position = load_areas(workspace).position
    measures = [name for (name,) in workspace.rows("select distinct measure from survey order by 1")]
    if measure is not None and measure not in measures:
        raise unknown("measure", measure, measures)
    if measure is None and len(measures) > 1:
        raise TownwatchError(
            f"the survey has several measures: {listed(measures)}.", "choose one, as in tw rank --measure NAME"
        )
    measure = measure or "".join(measures)
    waves: list[Survey] = []
    sql = """select area_id, value, coalesce(effective_reports, reports), spread
             from survey where measure = ? and wave = ?"""
    for label in wave_labels(workspace, measure):
        rows = [(position[area], *rest) for area, *rest in workspace.rows(sql, measure, label) if area in position]
        areas, values, reports, spreads = np.array(sorted(rows), float).reshape(-1, 4).T
        known = spreads >= 0
        pooled = np.sqrt(np.average(spreads[known] ** 2, weights=reports[known])) if known.any() else np.nan
        waves.append(Survey(areas.astype(np.intp), values, reports, tuple(waves), measure, label, pooled))
    return waves


def load_survey(workspace: Workspace, measure: str | None = None, fewest: int = FEWEST_SURVEYED) -> Survey:
    """The latest wave, with the earlier ones inside it. It is an error if there is too little to learn from."""
    waves = load_waves(workspace, measure)
    if not waves:
        raise TownwatchError("the workspace has no survey.", "run tw ingest survey FILE --measure COLUMN")
    survey = waves[-1]
    if len(survey) < fewest:
        raise TownwatchError(
            f"too few areas are surveyed: {survey.measure} has {len(survey)}, and this needs {fewest}.",
            "run tw plan --budget 10 to choose more areas to survey, then tw ingest survey",
        )
    if not np.ptp(survey.values):
        raise TownwatchError(
            f"{survey.measure} is the same in every surveyed area, so it ranks nothing.",
            "run tw ingest survey with another --measure",
        )
    return survey
