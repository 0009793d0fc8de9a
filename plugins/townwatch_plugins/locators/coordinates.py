"""Places a post by its own point."""

from dataclasses import asdict, dataclass
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any

from townwatch.geolocation.base import ELSEWHERE, UNSETTLED, Finder, Findings, Locator
from townwatch.options import option
from townwatch.workspace import Workspace
from townwatch_plugins.locators.city_points import find_city_points

if TYPE_CHECKING:
    import polars as pl

POINTS_AT_ONCE = 500_000
POINTS_TO_DIAGNOSE = 10_000


@dataclass(frozen=True, kw_only=True)
class Coordinates(Locator):
    """The post's exact point, unless a platform gave that point to the whole city."""

    keep_city_points: bool = option(False, "Trust every point, even one that looks to stand for the whole city.")

    columns = ("lat", "lon")

    def finder(self, workspace: Workspace) -> Finder:
        from townwatch.areas import load_areas, load_polygons

        return partial(_areas_of_points, load_polygons(workspace), load_areas(workspace, required=False).ids)

    def place(self, workspace: Workspace, name: str) -> Findings:
        """Only distinct points leave SQLite, which is several times as quick as reading every post."""
        if not workspace.value("select 1 from _areas"):
            return Findings()
        unsettled = UNSETTLED if workspace.value("select 1 from _post_areas union all select 1 from elsewhere") else "1"
        _tabulate_points(workspace)
        piles = [] if self.keep_city_points else find_city_points(workspace)
        for pile in piles:
            workspace.execute("delete from points where lat = ? and lon = ?", pile.lat, pile.lon)

        workspace.execute(
            f"""insert into _post_areas
                select seq, area_id, ? from _posts cross join points using (lat, lon) where {unsettled}""",
            name,
        )
        notes = [
            f"{pile.posts:,} posts share the point {pile.lat}, {pile.lon}, which is not used: {pile.reason}."
            for pile in piles
        ]
        if outside := workspace.value("select sum(posts) from points where area_id = ?", ELSEWHERE) or 0:
            workspace.execute("insert into elsewhere select seq from _post_areas where area_id = ?", ELSEWHERE)
            workspace.execute("delete from _post_areas where seq in temp.elsewhere")
            notes.append(f"Posts with a point outside every area: {outside:,}; {_likely_cause(workspace)}.")
        workspace.execute("drop table points")
        return Findings(notes, {"outside": outside, "city_points": [asdict(pile) for pile in piles]})


def _tabulate_points(workspace: Workspace) -> None:
    """Fill the temporary table `points`."""
    from townwatch.areas import load_areas, load_polygons
    from townwatch.geolocation.polygons import locate_points

    polygons, ids = load_polygons(workspace), [*load_areas(workspace).ids, ELSEWHERE]
    workspace.execute(
        "create temp table points (lat real, lon real, posts int, area_id text, primary key (lat, lon)) without rowid"
    )
    # Counting by upsert spares SQLite the sort of every post.
    workspace.execute(
        """insert into points select lat, lon, 1, null from _posts where lat is not null
           on conflict do update set posts = posts + 1"""
    )
    unplaced = "select lat, lon, posts from points where (lat, lon) > (?, ?) order by lat, lon limit ?"
    last = (-inf, -inf)
    while rows := workspace.rows(unplaced, *last, POINTS_AT_ONCE):
        lat, lon, posts = zip(*rows)
        areas = [ids[area] for area in locate_points(polygons, lon, lat).tolist()]
        workspace.insert("points", ["lat", "lon", "posts", "area_id"], zip(lat, lon, posts, areas), "replace")
        last = lat[-1], lon[-1]


def _likely_cause(workspace: Workspace) -> str:
    from townwatch.areas import load_polygons
    from townwatch.geolocation.polygons import why_outside

    sql = "select lon, lat from points where area_id = ? order by posts desc, lat, lon limit ?"
    return why_outside(load_polygons(workspace), *zip(*workspace.rows(sql, ELSEWHERE, POINTS_TO_DIAGNOSE)))


def _areas_of_points(polygons: Any, ids: list[str], posts: pl.DataFrame) -> list[tuple[str]]:
    from townwatch.geolocation.polygons import locate_points

    answers = [(area,) for area in [*ids, ELSEWHERE]]
    return [answers[area] for area in locate_points(polygons, posts["lon"], posts["lat"]).tolist()]
