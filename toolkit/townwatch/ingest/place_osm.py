"""Reads the named nodes, ways and relations of an OpenStreetMap extract."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import osmium
import shapely
from osmium.filter import IdFilter, KeyFilter

from townwatch.errors import TownwatchError
from townwatch.ingest.files import File
from townwatch.ingest.place_formats import Place, other_names

KIND_KEYS = ("place", "amenity", "leisure", "tourism", "shop", "railway", "highway", "waterway", "natural", "building")
NOT_PLACES = {"route", "route_master", "superroute", "network", "restriction", "destination_sign"}
STOPS = {"bus_stop", "tram_stop", "stop", "platform", "subway_entrance"}
TOWN_LEVELS = set("2345678")
NAME_KEY = re.compile(r"name:[a-z]{2,3}$|(?:alt|short|official|loc|int)_name(?::[a-z]{2,3})?$")


def read_osm(file: File, suffix: str) -> list[Place]:
    with file.on_disk(suffix) as path:
        try:
            places = [*_nodes_and_ways(path), *_relations(path)]
        except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
            raise TownwatchError(
                f"{file.name} is damaged or cut short ({error}).", "download the extract again"
            ) from error
    # A stop borrows the name of the street or building that it serves.
    served = {place.name for place in places if place.kind not in STOPS}
    return [place for place in places if place.kind not in STOPS or place.name not in served]


def _nodes_and_ways(path: Path) -> Iterator[Place]:
    things: Any = osmium.FileProcessor(path, osmium.osm.NODE | osmium.osm.WAY).with_locations()
    for thing in things.with_filter(KeyFilter("name")):
        tags, shape = dict(thing.tags), _shape(thing)
        if shape is not None:
            is_outline = "highway" not in tags or tags.get("area") == "yes"
            yield _place(tags, _filled(shape) if is_outline else shape)


def _relations(path: Path) -> Iterator[Place]:
    named: Any = osmium.FileProcessor(path, osmium.osm.RELATION).with_filter(KeyFilter("name"))
    relations = [
        (dict(relation.tags), [(member.type, member.ref) for member in relation.members])
        for relation in named
        if relation.tags.get("type") not in NOT_PLACES
    ]
    members: Any = osmium.FileProcessor(path, osmium.osm.NODE | osmium.osm.WAY).with_locations()
    for letter, entity in (("n", osmium.osm.NODE), ("w", osmium.osm.WAY)):
        wanted = IdFilter([ref for _, parts in relations for kind, ref in parts if kind == letter])
        wanted.enable_for(entity)
        members.with_filter(wanted)
    shapes = {(member.type_str(), member.id): _shape(member) for member in members}
    for tags, parts in relations:
        # An extract leaves out the members beyond its edge.
        found = [shape for part in parts if (shape := shapes.get(part)) is not None]
        if lines := [shape for shape in found if shape.geom_type == "LineString"]:
            outline = shapely.multilinestrings(lines)
            yield _place(tags, _filled(outline) if tags.get("type") in ("multipolygon", "boundary") else outline)
        elif found:
            yield _place(tags, found[0])


def _shape(thing: Any) -> Any:
    if thing.is_node():
        return shapely.points(thing.lon, thing.lat)
    points = [(node.lon, node.lat) for node in thing.nodes if node.location.valid()]
    return shapely.linestrings([*points, points[-1]]) if points else None  # the edge may leave a way one node


def _filled(outline: Any) -> Any:
    """The area within the lines, if they close."""
    area = shapely.build_area(outline)
    return outline if area.is_empty else area


def _place(tags: dict[str, str], shape: Any) -> Place:
    kind = next((key if tags[key] == "yes" else tags[key] for key in KIND_KEYS if key in tags), None)
    if tags.get("boundary") == "administrative":
        kind = "municipality" if tags.get("admin_level") in TOWN_LEVELS else "district"
    elif "public_transport" in tags and not kind:
        kind = "stop"
    others = other_names(value for key, value in tags.items() if NAME_KEY.match(key))
    return Place(tags["name"], others, kind, shape)
