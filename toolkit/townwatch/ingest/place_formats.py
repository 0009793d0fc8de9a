"""Reads places from GeoNames dumps, maps, tables and bare lists of names."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl
import shapely

from townwatch.errors import TownwatchError
from townwatch.ingest.area_files import Layer
from townwatch.ingest.columns import LATITUDE, LONGITUDE, familiar, find_column, missing_column, plain
from townwatch.ingest.delimited import exactly
from townwatch.ingest.files import File
from townwatch.ingest.numbers import degrees, is_missing
from townwatch.ingest.sources import LINE, Source
from townwatch.ingest.tables import Table, is_binary_table

NAME = ("name", "names", "place_name", "place", "places", "title", "venue", "street_name", "street", "label")
OTHER_NAMES = ("other_names", "alt_names", "alt_name", "alternate_names", "aliases", "alias", "short_name")
KIND = ("kind", "type", "category", "fclass", "place", "amenity", "highway")
GEONAMES_ROW = re.compile(r"\d+\t(?:[^\t\n]*\t){3}(?:-?[\d.]+\t){2}[A-Z]?\t")
GEONAMES_FIELDS = 19
PEOPLE_IN_A_TOWN = 100_000


class Place(NamedTuple):
    name: str
    other_names: tuple[str, ...] = ()
    kind: str | None = None
    shape: Any = None


@dataclass(frozen=True)
class Fields:
    """The columns that the user named."""

    name: str | None
    lat: str | None
    lon: str | None


def other_names(values: Iterable[Any]) -> tuple[str, ...]:
    return tuple(name for value in values if value for name in re.split("[;|]", str(value)))


def read_geonames(source: Source) -> Iterator[Place]:
    for number, line in _lines(source.file):
        cells = line.split("\t")
        if len(cells) < GEONAMES_FIELDS or not GEONAMES_ROW.match(line):
            raise TownwatchError(
                f"{source.file.name} is damaged or cut short at line {number}.", "download the dump again"
            )
        _, name, ascii_name, others, lat, lon, group, code = cells[:8]
        is_town = group == "P" and cells[14].isdigit() and int(cells[14]) >= PEOPLE_IN_A_TOWN
        point = shapely.points(float(lon), float(lat))
        yield Place(name, (ascii_name, *others.split(",")), "city" if is_town else code or None, point)


def is_bare_list(file: File) -> bool:
    """One name to a line, with no header."""
    rows = [re.split("[,;\t|]", line) for line in file.start.splitlines()[:100] if line.strip()]
    has_header = any(familiar(row, set(map(plain, NAME))) for row in rows)
    return not is_binary_table(file) and not has_header and 2 * sum(len(row) > 1 for row in rows) < len(rows)


def read_bare_list(source: Source) -> Iterator[Place]:
    return (Place(line) for _, line in _lines(source.file))


def read_table(source: Source, fields: Fields) -> Iterator[Place]:
    table = Table(source, [*NAME, *LATITUDE, *LONGITUDE, fields.name, fields.lat, fields.lon])
    columns = {
        "name": table.require("names", "--name-field", NAME, fields.name),
        "lat": table.find((*LATITUDE, "y"), fields.lat),
        "lon": table.find((*LONGITUDE, "x"), fields.lon),
    }
    for axis, other in (("lat", "lon"), ("lon", "lat")):
        if columns[other] and not columns[axis]:
            raise missing_column(table.name, f"{axis} to go with {columns[other]}", table.columns, f"--{axis}-field")
    columns |= {"others": table.find(OTHER_NAMES), "kind": table.find(KIND)}
    lat, lon = degrees(pl.col("lat")), degrees(pl.col("lon"))
    blank = is_missing(pl.col("lat").str.strip_chars()) & is_missing(pl.col("lon").str.strip_chars())
    on_earth = ((lat.abs() <= 90) & (lon.abs() <= 180)).fill_null(False)
    for batch in table.batches(columns.values()):
        cells = {key: exactly(name) if name else pl.lit(None, pl.String) for key, name in columns.items()}
        batch = batch.select(LINE, **cells)
        batch = source.without(batch, pl.col("name").fill_null("").str.strip_chars() == "", "it has no name")
        batch = source.without(batch, ~blank & ~on_earth, "its latitude and longitude are not a point in degrees")
        x, y = batch.select(lon, lat).to_numpy().T
        points = shapely.points(x, y)
        points[batch.select(blank).to_series().to_numpy()] = None
        for (name, others, kind), point in zip(batch.select("name", "others", "kind").iter_rows(), points):
            yield Place(name, other_names([others]), kind, point)


def read_features(source: Source, layer: Layer, name_field: str | None) -> Iterator[Place]:
    """A skipped feature's line is its number in the layer."""
    fields = list(layer.fields)
    columns = [find_column(fields, NAME, name_field), find_column(fields, OTHER_NAMES), find_column(fields, KIND)]
    if not columns[0]:
        raise missing_column(layer.file.name, "names", fields, "--name-field")
    names, others, kinds = (layer.fields[column] if column else [""] * len(layer.shapes) for column in columns)
    source.skip_all((number for number, name in enumerate(names, 1) if not name), "it has no name")
    for name, other, kind, shape in zip(names, others, kinds, layer.shapes):
        yield Place(name, other_names([other]), kind or None, None if shape is None or shape.is_empty else shape)


def _lines(file: File) -> Iterator[tuple[int, str]]:
    lines = (line for block in file.blocks() for line in block.splitlines())
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield number, line.decode()
        except UnicodeDecodeError:
            raise file.wrong_encoding(number) from None
