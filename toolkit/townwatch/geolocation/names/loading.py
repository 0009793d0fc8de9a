"""Reads the gazetteer out of a workspace."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import shapely
from polars import col

from townwatch.areas import load_areas, load_polygons
from townwatch.geolocation.extents import in_metres, unpack
from townwatch.geolocation.names.gazetteer import AREA, FULL, Gazetteer, prepare
from townwatch.geolocation.names.lexicon import lexicon
from townwatch.geolocation.polygons import locate_points, surroundings
from townwatch.workspace import Workspace

PLACE = {"name": pl.String, "other_names": pl.String, "kind": pl.String, "lon": pl.Float64, "lat": pl.Float64}
CORRECTION = dict.fromkeys(["name", "action", "target"], pl.String)


def load_gazetteer(workspace: Workspace, languages: Sequence[str]) -> Gazetteer:
    """Each area is a place too, which its own name and the names pinned to it share."""
    areas = load_areas(workspace, required=False)
    stored = workspace.frame(
        f"select {', '.join(PLACE)}, extent from _places order by id", schema=PLACE | {"extent": pl.Binary}
    ).with_row_index("place", len(areas))
    own = pl.DataFrame(
        {"area_id": areas.ids, "name": areas.names, "lon": areas.lon, "lat": areas.lat},
        schema_overrides={"area_id": pl.String, "name": pl.String},
    ).with_row_index("place")
    others = stored.filter(col("other_names") != "[]").select(
        "place", "kind", name=col("other_names").str.json_decode(pl.List(pl.String))
    )
    places = pl.concat(
        [
            stored.select("place", "kind", "name", rank=FULL),
            others.explode("name").with_columns(rank=FULL),
            own.filter(col("name") != col("area_id")).select("place", "name", rank=AREA),
        ],
        how="diagonal",
    ).with_columns(col("kind").str.to_lowercase())

    spots = pl.concat([own.drop("name"), _located(workspace, stored, areas.ids)], how="diagonal")
    x, y = in_metres(spots["lon"].to_numpy(), spots["lat"].to_numpy())
    spots = spots.select("place", "area_id", near=col("near").fill_null(True), x=x, y=y)

    corrections = workspace.frame(f"select {', '.join(CORRECTION)} from _corrections", schema=CORRECTION)
    pinned = col("target").replace_strict(own["area_id"], own["place"], default=None, return_dtype=pl.UInt32)
    corrections = corrections.with_columns(place=pl.when(col("action") == "pin").then(pinned))
    city = workspace.timezone.rpartition("/")[2].replace("_", " ")
    return prepare(places, spots, corrections, city, lexicon(tuple(languages)))


def _located(workspace: Workspace, stored: pl.DataFrame, ids: list[str]) -> pl.DataFrame:
    """The points of all places, with their areas, and whether they are `near` any."""
    extended = stored.drop_nulls("extent")
    owners, lon, lat = unpack(extended["extent"].to_list())
    spots = pl.concat(
        [
            stored.filter(col("extent").is_null()).select("place", "lon", "lat").drop_nulls(),
            pl.DataFrame({"place": extended["place"].gather(owners), "lon": lon, "lat": lat}),
        ]
    )
    polygons, points = load_polygons(workspace), (spots["lon"].to_numpy(), spots["lat"].to_numpy())
    found = locate_points(polygons, *points)
    near = found >= 0
    near[~near] = shapely.contains_xy(surroundings(polygons), *np.array(points)[:, ~near])
    return spots.with_columns(area_id=pl.Series([*ids, None], dtype=pl.String).gather(found), near=near)
