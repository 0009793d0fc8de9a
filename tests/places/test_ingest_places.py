import numpy as np
import osmium
import pyogrio.raw
import pytest
import shapely

from driver import inside

NODES = {1: (10.001, 50.005), 2: (10.004, 50.005), 3: (10.008, 50.005), 4: (10.041, 50.005), 5: (10.044, 50.005)}
NODES |= {6: (10.012, 50.002), 7: (10.018, 50.002), 8: (10.015, 50.008)}


def tags(**pairs):
    return "".join(f'<tag k="{key}" v="{value}"/>' for key, value in pairs.items())


def way(number, nodes, **pairs):
    return f'<way id="{number}">' + "".join(f'<nd ref="{node}"/>' for node in nodes) + tags(**pairs) + "</way>"


OSM = "\n".join(
    [
        '<?xml version="1.0"?><osm version="0.6">',
        *(f'<node id="{number}" lon="{lon}" lat="{lat}"/>' for number, (lon, lat) in NODES.items()),
        '<node id="9" lon="10.025" lat="50.005">' + tags(name="Teal Museum", alt_name="Tealhouse;Quillery") + "</node>",
        '<node id="10" lon="40" lat="5">' + tags(name="Far Tavern") + "</node>",
        way(1, [1, 2], name="Vetch Street", highway="residential"),
        way(2, [2, 3, 99], name="Vetch Street", highway="residential"),
        way(3, [4, 5], name="Vetch Street", highway="residential"),
        way(4, [6, 7, 8, 6]),
        '<relation id="1"><member type="way" ref="4" role="outer"/>',
        tags(name="Sorrel Park", type="multipolygon", leisure="park") + "</relation>",
        '<relation id="2"><member type="way" ref="1" role=""/>' + tags(name="Bus 9", type="route") + "</relation>",
        "</osm>",
    ]
)
GEONAMES = "1\tTeal Pool\tTeal Pool\tTealbad\t50.005\t10.005\tS\tPOOL\tXX" + "\t" * 6 + "0\t\t5\tUTC\t2020-01-01\n"


def as_pbf(tw):
    with osmium.SimpleWriter(tw.folder / "town.osm.pbf") as writer:
        for thing in osmium.FileProcessor(tw.write("town.osm", OSM)):
            writer.add(thing)
    return (tw.folder / "town.osm.pbf").read_bytes()


@pytest.mark.parametrize("binary", [False, True])
def test_openstreetmap(tw, binary):
    tw.add_areas(6)
    result = tw.json("ingest", "places", tw.write("extract", as_pbf(tw) if binary else OSM))
    assert result["far_from_areas"] == 1
    assert tw.rows("select name, has_extent from places order by 1") == [
        ("Sorrel Park", 1),
        ("Teal Museum", 0),
        ("Vetch Street", 1),
        ("Vetch Street", 1),
    ]
    tw.add_posts({"a": "In Sorrel Park", "b": "At the Quillery", "c": "On Vetch St"})
    tw("geolocate")
    assert tw.rows("select area_id, outcome from mentions order by post_id") == [
        ("A01", "located"),
        ("A02", "located"),
        (None, "ambiguous"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        GEONAMES,
        "name,lat,lon\nTeal Pool,50.005,10.005\n",
        "Places in town\n\nName;Latitude;Longitude\nTeal Pool;50,005;10,005\n",
        '{"type": "Feature", "properties": {"NAME": "Teal Pool"},'
        ' "geometry": {"type": "Point", "coordinates": [10.005, 50.005]}}',
    ],
)
def test_formats_give_the_same_place_and_load_once(tw, content):
    path = tw.write("places.txt", content)
    tw("ingest", "places", path)
    before = tw.dump()
    tw("ingest", "places", path)
    assert tw.rows("select name, lat, lon from places") == [("Teal Pool", 50.005, 10.005)]
    assert tw.dump() == before


@pytest.mark.parametrize("header", ["", "name\n"])
def test_names_alone_need_no_areas(tw, header):
    tw("ingest", "places", tw.write("names.txt", header + "Teal Pool\nSorrel Park\nElm Hall, Fennick\n"))
    tw.add_posts({"a": "At Teal Pool"})
    tw("geolocate")
    assert tw.rows("select count(*) from places") == [(3,)]
    assert tw.rows("select text, outcome from mentions") == [("Teal Pool", "no_coordinates")]


def test_broken_rows_are_counted(tw):
    rows = [{"name": "Teal Pool", **inside(0)}, {"name": "", **inside(0)}, {"name": "Elm", "lat": 950, "lon": 1}]
    tw.ingest("places", rows)
    assert tw.rows("select line from skipped_rows order by 1") == [(3,), (4,)]


def test_a_file_of_only_broken_rows_says_why(tw):
    message = tw.fails("ingest", "places", tw.write("places.csv", [{"name": "Elm", "lat": 950, "lon": 1}]))
    assert "no named places that can be read: " in message and "(line 2)" in message


def test_bad_files_leave_the_gazetteer_whole(tw):
    tw.add_areas(6)
    tw.ingest("places", [{"name": "Elm Hall", **inside(0)}])
    bad = {
        as_pbf(tw)[:-20]: "cut short",
        OSM[:-200]: "cut short",
        GEONAMES + GEONAMES[:30]: "cut short",
        "name,lat,lon\nFar Tavern,5,40\n": "far from the areas",
        "name,lat,lon\nTeal Pool,10.005,50.005\n": "swapped",
        "name,lat\nTeal Pool,50.005\n": "--lon-field",
        "what,lat,lon\nTeal Pool,50.005,10.005\n": "--name-field",
    }
    for content, cause in bad.items():
        assert cause in tw.fails("ingest", "places", tw.write("bad", content), "--replace")


@pytest.mark.parametrize("name", ["places.gpkg", "places.shp"])
def test_a_projected_layer_is_reprojected(tw, name):
    point, names = shapely.to_wkb([shapely.Point(111_319.49, 0)]), np.array(["Larkmead Hall"], object)
    pyogrio.raw.write(name, point, [names], ["name"], crs="EPSG:3857", geometry_type="Point")
    tw("ingest", "places", name)
    assert tw.rows("select name, round(lat, 4), round(lon, 4) from places") == [("Larkmead Hall", 0, 1)]
