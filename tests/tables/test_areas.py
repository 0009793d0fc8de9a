import gzip
import json
import shutil

import numpy as np
import pyogrio.raw
import pytest
import shapely

from driver import square

# A kilometre square in the British National Grid, by Trafalgar Square.
GRID_SQUARE = shapely.box(529_500, 180_000, 530_500, 181_000)
LONDON = pytest.approx((51.508, -0.128), abs=0.002)


def feature(shape, **properties):
    shape = shapely.box(*square(shape)) if isinstance(shape, int) else shape
    return {"type": "Feature", "properties": properties, "geometry": shape and shape.__geo_interface__}


def geojson(*features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features, **members})


def save_layer(path, **options):
    path.parent.mkdir(exist_ok=True)
    fields = [np.array([1]), np.array(["007"], object), np.array(["Café Row"], object)]
    options |= {"geometry_type": "Polygon", "crs": "EPSG:27700"}
    pyogrio.raw.write(path, shapely.to_wkb([GRID_SQUARE]), fields, ["OBJECTID", "WD21CD", "WD21NM"], **options)


def test_ids_and_names_are_found_among_other_fields(tw):
    tw.ingest(
        "areas", geojson(*(feature(n, STATEFP="06", BoroCode=1, GEOID20=f"060{n}", NAME=f"T{n}") for n in range(2)))
    )
    assert tw.rows("select id, name from areas") == [("0600", "T0"), ("0601", "T1")]


def test_fields_that_are_not_evident_must_be_named(tw):
    path = tw.write("a.geojson", geojson(feature(0, key=7.0, words="Hill", size=float("nan"))))
    assert "--id-field" in tw.fails("ingest", "areas", path)
    tw("ingest", "areas", path, "--id-field", "KEY", "--name-field", "words")
    assert tw.rows("select id, name from areas") == [("7", "Hill")]


@pytest.mark.parametrize("name", ["wards/wards.shp", "wards.zip", "wards", "wards.gpkg"])
def test_shapefiles_and_geopackages_are_reprojected(tw, name):
    save_layer(tw.folder / "wards/wards.shp")
    save_layer(tw.folder / "wards.gpkg")
    shutil.make_archive("wards", "zip", base_dir="wards")
    tw("ingest", "areas", name)
    assert tw.rows("select id, name from areas") == [("007", "Café Row")]
    assert tw.rows("select lat, lon from areas") == [LONDON]


def test_a_shapefile_says_which_part_is_missing(tw):
    save_layer(tw.folder / "wards.shp")
    (tw.folder / "wards.prj").unlink()
    assert "--crs" in tw.fails("ingest", "areas", "wards.shp")
    tw("ingest", "areas", "wards.shp", "--crs", "EPSG:27700")
    assert tw.rows("select lat, lon from areas") == [LONDON]
    (tw.folder / "wards.dbf").unlink()
    assert ".dbf" in tw.fails("ingest", "areas", "wards.shp")


def test_one_of_several_layers_must_be_chosen(tw):
    for layer in ("old", "new"):
        save_layer(tw.folder / "wards.gpkg", layer=layer)
    assert "--layer" in tw.fails("ingest", "areas", "wards.gpkg")
    assert tw.json("ingest", "areas", "wards.gpkg", "--layer", "new")["areas"] == 1


def test_geojson_may_declare_a_projection(tw):
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::27700"}}
    tw.ingest("areas", geojson(feature(GRID_SQUARE, id="a"), crs=crs))
    assert tw.rows("select lat, lon from areas") == [LONDON]


def test_faults_are_mended_and_named(tw):
    bow_tie = shapely.Polygon([(0, 0), (1, 1), (1, 0), (0, 1)])
    features = [feature(bow_tie, id="tie"), feature(0, id="twice"), feature(2, id="twice"), feature(2, id="over")]
    features += [feature(1, id="neighbour"), feature(None, id="nowhere")]
    result = tw.json("ingest", "areas", tw.write("a.geojson", geojson(*features)))
    assert (result["repaired"], result["repeated_ids"], result["overlaps"]) == (["tie"], ["twice"], [["over", "twice"]])
    assert tw.rows("select line, reason from skipped_rows") == [(6, "nowhere has no polygon")]
    assert shapely.from_geojson(tw.rows("select geometry from areas where id = 'tie'")[0][0]).area == 0.5


def test_the_same_areas_change_nothing_and_others_need_replace(tw):
    tw.add_areas(2)
    tw.ingest("covariates", "id,income\nA00,1\nA01,2\n")
    before = tw.dump()
    tw.add_areas(2)
    assert tw.dump() == before
    path = tw.write("new.geojson", geojson(feature(0, id="A00")))
    assert "--replace" in tw.fails("ingest", "areas", path)
    assert "A01" in tw("ingest", "areas", path, "--replace").err
    assert tw.rows("select area_id from covariates") == [("A00",)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,name\n1,a\n", "GeoJSON"),
        ('{"type": "FeatureCollection", "features": [', "not valid JSON"),
        ('{"type": "Topology"}', "no GeoJSON features"),
        (geojson(feature(shapely.Point(0, 0), id=1)), "no polygons"),
        (geojson(feature(shapely.box(34, -118, 35, -117), id=1)), "latitude before longitude"),
        (geojson(feature(0, id=1, name="Hill"), feature(1, id=1, name="Vale")), "Hill, Vale"),
        (geojson(feature(0, id=1, deep=json.loads("[" * 201 + "]" * 201))), "200"),
        (geojson(*[feature(None, id=1)] * 20_001), "20,000"),
        (gzip.compress(b'{"a": "') + gzip.compress(b"x" * (1 << 20)) * 2000, "16 MB"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_a_bad_file_is_refused_with_its_cause(tw, content, cause):
    assert cause in tw.fails("ingest", "areas", tw.write("bad.geojson", content))
