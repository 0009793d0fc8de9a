"""`tw rank`: scores every area, and stores the ranking with its reasons."""

from dataclasses import asdict
from datetime import date
from typing import Any, TypedDict

import numpy as np

from townwatch.errors import TownwatchError, listed
from townwatch.features.base import Features
from townwatch.options import settings_of
from townwatch.privacy import FEWEST_AUTHORS
from townwatch.ranking.base import OWN_SURVEY, City, Estimate, Survey, ranks_of, run_ranker
from townwatch.ranking.expected import expected_scores, likeness_note
from townwatch.ranking.highlights import refresh_highlights
from townwatch.ranking.inputs import Names, choose_features, load_city, load_covariates, load_survey, reads_posts
from townwatch.ranking.ranges import rank_ranges
from townwatch.window import Window
from townwatch.workspace import Workspace

SOURCES = {OWN_SURVEY: "own survey", "distance": "neighbours"}


class Ranking(TypedDict):
    ranker: str
    measure: str
    wave: str
    features: list[str]
    surveyed: int
    notes: list[str]
    areas: list[dict[str, Any]]
    """The rows of the view `ranking`."""


def rank(
    workspace: Workspace,
    classifier: str = "gp",
    *,
    measure: str | None = None,
    features: Names | None = None,
    without: Names = (),
    since: str | date | None = None,
    until: str | date | None = None,
    **options: Any,
) -> Ranking:
    """Learn from the surveyed areas, then score every area. `options` are the ranker's own."""
    ranker = workspace.plugins.create("ranker", classifier, **options)
    window = Window.of_days(since, until, workspace.timezone)
    choices = {"measure": measure, "features": features, "without": without or (), "since": since, "until": until}
    settings = {"classifier": classifier, **choices, **settings_of(ranker)}

    def work() -> dict[str, Any]:
        workspace.steps.uses_plugin("ranker", classifier)
        survey = load_survey(workspace, measure)
        city = load_city(workspace, choose_features(workspace, ranker.default_features, features, without), window)
        _require_evidence(city, survey, window)
        estimate = run_ranker(classifier, ranker, city, survey)
        covariates = load_covariates(workspace, city.areas)
        _store_ranking(workspace, city, survey, estimate, covariates, ranker.seed)
        _store_parts(workspace, city, estimate)
        notes = [*_notes_on_inputs(workspace, city, survey), *likeness_note(estimate.score, covariates)]
        about = {"ranker": classifier, "measure": survey.measure, "wave": survey.wave}
        return about | {"features": city.names, "surveyed": len(survey), "notes": notes}

    with workspace.transaction():
        summary = workspace.steps.run("rank", "tw rank", settings, work)
        from_posts = any(reads_posts(workspace, name) for name in summary["features"])
        refresh_highlights(workspace, reads_posts=from_posts, **asdict(window))
    return Ranking(**summary, areas=workspace.records("select * from ranking"))  # type: ignore[typeddict-item]


def _require_evidence(city: City, survey: Survey, window: Window) -> None:
    if city.names == city.from_posts and not city.posts[survey.areas].any():
        raise TownwatchError(
            "the features all come from posts, and no surveyed area has a post.",
            "widen --since and --until" if window else "run tw geolocate to see why, or add distance to --features",
        )


def _notes_on_inputs(workspace: Workspace, city: City, survey: Survey) -> list[str]:
    notes = []
    if survey.earlier:
        earlier = listed(wave.wave or "the unlabelled one" for wave in survey.earlier)
        notes.append(f"This ranks the wave {survey.wave}. Earlier waves: {earlier}.")
    if city.from_posts:
        none, few = (
            workspace.value("select count(*) from ranking where caution = ?", c) for c in ("no posts", "few posts")
        )
        if none or few:
            notes.append(f"Areas with no posts: {none:,}. With few: {few:,}. The column caution marks them.")
    return notes


def _store_ranking(
    workspace: Workspace, city: City, survey: Survey, estimate: Estimate, covariates: Features, seed: int
) -> None:
    found = np.full(len(city), np.nan)
    found[survey.areas] = survey.values
    columns = {
        "rank": ranks_of(estimate.score),
        **{name: getattr(estimate, name) for name in ("score", "low", "high", "error")},
        "survey_value": found,
        "expected": expected_scores(estimate.score, covariates),
    }
    if estimate.error is not None:
        columns["rank_low"], columns["rank_high"] = rank_ranges(estimate.score, estimate.error, seed)
    if city.from_posts:
        columns |= {"posts": city.posts, "authors": city.authors}
    filled = {name: values.tolist() for name, values in columns.items() if values is not None}
    workspace.execute("delete from _ranking")
    workspace.insert("_ranking", ["area_id", *filled], zip(city.areas.ids, *filled.values()))


def _store_parts(workspace: Workspace, city: City, estimate: Estimate) -> None:
    workspace.execute("delete from _ranking_parts")
    few_authors = (city.authors > 0) & (city.authors < FEWEST_AUTHORS)
    for feature, part in estimate.parts.items():
        centred = part if feature == OWN_SURVEY else part - part.mean()
        source = "posts" if feature in city.from_posts else SOURCES.get(feature, feature)
        shown = np.flatnonzero(~few_authors) if source == "posts" else range(len(city))
        rows = ((city.areas.ids[area], source, feature, centred[area].item()) for area in shown)
        workspace.insert("_ranking_parts", ["area_id", "source", "feature", "contribution"], rows)
