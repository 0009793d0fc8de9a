"""The matcher, on one made-up town."""

import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import townwatch as tw
from driver import area_id, inside, square
from townwatch.geolocation.names.characters import spelled
from townwatch.geolocation.names.lexicon import lexicon
from townwatch.geolocation.names.loading import load_gazetteer
from townwatch.geolocation.names.mentions import find_mentions
from townwatch.geolocation.names.words import cut, keys_of


def feature(geometry, coordinates, **properties):
    return {"type": "Feature", "properties": properties, "geometry": {"type": geometry, "coordinates": coordinates}}


def at(area, **where):
    point = inside(area, **where)
    return [point["lon"], point["lat"]]


def point(name, area, kind=None, **where):
    return feature("Point", at(area, **where), name=name, kind=kind)


def ward(number):
    west, south, east, north = square(number)
    ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
    return feature("Polygon", [ring], id=area_id(number), name=f"Ward {number}")


PLACES = [
    point("Larkmead Library", 0),
    point("Café Zöllner", 1),
    point("St. Oswin's Church", 2),
    point("The Copper Kettle", 3),
    point("Brindlewick", 4, "suburb"),
    point("Good Morning", 5),
    point("Fennick", 9, "city"),
    point("Lisbon", 9),
    point("Gorsebank Farm", -1),
    *(point("Pennywhistle Pantry", area) for area in (0, 4, 10)),
    point("Twin Bakery", 11, east=0.1),
    point("Twin Bakery", 11, east=0.9),
    feature("LineString", [at(6), at(11)], name="Quillon Road"),
    feature("LineString", [at(2), at(14)], name="North Tansy Avenue"),
    feature("LineString", [at(12, east=0.2), at(12, east=0.8)], name="Vetch Street"),
]


@pytest.fixture(scope="module")
def gazetteer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    for name, features in (("areas", [ward(number) for number in range(18)]), ("places", PLACES)):
        (folder / name).write_text(json.dumps({"type": "FeatureCollection", "features": features}), "utf-8")
    with tw.Workspace.create(folder / "tw.db", "Europe/Lisbon") as workspace:
        tw.ingest_areas(workspace, folder / "areas")
        tw.ingest_places(workspace, folder / "places")
        return load_gazetteer(workspace, ["en"])


def found(gazetteer, *texts):
    mentions = find_mentions(gazetteer, pl.Series(texts, dtype=pl.String))
    rows = mentions.select("text", "start_char", "end_char", pl.coalesce("area_id", "outcome")).rows()
    return [(texts[row][start:end], fate) for row, start, end, fate in rows]


CASES = {
    "studying at larkmead library": [("larkmead library", "A00")],
    "👩‍👩‍👧 🇵🇹 &amp; LARKMEAD LIBRARY!": [("LARKMEAD LIBRARY", "A00")],
    "Larkmead Library's roof leaks": [("Larkmead Library", "A00")],
    "lunch at cafe zollner": [("cafe zollner", "A01")],
    "lunch at Cafe\u0301 Zo\u0308llner.": [("Cafe\u0301 Zo\u0308llner", "A01")],
    "Bells of Saint Oswins Church": [("Saint Oswins Church", "A02")],
    "Tea at Copper Kettle": [("Copper Kettle", "A03")],
    "#LarkmeadLibrary #larkmeadlibrary": [("LarkmeadLibrary", "A00"), ("larkmeadlibrary", "A00")],
    "#SaveLarkmeadLibrary": [("LarkmeadLibrary", "A00")],
    "#brindlewickfloods": [("brindlewick", "A04")],
    "I'm at @LarkmeadLibrary": [("@LarkmeadLibrary", "A00")],
    "thanks @LarkmeadLibrary https://example.org/Brindlewick": [],
    "Fire at 12 Vetch St. today": [("12 Vetch St", "A12")],
    "Pothole near Vetch again": [("Vetch", "A12")],
    "Traffic on Quillon Rd": [("Quillon Rd", "too_large")],
    "Crash at Quillon Rd & Tansy Ave": [("Quillon Rd & Tansy Ave", "A08")],
    "Crash at Quillon and Tansy": [("Quillon and Tansy", "A08")],
    "Queue at Pennywhistle Pantry": [("Pennywhistle Pantry", "ambiguous")],
    "Pennywhistle Pantry in Brindlewick": [("Pennywhistle Pantry", "A04"), ("Brindlewick", "A04")],
    "Pennywhistle Pantry near Larkmead Library": [("Pennywhistle Pantry", "A00"), ("Larkmead Library", "A00")],
    "Bread from Twin Bakery": [("Twin Bakery", "A11")],
    "Larkmead Library in Brindlewick": [("Larkmead Library", "A00"), ("Brindlewick", "too_large")],
    "From Larkmead Library to Vetch Street": [("Larkmead Library", "A00"), ("Vetch Street", "A12")],
    "Good morning everyone": [("Good morning", "ordinary_phrase")],
    "Brunch at Good Morning": [("Good Morning", "A05")],
    "Rain in Fennick": [("Fennick", "too_large")],
    "Just arrived at Lisbon": [("Lisbon", "too_large")],
    "Lambs at Gorsebank Farm": [("Gorsebank Farm", "outside")],
    "Shelter at Orrinshaw Elementary off Hwy 6": [
        ("Orrinshaw Elementary", "no_coordinates"),
        ("Hwy 6", "no_coordinates"),
    ],
    "": [],
}


@pytest.mark.parametrize("text", CASES)
def test_mentions(gazetteer, text):
    assert found(gazetteer, text) == CASES[text]


@settings(max_examples=15)
@given(st.lists(st.sampled_from([*CASES, "at", "Larkmead", "Library", "Quillon Road and", "@", "12", "#"]), max_size=3))
def test_texts_in_a_batch_do_not_affect_each_other(gazetteer, texts):
    together = found(gazetteer, *texts)
    assert together == [mention for text in texts for mention in found(gazetteer, text)]


@settings(max_examples=25)
@given(st.text(), st.text())
def test_offsets_hold_among_any_characters(gazetteer, before, after):
    assert ("Larkmead Library", "A00") in found(gazetteer, f"{before} ! at Larkmead Library ! {after}")


@given(st.lists(st.text(), max_size=5))
def test_words_are_in_order_and_their_offsets_give_their_letters(texts):
    words = cut(texts, lexicon()).filter(pl.col("role") != "link")
    spans = words.select("text", "start", "end").rows()
    assert spans == sorted(spans)
    assert all(0 <= start < end <= len(texts[row]) for row, start, end in spans)
    assert spelled([texts[row][start:end] for row, start, end in spans]).values.tolist() == words["written"].to_list()


def test_keys_ignore_spelling_but_not_letters():
    keys = keys_of(["Große Straße & Fifth Ave.", "GROSSE STRASSE and 5th Avenue", "Grosse Strasse and 6th Avenue"])
    assert keys[0] == keys[1] != keys[2]
