"""`tw geolocate`: runs the locators in turn, each on the posts that the earlier ones left open."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict

from townwatch.errors import TownwatchError, blame, listed
from townwatch.geolocation.base import ELSEWHERE, Finder, Locator
from townwatch.geolocation.threads import METHOD, follow_threads
from townwatch.options import flag, names_in, option_fields, settings_of
from townwatch.workspace import Workspace

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger(__name__)

STEP = "geolocate"
LOCATORS = ("coordinates", "box", "names")


class Geolocation(TypedDict):
    posts: int
    located: int
    by_method: dict[str, int]
    areas: int
    areas_with_posts: int
    details: dict[str, dict[str, Any]]
    """What each locator found, by its name."""
    notes: list[str]


def geolocate(
    workspace: Workspace, *, locators: str | Sequence[str] = LOCATORS, threads: bool = False, **options: Any
) -> Geolocation:
    """Assign posts to areas. The first of the `locators` to place a post decides; `options` are theirs."""
    if not workspace.value("select 1 from _posts"):
        raise TownwatchError("the workspace has no posts.", "run tw ingest posts FILE")
    return _run(workspace, locators, threads, **options)


def _run(
    workspace: Workspace, locators: str | Sequence[str] = LOCATORS, threads: bool = False, **options: Any
) -> Geolocation:
    chosen = _configured(workspace, locators, options)
    settings: dict[str, Any] = {"locators": list(chosen), "threads": threads}
    for locator in chosen.values():
        settings |= settings_of(locator)
    return workspace.steps.run(STEP, "tw geolocate", settings, lambda: _place_all(workspace, chosen, threads))


def refresh_geolocation(workspace: Workspace) -> Geolocation:
    """Bring `_post_areas` up to date, with the last or default settings. Having no posts is no error here."""
    steps = workspace.steps
    if not steps.why_stale(STEP):
        # Without creating the locators, whose plugins may not be loaded just now.
        steps.uses(STEP)
        return steps.summary(STEP)
    result = _run(workspace, **steps.last_settings(STEP))
    for note in result["notes"]:
        log.info("%s", note)
    return result


def locatable(workspace: Workspace) -> Callable[[pl.DataFrame], pl.Series]:
    """A picklable function from a batch of posts (text, lat, lon, place_box) to a mask of those that can be placed.

    City-level points and threads show only in the whole collection, so they play no part.
    """
    if not workspace.value("select 1 from _areas"):
        raise TownwatchError("no post can be located, since there are no areas.", "run tw ingest areas FILE first")
    options = workspace.steps.last_settings(STEP)
    options.pop("threads", None)
    finders = []
    for name, locator in _configured(workspace, options.pop("locators", LOCATORS), options).items():
        with blame(f"locator {name}"):
            if finder := locator.finder(workspace):
                finders.append((name, locator.columns[0], finder))
    return _Screen(finders)


@dataclass(frozen=True)
class _Screen:
    finders: list[tuple[str, str, Finder]]

    def __call__(self, posts: pl.DataFrame) -> pl.Series:
        import numpy as np
        import polars as pl

        placed, unsettled = np.zeros(len(posts), bool), np.ones(len(posts), bool)
        for name, column, finder in self.finders:
            rows = np.flatnonzero(unsettled & posts[column].is_not_null().to_numpy())
            with blame(f"locator {name}"):
                for row, areas in zip(rows.tolist(), finder(posts[rows]) if len(rows) else (), strict=True):
                    if areas:
                        placed[row], unsettled[row] = ELSEWHERE not in areas, False
        return pl.Series(placed)


def _configured(workspace: Workspace, locators: str | Sequence[str], options: dict[str, Any]) -> dict[str, Locator]:
    names = names_in(locators)
    if not names:
        raise TownwatchError("--locators is empty.", f"choose from {listed(workspace.plugins.names('locator'))}")
    takes = {name: option_fields(workspace.plugins.get("locator", name)) for name in names}
    for option in options:
        if not any(option in fields for fields in takes.values()):
            raise TownwatchError(f"{flag(option)} is not an option of {listed(names)}.", "leave it out")
    return {
        name: workspace.plugins.create("locator", name, **{key: options[key] for key in fields if key in options})
        for name, fields in takes.items()
    }


def _place_all(workspace: Workspace, locators: dict[str, Locator], threads: bool) -> Geolocation:
    for source in ("posts", "areas", "places"):
        workspace.steps.uses(source)
    posts, areas = (workspace.value(f"select count(*) from {table}") for table in ("_posts", "_areas"))
    if not areas and not workspace.value("select 1 from _places"):
        raise TownwatchError("the workspace has no areas.", "run tw ingest areas FILE")

    workspace.execute("delete from _post_areas")
    workspace.execute("create temp table elsewhere (seq integer primary key)")
    details, notes = {}, []
    for name, locator in locators.items():
        workspace.steps.uses_plugin("locator", name)
        with blame(f"locator {name}"):
            findings = locator.place(workspace, name)
            details[name] = findings.details
            notes += findings.notes
    if threads:
        follow_threads(workspace)
    workspace.execute("drop table elsewhere")

    by_method = _count_by_method(workspace, [*locators, *[METHOD] * threads])
    used = workspace.value("select count(distinct area_id) from _post_areas")
    return {
        "posts": posts,
        "located": sum(by_method.values()),
        "by_method": by_method,
        "areas": areas,
        "areas_with_posts": used,
        "details": details,
        "notes": notes,
    }


def _count_by_method(workspace: Workspace, methods: list[str]) -> dict[str, int]:
    sql = "select count(distinct seq) from _post_areas where method = ?"
    return {method: workspace.value(sql, method) for method in methods}
