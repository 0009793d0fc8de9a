"""Reads shapes and their fields from GeoJSON, shapefiles and GeoPackages."""

import json
import os
import pkgutil
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely
import xxhash
from shapely.geometry import shape

from townwatch.errors import TownwatchError, listed, unknown
from townwatch.ingest.files import DEPTH_LIMIT, RECORD_LIMIT, File, open_files

MOST_AREAS = 20_000
SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
SHAPEFILE, GEOPACKAGE = b"\0\0\x27\x0a", b"SQLite format 3"
FEATURE_ID = "feature id"
WGS_84 = r"(?i).*(CRS:?84|EPSG:+4326)"


@dataclass
class Layer:
    file: File
    shapes: Any  # an array, with None where there is no shape that can be read
    fields: dict[str, list[str]]  # empty text where a feature has no value
    crs: str | None


def open_map(path: str | Path, encoding: str) -> Iterator[File]:
    """As `open_files`, but a shapefile comes with its other parts."""
    path = Path(path)
    if path.suffix.lower() not in SHAPEFILE_PARTS or not path.is_file():
        return open_files([path], encoding)
    parts = (part for part in path.parent.iterdir() if part.suffix.lower() in SHAPEFILE_PARTS)
    return open_files(sorted(part for part in parts if part.stem == path.stem), encoding)


def is_map(file: File) -> bool:
    """Whether this is JSON, a GeoPackage or part of a shapefile."""
    is_json = file.start.lstrip().startswith(("{", "[", "\x1e"))
    return is_json or file.head.startswith(GEOPACKAGE) or Path(file.name).suffix.lower() in SHAPEFILE_PARTS


def read_layer(
    files: Iterable[File], layer: str | None = None, crs: str | None = None, *, of_areas: bool = False
) -> Layer:
    """The one layer in these files, or the one that is named, in WGS 84. `crs` overrides what it declares."""
    with tempfile.TemporaryDirectory() as scratch:
        layers = _layers(files, Path(scratch), MOST_AREAS if of_areas else None)
        if layer is None and len(layers) > 1:
            raise TownwatchError(f"there are several layers: {listed(layers)}.", "choose one with --layer")
        if layer is not None and layer not in layers:
            raise unknown("layer", layer, layers)
        found = layers[layer or next(iter(layers))]()
    if of_areas and len(found.shapes) > MOST_AREAS:
        raise _too_many(found.file)
    return Layer(found.file, _in_degrees(found.shapes, crs or found.crs, found.file.name), found.fields, "EPSG:4326")


def _layers(files: Iterable[File], scratch: Path, most_areas: int | None) -> dict[str, Callable[[], Layer]]:
    """What reads each layer. GDAL sees only copies, and only of these two formats: others can point anywhere."""
    layers: dict[str, Callable[[], Layer]] = {}
    names = []
    for file in files:
        names.append(file.name)
        path = Path(file.name)
        name = file.name if path.stem in layers else path.stem
        copy = scratch / (xxhash.xxh3_64_hexdigest(os.fsencode(path.with_suffix(""))) + path.suffix.lower())
        if file.head.startswith(GEOPACKAGE):
            copy = _saved(file, copy.with_suffix(".gpkg"))
            for each, kind in _through_gdal(file, "list_layers", copy):
                if kind and not (most_areas and re.search("Point|Line", kind)):
                    layers[each] = partial(_with_gdal, file, copy, each, most_areas)
        elif copy.suffix in SHAPEFILE_PARTS:
            _saved(file, copy)
            if copy.suffix == ".shp" and file.head.startswith(SHAPEFILE):
                layers[name] = partial(_with_gdal, file, copy, None, most_areas)
        elif "json" in copy.suffix and "\0" in file.start:
            raise file.wrong_encoding()
        elif is_map(file):
            layers[name] = partial(_geojson, file, _json_text(file, most_areas))
    if not layers:
        raise TownwatchError(
            f"there are no shapes in {listed(names, 3) or 'that folder'}.",
            "use GeoJSON, a shapefile or a GeoPackage, any of which QGIS can export",
        )
    return layers


def _in_degrees(shapes: Any, crs: str | None, file: str) -> Any:
    if crs and not re.fullmatch(WGS_84, crs):
        import pyproj

        try:
            transformer = pyproj.Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
        except pyproj.exceptions.ProjError:
            raise TownwatchError(
                f"the coordinate system {crs[:80]!r} is not known.", "name it by its code, such as --crs EPSG:27700"
            ) from None
        shapes = shapely.transform(shapes, transformer.transform, interleaved=False)
    lon, lat = np.abs(shapely.get_coordinates(shapes)).max(axis=0, initial=0)
    if lon <= 90 < lat <= 180:
        raise TownwatchError(f"{file} looks to have latitude before longitude.", "export it with longitude first")
    if not (lon <= 180.001 and lat <= 90):
        problem = f"do not fit {crs[:80]}" if crs else "are not degrees, and it declares no coordinate system"
        raise TownwatchError(f"the coordinates in {file} {problem}.", "name the right one, such as --crs EPSG:27700")
    return shapes


def _saved(file: File, path: Path) -> Path:
    with path.open("wb") as copy:
        copy.writelines(file.raw())
    return path


def _json_text(file: File, most_areas: int | None) -> bytes:
    """The whole file, refused as soon as it passes a limit. A record is what lies between two features' types."""
    chunks, features, record = [], 0, 0
    for chunk in file.chunks():
        first, *others = map(len, chunk.split(b'"Feature"'))
        if record + first > RECORD_LIMIT:
            raise file.too_long()
        features, record = features + len(others), others[-1] if others else record + first
        if most_areas and features > 2 * most_areas:  # the word may also be a field's value
            raise _too_many(file)
        chunks.append(chunk)
    return b"".join(chunks)


def _geojson(file: File, text: bytes) -> Layer:
    document = _parsed(file, text)
    top = document if isinstance(document, dict) else {"features": document}
    features = [top] if top.get("type") == "Feature" else top.get("features")
    if not isinstance(features, list) or "spatialReference" in top:
        raise TownwatchError(f"{file.name} is JSON, but has no GeoJSON features.", "export it as GeoJSON, as QGIS can")
    features = [feature if isinstance(feature, dict) else {} for feature in features]
    records = [_member(feature, "properties") | {FEATURE_ID: feature.get("id")} for feature in features]
    if _is_too_deep(records):
        raise _too_deep(file)
    names = dict.fromkeys(name for record in records for name in record)
    fields = {name: [_text(record.get(name)) for record in records] for name in names}
    declared = _member(_member(top, "crs"), "properties")
    crs = f"EPSG:{declared['code']}" if "code" in declared else _text(declared.get("name")) or None
    return Layer(file, np.array([_shape(feature.get("geometry")) for feature in features], object), fields, crs)


def _parsed(file: File, content: bytes) -> Any:
    """With the json module, since tools write NaN for a missing field, and faster parsers refuse that."""
    try:
        text = content.decode()
        if text.startswith("\x1e") or re.search(r"}\s*\n{", text):  # a feature to a line
            with suppress(ValueError):
                return [json.loads(line) for line in re.split("[\x1e\n]", text) if line.strip()]
        return json.loads(text)
    except UnicodeDecodeError:
        raise file.wrong_encoding() from None
    except RecursionError:
        raise _too_deep(file) from None
    except ValueError as error:
        raise TownwatchError(f"{file.name} is not valid JSON ({error}).", "export or download it again") from None


def _is_too_deep(values: list[Any]) -> bool:
    for _ in range(DEPTH_LIMIT):
        nested = (value.values() if isinstance(value, dict) else value for value in values)
        values = [inner for group in nested for inner in group if isinstance(inner, dict | list)]
    return bool(values)


def _member(parent: dict[str, Any], name: str) -> dict[str, Any]:
    return parent[name] if isinstance(parent.get(name), dict) else {}


def _shape(geometry: Any) -> Any:
    try:
        return shape(geometry)
    except AttributeError, LookupError, TypeError, ValueError, RecursionError, shapely.errors.ShapelyError:
        return None


def _text(value: Any) -> str:
    if value is None or value != value or isinstance(value, dict | list):
        return ""
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return text.encode(errors="replace").decode().replace("\0", "").strip()


def _with_gdal(file: File, path: Path, layer: str | None, most: int | None) -> Layer:
    options = {"layer": layer, "max_features": most and most + 1, "datetime_as_string": True}
    if path.suffix == ".shp":
        if missing := [part for part in (".shx", ".dbf") if not path.with_suffix(part).exists()]:
            raise TownwatchError(
                f"{file.name} has no {' or '.join(missing)} file beside it.", "keep all the shapefile's parts together"
            )
        with path.with_suffix(".dbf").open("rb") as table:
            declared = path.with_suffix(".cpg").exists() or table.read(30)[29:] != b"\0"
        if file.encoding != "utf-8" or not declared:
            options["encoding"] = file.encoding
    about, _, shapes, columns = _through_gdal(file, "raw.read", path, **options)
    fields = {name: list(map(_text, column.tolist())) for name, column in zip(about["fields"], columns)}
    return Layer(file, shapely.from_wkb(shapes, on_invalid="fix"), fields, about["crs"])


def _through_gdal(file: File, function: str, path: Path, **options: Any) -> Any:
    try:
        return pkgutil.resolve_name(f"pyogrio:{function}")(path, **options)
    except UnicodeError:
        raise file.wrong_encoding() from None
    except RuntimeError as error:
        reason = str(error).replace(str(path), file.name).rstrip(".")
        raise TownwatchError(f"{file.name} cannot be read: {reason}.", "export or download it again") from error


def _too_deep(file: File) -> TownwatchError:
    return TownwatchError(
        f"{file.name} has JSON nested deeper than the limit of {DEPTH_LIMIT}.", "check that this is the right file"
    )


def _too_many(file: File) -> TownwatchError:
    return TownwatchError(
        f"{file.name} has more than the limit of {MOST_AREAS:,} areas.", "cut it down to your city, or use larger areas"
    )
