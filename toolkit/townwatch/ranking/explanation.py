"""`tw explain`: why an area ranks where it does."""

import logging
from difflib import get_close_matches
from typing import Any, TypedDict

import townwatch
from townwatch.errors import TownwatchError, listed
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
    if reason := workspace.steps.why_stale("rank") or workspace.steps.why_stale("highlights"):
        log.info("First running tw rank (%s).", reason)
        townwatch.rank(workspace, **workspace.steps.last_settings("rank"))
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


def find_area(workspace: Workspace, typed: str) -> str:
    """The id of the one area with this id, else with this id or name in any case, else with this in its name."""
    names, wanted = dict(workspace.rows("select id, name from _areas order by id")), typed.strip().casefold()
    if not names:
        raise TownwatchError("the workspace has no areas.", "run tw ingest areas FILE")
    if typed in names:
        return typed
    found = [area for area, name in names.items() if wanted in (area.casefold(), name.casefold())]
    if not found and not wanted.isdecimal():  # Part of a number is another number.
        found = [area for area, name in names.items() if wanted in name.casefold()]
    if not found:
        close = get_close_matches(typed, [*names.values(), *names], 1)
        advice = f"try {close[0]}" if close else f"give an id or a name from the view areas, such as {min(names)}"
        raise TownwatchError(f"there is no area named {typed!r}.", advice)
    if len(found) > 1:
        choices = listed((f"{area} for {names[area]}" for area in found), 6)
        raise TownwatchError(f"{typed!r} could be any of {len(found):,} areas.", f"give its id: {choices}")
    return found[0]
