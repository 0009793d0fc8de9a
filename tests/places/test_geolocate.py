import json

import pytest

from driver import inside, square
from townwatch_plugins.locators import names

PLACES = [
    {"name": "Larkmead Library", **inside(0)},
    {"name": "Vetch Street", **inside(1)},
    {"name": "Pennywhistle Pantry", **inside(2)},
    {"name": "Pennywhistle Pantry", **inside(3)},
    {"name": "Fennick", "kind": "city", **inside(3)},
]


@pytest.fixture
def town(tw):
    tw.add_areas(6)
    tw.ingest("places", PLACES)
    return tw


def placed(tw, *options):
    tw("geolocate", *options)
    return tw.rows("select post_id, area_id, method from post_areas order by 1, 2")


def add_tweets(tw, *tweets):
    common = {"user": {"id_str": "1"}, "created_at": "Sat Sep 28 18:05:23 +0000 2019"}
    lines = (json.dumps(common | {"id_str": str(number)} | tweet) for number, tweet in enumerate(tweets, 1))
    tw("ingest", "posts", tw.write("tweets.jsonl", "\n".join(lines)))


def boxed(west, south, east, north):
    ring = [[west, south], [east, south], [east, north], [west, north]]
    return {"place": {"bounding_box": {"type": "Polygon", "coordinates": [ring]}}}


def test_coordinates_come_first_and_two_names_count_for_both(town):
    town.add_posts(
        [
            {"id": "a", "text": "At Larkmead Library", **inside(5)},
            {"id": "b", "text": "RT @x: from Larkmead Library to Vetch Street"},
            {"id": "c", "text": "At Larkmead Library", "lat": 10, "lon": 10},
            {"id": "d", "text": "At Pennywhistle Pantry"},
        ]
    )
    assert placed(town) == [("a", "A05", "coordinates"), ("b", "A00", "names"), ("b", "A01", "names")]
    assert town.rows("select text, outcome from mentions where post_id = 'a'") == [("Larkmead Library", "located")]
    summary = town("geolocate").out
    assert "Larkmead Library (3)" in summary and "Pennywhistle Pantry (1)" in summary
    assert "Located 2 of 4 posts" in summary


def test_a_point_on_a_border_goes_to_one_area(town):
    town.add_posts([{"id": "a", "text": "hello", "lat": 50.005, "lon": square(0)[2]}])
    assert placed(town) == [("a", "A00", "coordinates")]


def test_swapped_coordinates_are_named(town):
    town.add_posts([{"text": "hello", "lat": inside(0)["lon"], "lon": inside(0)["lat"]}])
    assert "look swapped" in town("geolocate").out


def test_a_city_point_places_nothing_but_a_busy_venue_keeps_its_posts(town):
    town.add_posts(
        [{"text": f"Photo {n} @ Fennick, Portugal", **inside(0)} for n in range(60)]
        + [{"text": f"Goal {n} @ Teal Stadium", **inside(1)} for n in range(60)]
        + [{"text": f"Walk {n}", **inside(2, east=n / 100)} for n in range(1, 80)]
    )
    assert {area for _, area, _ in placed(town)} == {"A01", "A02"}
    assert len(placed(town, "--keep-city-points")) == 199


def test_a_box_counts_only_within_one_area(town):
    add_tweets(
        town,
        {"text": "small", **boxed(10.001, 50.001, 10.002, 50.002)},
        {"text": "wide", **boxed(10.001, 50.001, 10.015, 50.002)},
        {"text": "wide, on Vetch Street", **boxed(10.001, 50.001, 10.015, 50.002)},
    )
    assert placed(town) == [("1", "A00", "box"), ("3", "A01", "names")]


def test_replies_that_name_no_place_take_their_threads(town):
    texts = ["At Larkmead Library", "So quiet", "Agreed", "Try Pennywhistle Pantry", "Yes"]
    add_tweets(
        town, *({"text": text, "in_reply_to_status_id_str": str(n) if n else None} for n, text in enumerate(texts))
    )
    assert placed(town) == [("1", "A00", "names")]
    assert placed(town, "--threads") == [("1", "A00", "names"), ("2", "A00", "thread"), ("3", "A00", "thread")]


def test_only_new_posts_are_matched(town, monkeypatch):
    town.add_posts({"a": "At Larkmead Library"})
    town("geolocate")
    matched, match = [], names._mentions
    monkeypatch.setattr(names, "_mentions", lambda known, posts: matched.extend(posts[1]) or match(known, posts))
    town.add_posts({"b": "On Vetch Street"})
    assert placed(town) == [("a", "A00", "names"), ("b", "A01", "names")]
    assert matched == ["On Vetch Street"]


def test_located_only_keeps_the_posts_that_geolocate(town):
    rows = [
        {"id": "a", "text": "At Larkmead Library"},
        {"id": "b", "text": "hi", **inside(4)},
        {"id": "c", "text": "hi"},
    ]
    town.ingest("posts", [*rows, {"id": "d", "text": "ho"}], "--located-only", "--sample", 1)
    assert town.rows("select count(*) from posts") == [(3,)]
    assert placed(town) == [("a", "A00", "names"), ("b", "A04", "coordinates")]


def test_a_plugin_can_locate(town):
    town.write(
        "plugins/last.py",
        """from townwatch import Locator, hookimpl

class Last(Locator):
    def finder(self, workspace):
        return lambda posts: [[text[-3:]] for text in posts["text"]]

@hookimpl
def register_locators(register):
    register("last", Last)
""",
    )
    town.add_posts({"a": "in A04", "b": "At Larkmead Library, not A04"})
    options = ["--plugins-dir", "plugins", "--locators", "names,last"]
    assert placed(town, *options) == [("a", "A04", "last"), ("b", "A00", "names")]
    town.add_posts({"c": "in B99"})
    assert "locator last" in town.fails("geolocate", *options)


def test_corrections_survive_a_new_gazetteer_and_can_be_undone(town):
    town.add_posts({"a": "At Larkmead Library", "b": "meet at the veg", "c": "pennywhistle pantry", "d": "the big fen"})
    town("correct", "larkmead library", "--block")
    town("correct", "The Veg", "--alias-of", "vetch st")
    town("correct", "Big Fen", "--alias-of", "Fennick")
    town("correct", "The Pennywhistle Pantry", "--pin", "Ward 5")
    town.ingest("places", [*PLACES, {"name": "Teal Pool", **inside(4)}], "--replace")
    assert placed(town) == [("b", "A01", "names"), ("c", "A05", "names")]
    assert len(town.json("correct")["corrections"]) == 4
    town("correct", "Larkmead Library", "--undo")
    assert ("a", "A00", "names") in placed(town)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["Lark"], "one action"),
        (["Lark", "--block", "--undo"], "one action"),
        (["Lark", "--undo"], "has no correction"),
        (["Lark", "--alias-of", "Larkmead"], "try Larkmead Library"),
        (["Lark", "--pin", "nowhere"], "no area"),
        (["42", "--block"], "cannot be a name"),
    ],
)
def test_bad_corrections(town, words, cause):
    assert cause in town.fails("correct", *words)


def test_an_unknown_language_is_refused(town):
    town.add_posts({"a": "hello"})
    assert "language" in town.fails("geolocate", "--languages", "xx")


def test_a_gazetteer_with_no_usable_name_places_nothing(tw):
    tw.ingest("places", [{"name": "42"}, {"name": "!"}])
    tw.add_posts({"a": "at 42!"})
    assert placed(tw) == []


def test_a_pin_needs_no_gazetteer_and_does_not_outlive_its_area(tw):
    tw.add_areas(6)
    tw.add_posts({"a": "down the old fen"})
    tw("correct", "Old Fen", "--pin", "A05")
    assert placed(tw) == [("a", "A05", "names")]
    areas = json.loads((tw.folder / "areas.geojson").read_text("utf-8"))
    areas["features"].pop()
    tw("ingest", "areas", tw.write("fewer.geojson", json.dumps(areas)), "--replace")
    assert placed(tw) == []
    assert tw.rows("select outcome from mentions") == [("no_coordinates",)]
