"""`tw explain`: why an area ranks where it does."""

import logging
from typing import Any, TypedDict

import townwatch
from townwatch.areas import find_area
from townwatch.sharing import settings_to_redo
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)
Row = dict[str, Any]


class Explanation(TypedDict):
    ranker: str
    measure: str
    areas: int
    city_mean: float
    area: Row
    """Its row in the view `ranking`."""
    parts: list[Row]
    """What each source adds to the score. Empty if the ranker does not say."""
    expected: Row | None
    """Its row in the view `above_expected`, if there are covariates."""
    terms: list[Row]
    topics: list[Row]


def explain(workspace: Workspace, area: str) -> Explanation:
    """The latest ranking's reasons for an area, given by id or name. A stale ranking is redone first."""
    area_id = find_area(workspace, area)
    if reason := workspace.steps.why_stale("rank"):
        log.info("First running tw rank (%s).", reason)
        townwatch.rank(workspace, **settings_to_redo(workspace, "rank"))
    elif workspace.steps.why_stale("highlights"):
        from townwatch.ranking.highlights import refresh_highlights

        refresh_highlights(workspace, **workspace.steps.last_settings("highlights"))
    ranking = workspace.steps.summary("rank")

    def rows(columns: str, view: str, rest: str = "") -> list[Row]:
        return workspace.records(f"select {columns} from {view} where area_id = ? {rest}", area_id)

    expected = rows("expected, difference, verdict", "above_expected")
    by_source = "group by source order by abs(sum(contribution)) desc"
    return Explanation(
        ranker=ranking["ranker"],
        measure=ranking["measure"],
        areas=workspace.value("select count(*) from ranking"),
        city_mean=workspace.value("select avg(score) from ranking"),
        area=rows("*", "ranking")[0],
        parts=rows("source, sum(contribution) as contribution", "ranking_parts", by_source),
        expected=expected[0] if expected else None,
        terms=rows("feature as term, lift", "area_highlights", "and featurizer = 'terms' order by position"),
        topics=rows("feature as topic, words, lift", "area_highlights", "and featurizer = 'topics' order by position"),
    )
