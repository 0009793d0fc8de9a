"""Reads shapes and their fields from GeoJSON, shapefiles and GeoPackages."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from glob import escape
from pathlib import Path
from typing import Any

import orjson
import shapely
from shapely.geometry import shape

from townwatch.errors import TownwatchError, listed, unknown
from townwatch.ingest.files import RECORD_LIMIT, File, open_files

MOST_AREAS = 20_000
DEEPEST_JSON = 200
SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
SHAPEFILE, GEOPACKAGE = b"\0\0\x27\x0a", b"SQLite format 3"
FEATURE_ID = "feature id"


@dataclass
class Layer:
    file: File
    shapes: list[Any]  # None where there is none that can be read
    fields: dict[str, list[str]]  # empty text where a feature has no value
    crs: str | None


def read_layer(path: Path, encoding: str, layer: str | None = None) -> Layer:
    """The one layer of polygons in a file, folder or archive, or the one that is named."""
    parts = [path]
    if path.suffix.lower() in SHAPEFILE_PARTS and path.is_file():
        parts = [part for part in path.parent.glob(f"{escape(path.stem)}.*") if part.stem == path.stem]
        parts = [part for part in parts if part.suffix.lower() in SHAPEFILE_PARTS]
    layers: dict[str, Callable[[], Layer]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for number, file in enumerate(open_files(parts, encoding)):
            name = Path(file.name)
            copy = Path(scratch, str(name.with_suffix("")).encode().hex()[-200:] + name.suffix.lower())
            if file.head.startswith(GEOPACKAGE):
                copy = _saved(file, Path(scratch, f"{number}.gpkg"))
                layers |= {each: partial(_with_gdal, file, copy, each) for each in _polygon_layers(file, copy)}
            elif copy.suffix in SHAPEFILE_PARTS:
                _saved(file, copy)
                if copy.suffix == ".shp" and file.head.startswith(SHAPEFILE):
                    layers[file.name if name.stem in layers else name.stem] = partial(_with_gdal, file, copy, None)
            elif b"\0" in file.head[:4] and "json" in name.suffix.lower() and "\0" in file.start:
                raise file.wrong_encoding()
            elif file.start.lstrip().startswith(("{", "[", "\x1e")):
                layers[file.name if name.stem in layers else name.stem] = partial(_geojson, file, _json_text(file))
        if not layers:
            raise TownwatchError(
                f"{path} holds no polygons in GeoJSON, a shapefile or a GeoPackage.",
                "export the areas in one of those formats, as QGIS can",
            )
        if layer is None and len(layers) > 1:
            raise TownwatchError(f"{path} has several layers: {listed(layers)}.", "choose one with --layer")
        if layer is not None and layer not in layers:
            raise unknown("layer", layer, layers)
        return layers[layer or next(iter(layers))]()


def _saved(file: File, path: Path) -> Path:
    with path.open("wb") as copy:
        copy.writelines(file.raw())
    return path


def _json_text(file: File) -> bytes:
    """The whole file, refused as soon as it passes a limit. A record is what lies between two features' types."""
    chunks, features, record = [], 0, 0
    for chunk in file.chunks():
        first, *others = map(len, chunk.split(b'"Feature"'))
        if record + first > RECORD_LIMIT:
            raise file.too_long()
        features, record = features + len(others), others[-1] if others else record + first
        if features > 2 * MOST_AREAS:  # the word may also be a field's value
            raise _too_many(file)
        chunks.append(chunk)
    return b"".join(chunks)


def _geojson(file: File, text: bytes) -> Layer:
    document = _parsed(file, text)
    top = document if isinstance(document, dict) else {"features": document}
    features = [top] if top.get("type") == "Feature" else top.get("features")
    if not isinstance(features, list) or "spatialReference" in top:
        raise TownwatchError(f"{file.name} is JSON, but has no GeoJSON features.", "export it as GeoJSON, as QGIS can")
    if len(features) > MOST_AREAS:
        raise _too_many(file)
    features = [feature if isinstance(feature, dict) else {} for feature in features]
    records = [_member(feature, "properties") | {FEATURE_ID: feature.get("id")} for feature in features]
    if _is_too_deep(records):
        raise TownwatchError(
            f"{file.name} is nested more than {DEEPEST_JSON} deep.", "check that this is the right file"
        )
    names = dict.fromkeys(name for record in records for name in record)
    fields = {name: [_text(record.get(name)) for record in records] for name in names}
    declared = _member(_member(top, "crs"), "properties")
    crs = f"EPSG:{declared['code']}" if "code" in declared else _text(declared.get("name")) or None
    return Layer(file, [_shape(feature.get("geometry")) for feature in features], fields, crs)


def _parsed(file: File, text: bytes) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if "UTF-8" in error.msg:
            raise file.wrong_encoding() from None
        with suppress(orjson.JSONDecodeError):  # a feature to a line
            return [orjson.loads(line.strip(b"\x1e")) for line in text.splitlines() if line.strip()]
        raise TownwatchError(
            f"{file.name} is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}.",
            "export or download it again",
        ) from None


def _is_too_deep(values: list[Any]) -> bool:
    for _ in range(DEEPEST_JSON):
        nested = (value.values() if isinstance(value, dict) else value for value in values)
        values = [inner for group in nested for inner in group if isinstance(inner, dict | list)]
    return bool(values)


def _member(parent: dict[str, Any], name: str) -> dict[str, Any]:
    return parent[name] if isinstance(parent.get(name), dict) else {}


def _shape(geometry: Any) -> Any:
    try:
        return shape(geometry)
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError, shapely.errors.ShapelyError):
        return None


def _text(value: Any) -> str:
    if value is None or value != value or isinstance(value, dict | list):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _polygon_layers(file: File, path: Path) -> list[str]:
    import pyogrio

    layers = _through_gdal(file, pyogrio.list_layers, path)
    return [name for name, kind in layers if kind and "Point" not in kind and "Line" not in kind]


def _with_gdal(file: File, path: Path, layer: str | None) -> Layer:
    import pyogrio.raw

    options = {}
    if path.suffix == ".shp":
        if missing := [part for part in (".shx", ".dbf") if not path.with_suffix(part).exists()]:
            raise TownwatchError(
                f"{file.name} has no {' or '.join(missing)} file beside it.", "keep all the shapefile's parts together"
            )
        with path.with_suffix(".dbf").open("rb") as table:
            declared = path.with_suffix(".cpg").exists() or table.read(30)[29:] != b"\0"
        if file.encoding != "utf-8" or not declared:
            options["encoding"] = file.encoding
    about, _, shapes, columns = _through_gdal(
        file, pyogrio.raw.read, path, layer=layer, max_features=MOST_AREAS + 1, datetime_as_string=True, **options
    )
    if len(shapes) > MOST_AREAS:
        raise _too_many(file)
    fields = {name: list(map(_text, column.tolist())) for name, column in zip(about["fields"], columns)}
    return Layer(file, list(shapely.from_wkb(shapes, on_invalid="fix")), fields, about["crs"])


def _through_gdal(file: File, read: Callable[..., Any], path: Path, **options: Any) -> Any:
    try:
        return read(path, **options)
    except UnicodeError:
        raise file.wrong_encoding() from None
    except RuntimeError as error:
        reason = str(error).replace(str(path), file.name).rstrip(".")
        raise TownwatchError(f"{file.name} cannot be read: {reason}.", "export or download it again") from error


def _too_many(file: File) -> TownwatchError:
    return TownwatchError(
        f"{file.name} has more than the limit of {MOST_AREAS:,} areas.", "cut it down to your city, or use larger areas"
    )
