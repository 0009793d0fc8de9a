"""`tw ingest areas`: polygons in WGS 84, each with an id and a name."""

import logging
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import shapely
from numpy.typing import NDArray

from townwatch.errors import TownwatchError, listed
from townwatch.ingest.area_files import FEATURE_ID, Layer, open_map, read_layer
from townwatch.ingest.columns import find_column, missing_column, plain
from townwatch.ingest.sources import needs_replace, recording
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)
Shapes = NDArray[Any]

# From the most to the least telling. These match names such as GEOID20, LSOA21CD, ntacode and WD13NM.
ID_FIELDS = (r"(area)?id", r"geoid\d*", r"(?!objectid|ogcfid|fid|globalid|cartodb|feature).*(id|code|cd|fips)\d*")
NAME_FIELDS = (r"(area)?name", r"namelsad\d*", r".*(name|nm|label).*", r"neighbou?rhood|community|ward|district|area")
OVERLAP = 0.01  # of the smaller area; less is a sliver along a border
MOST_OVERLAPS = 1000


class AreasIngested(TypedDict):
    areas: int
    id_field: str
    name_field: str
    changed: bool
    skipped: int
    repaired: list[str]
    repeated_ids: list[str]
    overlaps: list[list[str]]


def ingest_areas(
    workspace: Workspace,
    path: str | Path,
    *,
    id_field: str | None = None,
    name_field: str | None = None,
    crs: str | None = None,
    layer: str | None = None,
    encoding: str = "utf-8",
    replace: bool = False,
) -> AreasIngested:
    """Load the areas from GeoJSON, a shapefile or a GeoPackage. Features that share an id become one area."""
    features = read_layer(open_map(path, encoding), layer, crs, of_areas=True)
    shapes = np.array([_polygonal(shape) for shape in features.shapes], object)
    if not any(shapes):
        raise TownwatchError(f"{features.file.name} has no polygons.", "use a file of boundaries, not points or lines")
    id_field, name_field = _id_and_name_fields(features, id_field, name_field)
    invalid = ~shapely.is_valid(shapes) & ~shapely.is_missing(shapes)
    shapes[invalid] = [_polygonal(shapely.make_valid(shape, method="structure")) for shape in shapes[invalid]]

    with recording(workspace, "areas", features.file) as source:
        parts = defaultdict(list)
        for position, (area, shape) in enumerate(zip(features.fields[id_field], shapes)):
            if area and shape:
                parts[area].append(position)
            else:
                source.skip(position + 1, f"{area} has no polygon" if area else f"its {id_field} is empty")
        if not parts:
            raise TownwatchError(f"no feature can be used: {source.reasons()}.", "check the file in QGIS")
        ids = sorted(parts)
        names = [_one_name(area, [features.fields[name_field][part] for part in parts[area]]) for area in ids]
        polygons = np.array([_joined(shapes[parts[area]]) for area in ids], object)
        result = AreasIngested(
            areas=len(ids),
            id_field=id_field,
            name_field=name_field,
            changed=_store(workspace, ids, names, polygons, replace),
            skipped=source.skipped,
            repaired=[area for area in ids if invalid[parts[area]].any()],
            repeated_ids=[area for area in ids if len(parts[area]) > 1],
            overlaps=[[ids[first], ids[second]] for first, second in _overlaps(polygons)],
        )
    _warn(result)
    return result


def _polygonal(shape: Any) -> Any:
    """The flat polygons in a shape, or None."""
    if isinstance(shape, shapely.GeometryCollection):
        parts = shapely.get_parts(shapely.get_parts(shape))
        shape = shapely.MultiPolygon([part for part in parts if isinstance(part, shapely.Polygon)])
    return shapely.force_2d(shape) if shape and isinstance(shape, shapely.Polygon | shapely.MultiPolygon) else None


def _id_and_name_fields(features: Layer, id_field: str | None, name_field: str | None) -> tuple[str, str]:
    fields = {name: values for name, values in features.fields.items() if any(values)}

    def likeliest(patterns: tuple[str, ...]) -> str | None:
        for pattern in patterns:
            matching = [name for name in fields if re.fullmatch(pattern, plain(name))]
            best = max(matching, key=lambda name: len(set(fields[name])), default=None)
            # A field that most features share, such as a borough's code, belongs to something larger.
            if best and (pattern == patterns[0] or 2 * len(set(fields[best])) > len(features.shapes)):
                return best
        return None

    name_field = find_column(list(fields), (), name_field) or likeliest(NAME_FIELDS)
    id_field = find_column(list(fields), (), id_field) or likeliest((*ID_FIELDS, plain(FEATURE_ID))) or name_field
    if id_field is None:
        raise missing_column(features.file.name, "area ids", list(fields), "--id-field")
    return id_field, name_field or id_field


def _one_name(area: str, names: list[str]) -> str:
    distinct = list(dict.fromkeys(filter(None, names)))
    if len(distinct) > 1:
        raise TownwatchError(
            f"the id {area} is repeated, for areas with different names: {listed(distinct)}.",
            "choose another field with --id-field, or merge them by giving --name-field the same field as the ids",
        )
    return distinct[0] if distinct else area


def _joined(parts: Shapes) -> Any:
    return parts[0] if len(parts) == 1 else shapely.union_all(parts)


def _store(workspace: Workspace, ids: list[str], names: list[str], polygons: Shapes, replace: bool) -> bool:
    outlines = shapely.to_wkb(polygons)
    stored = workspace.rows("select id, name, wkb from _areas order by id")
    if stored == list(zip(ids, names, outlines)):
        return False
    if stored and not replace:
        raise needs_replace(f"other areas ({len(stored):,})")
    lon, lat = shapely.get_coordinates(shapely.centroid(polygons)).T.tolist()
    geojson = shapely.to_geojson(shapely.orient_polygons(polygons))
    workspace.execute("delete from _areas")
    workspace.insert(
        "_areas", ("id", "name", "lat", "lon", "wkb", "geometry"), zip(ids, names, lat, lon, outlines, geojson)
    )
    for kind in ("areas", "survey", "covariates") if stored else ("areas",):
        workspace.steps.changed(kind)
    for kind in ("survey", "covariates"):
        if gone := workspace.rows(f"select distinct area_id from _{kind} where area_id not in (select id from _areas)"):
            log.warning("Areas that are gone no longer count in the %s: %s.", kind, listed(area for (area,) in gone))
    return True


def _overlaps(polygons: Shapes) -> list[tuple[int, int]]:
    tree, sizes = shapely.STRtree(polygons), shapely.area(polygons)
    found: list[tuple[int, int]] = []
    for first, polygon in enumerate(polygons):
        near = np.sort(tree.query(polygon))
        near = near[near > first]
        shared = shapely.area(shapely.intersection(polygon, polygons[near]))
        found += [(first, second) for second in near[shared > OVERLAP * np.minimum(sizes[first], sizes[near])]]
        if len(found) >= MOST_OVERLAPS:
            break
    return found[:MOST_OVERLAPS]


def _warn(result: AreasIngested) -> None:
    if result["repaired"]:
        log.warning("Repaired invalid polygons: %s.", listed(result["repaired"]))
    if result["repeated_ids"]:
        log.warning("These ids are repeated, and their polygons were merged: %s.", listed(result["repeated_ids"]))
    if result["overlaps"]:
        pairs = listed((" with ".join(pair) for pair in result["overlaps"]), 6)
        log.warning("Some areas overlap: %s. A point that lies in two goes to the first.", pairs)
