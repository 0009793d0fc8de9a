"""`tw ingest places`: loads the gazetteer."""

import json
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import shapely
from numpy.typing import NDArray

from townwatch.areas import load_polygons
from townwatch.errors import TownwatchError
from townwatch.geolocation.extents import METRES_PER_DEGREE, pack
from townwatch.geolocation.polygons import surroundings, why_outside
from townwatch.hashing import hashes
from townwatch.ingest import place_formats as formats
from townwatch.ingest.area_files import is_map, open_map, read_layer
from townwatch.ingest.place_formats import Fields, Place
from townwatch.ingest.sources import Source, recording
from townwatch.workspace import Workspace

COLUMNS = ("id", "name", "other_names", "kind", "lat", "lon", "extent")
LONGEST_NAME = 200
GAP_IN_A_STREET = 150 / METRES_PER_DEGREE


class PlacesIngested(TypedDict):
    read: int
    """Places in the file. A street's segments count once."""
    added: int
    far_from_areas: int
    without_coordinates: int
    skipped: int
    places: int
    """In the workspace now."""


def ingest_places(
    workspace: Workspace,
    path: str | Path,
    *,
    name_field: str | None = None,
    lat_field: str | None = None,
    lon_field: str | None = None,
    encoding: str = "utf-8",
    replace: bool = False,
) -> PlacesIngested:
    """Add the places in an OpenStreetMap extract, a GeoNames dump, a map, a table or a list of names.

    If there are areas, only the places in or near them are kept. `replace` drops all other places.
    """
    with workspace.transaction():
        found, skipped = _read_all(workspace, path, encoding, Fields(name_field, lat_field, lon_field))
        places = _with_streets_joined(found)
        kept = _near_areas(workspace, places, path)
        added = _store(workspace, kept, replace)
    return {
        "read": len(places),
        "added": added,
        "far_from_areas": len(places) - len(kept),
        "without_coordinates": sum(place.shape is None for place in kept),
        "skipped": skipped,
        "places": workspace.value("select count(*) from _places"),
    }


def _read_all(workspace: Workspace, path: str | Path, encoding: str, fields: Fields) -> tuple[list[Place], int]:
    """The places, and how many rows were skipped. It is an error if there are none."""
    places: list[Place] = []
    files, skipped, why = open_map(path, encoding), 0, ""
    for file in files:
        if Path(file.name).name.casefold() == "readme.txt":  # as in GeoNames' archives
            continue
        layer = read_layer(chain([file], files)) if is_map(file) else None
        with recording(workspace, "places", layer.file if layer else file) as source:
            places += _tidied(formats.read_features(source, layer, fields.name) if layer else _read(source, fields))
        skipped += source.skipped
        why = f" that can be read: {source.reasons()}" if source.skipped else why
    if not places:
        raise TownwatchError(f"{path} holds no named places{why}.", "check that this is the right file")
    return places, skipped


def _read(source: Source, fields: Fields) -> Iterable[Place]:
    file, start = source.file, source.file.start.lstrip()
    is_pbf = b"OSMHeader" in file.head[:20]
    if is_pbf or (start.startswith("<") and "<osm" in start):
        from townwatch.ingest.place_osm import read_osm

        return read_osm(file, ".osm.pbf" if is_pbf else ".osm")
    if formats.GEONAMES_ROW.match(start):
        return formats.read_geonames(source)
    if fields == Fields(None, None, None) and formats.is_bare_list(file):
        return formats.read_bare_list(source)
    return formats.read_table(source, fields)


def _tidied(places: Iterable[Place]) -> Iterable[Place]:
    for name, others, kind, shape in places:
        names = [" ".join(each.split()) for each in (name, *others) if each.strip() and len(each) <= LONGEST_NAME]
        if names:
            yield Place(names[0], tuple(sorted({*names} - {names[0]})), kind and kind.strip(), shape)


def _shapes(places: list[Place]) -> NDArray[Any]:
    return np.array([place.shape for place in places], object)


def _with_streets_joined(places: list[Place]) -> list[Place]:
    """Lines of one name that touch, or nearly do, are one place. Two streets of that name far apart stay two."""
    is_line = shapely.get_dimensions(_shapes(places)) == 1
    if not is_line.any():
        return places
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    segments = [places[position] for position in np.flatnonzero(is_line)]
    lines = _shapes(segments)
    _, names = np.unique([segment.name.casefold() for segment in segments], return_inverse=True)
    reach = shapely.box(*(shapely.bounds(lines) + GAP_IN_A_STREET * np.array([-1, -1, 1, 1])).T)
    pairs = shapely.STRtree(lines).query(reach)
    pairs = pairs[:, names[pairs[0]] == names[pairs[1]]]
    pairs = pairs[:, shapely.dwithin(*lines[pairs], GAP_IN_A_STREET)]
    _, streets = connected_components(coo_array((np.ones(pairs.shape[1]), tuple(pairs)), (len(lines),) * 2))

    joined = [places[position] for position in np.flatnonzero(~is_line)]
    for members in np.split(np.argsort(streets), np.bincount(streets).cumsum()[:-1]):
        parts = sorted((segments[member] for member in members), key=lambda part: (part.name, part.shape.wkb))
        others = sorted({name for part in parts for name in part.other_names})
        shape = shapely.multilinestrings(shapely.get_parts(_shapes(parts)))
        joined.append(Place(parts[0].name, tuple(others), parts[0].kind, shape))
    return joined


def _near_areas(workspace: Workspace, places: list[Place], path: str | Path) -> list[Place]:
    polygons, shapes = load_polygons(workspace), _shapes(places)
    has_shape = ~shapely.is_missing(shapes)
    if not len(polygons) or not has_shape.any():
        return places
    near = shapely.intersects(surroundings(polygons), shapes)
    if not near.any():
        cause = why_outside(polygons, *shapely.get_coordinates(shapely.centroid(shapes)).T)
        raise TownwatchError(
            f"none of the {has_shape.sum():,} places in {path} is in or near the areas: {cause}.",
            "use a gazetteer of this city, or name its columns with --lat-field and --lon-field",
        )
    return [places[position] for position in np.flatnonzero(near | ~has_shape)]


def _store(workspace: Workspace, places: list[Place], replace: bool) -> int:
    shapes = _shapes(places)
    points = shapely.point_on_surface(shapes)
    rows = [
        (
            place.name,
            json.dumps(place.other_names, ensure_ascii=False) if place.other_names else "[]",
            place.kind,
            *where,
        )
        for place, *where in zip(places, shapely.get_y(points).tolist(), shapely.get_x(points).tolist(), pack(shapes))
    ]
    by_id = dict(zip(hashes(list(map(repr, rows))).tolist(), rows))
    dropped = 0
    if replace:
        others = "delete from _places where id not in (select value from json_each(?))"
        dropped = workspace.execute(others, json.dumps(list(by_id))).rowcount
    added = workspace.insert("_places", COLUMNS, ((key, *by_id[key]) for key in sorted(by_id)), "ignore")
    if added or dropped:
        workspace.steps.changed("places")
    return added
