import csv
import json
from zipfile import ZipFile

import polars as pl
import pyogrio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from driver import inside
from townwatch.exporting import defused

TEXTS = ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "{=1+1}", "<r>bold</r>", "https://example.org", "naïve 🎉"]


@pytest.fixture
def posts(tw):
    tw.add_posts([{"id": f"00{number}", "text": text, **inside(0)} for number, text in enumerate(TEXTS)])
    return tw


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_csv_defuses_formulas_and_nothing_else(posts):
    assert posts.json("export", "posts", "out.csv")["rows"] == len(TEXTS)
    rows = read_csv(posts.folder / "out.csv")
    assert [row["text"] for row in rows] == [f"'{text}" for text in TEXTS[:4]] + TEXTS[4:]
    assert rows[0]["id"] == "000"


@given(st.text(), st.floats(allow_nan=False, allow_infinity=False))
def test_defused_text_is_kept_whole_and_numbers_are_left_alone(text, number):
    for start in ("=", " =", "@", "\t"):
        assert defused(start + text) == f"'{start}{text}"
    assert defused(text).endswith(text)
    assert defused(number) == number and defused(str(number)) == str(number)


def test_xlsx_keeps_text_as_text(posts):
    posts("export", "posts", "out.XLSX")
    sheet = pl.read_excel(posts.folder / "out.XLSX")
    assert (sheet["text"].to_list(), sheet["id"][0], sheet["lat"][0]) == (TEXTS, "000", inside(0)["lat"])
    with ZipFile(posts.folder / "out.XLSX") as workbook:
        assert b"<f>" not in workbook.read("xl/worksheets/sheet1.xml")


def test_xlsx_refuses_what_excel_would_cut(tw):
    tw.add_posts({"1": "long " * 7000})
    assert "an Excel cell holds 32,767" in tw.fails("export", "posts", "out.xlsx")
    assert not list(tw.folder.glob("*.xlsx"))


@pytest.mark.parametrize(("view", "shape"), [("ranking", "Polygon"), ("areas", "Polygon"), ("places", "Point")])
def test_geojson_opens_in_gdal(studied, view, shape):
    rows = studied.json("export", view, "out.geojson")["rows"]
    layer = pyogrio.read_info("out.geojson")
    assert (layer["features"], layer["crs"]) == (rows, "EPSG:4326")
    assert "name" in layer["fields"] and "geometry" not in layer["fields"]
    features = json.loads((studied.folder / "out.geojson").read_bytes())["features"]
    assert all(feature["geometry"]["type"].endswith(shape) for feature in features)


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.geojson"])
def test_only_an_earlier_export_is_overwritten(posts, name):
    mine = posts.write(name, "my,own\n1,2\n")
    assert "--replace" in posts.fails("export", "posts", name)
    assert mine.read_text("utf-8") == "my,own\n1,2\n"
    posts("export", "posts", name, "--replace")
    posts.add_posts({"new": "One more"})
    assert posts.json("export", "posts", name)["rows"] == len(TEXTS) + 1


def test_a_stale_view_is_made_again(tw):
    tw.add_areas(2)
    tw.add_posts([{"id": "1", "text": "first", **inside(0)}])
    tw("geolocate")
    tw.add_posts([{"id": "2", "text": "second", **inside(1)}])
    tw("export", "post_areas", "out.csv")
    assert [row["area_id"] for row in read_csv(tw.folder / "out.csv")] == ["A00", "A01"]


def test_bad_requests(posts):
    assert "try ranking" in posts.fails("export", "rankings", "out.csv")
    assert "no view named" in posts.fails("export", "_posts", "out.csv")
    assert "run tw rank" in posts.fails("export", "ranking", "out.csv")
    assert ".geojson" in posts.fails("export", "posts", "out.pdf")
    assert "no folder" in posts.fails("export", "posts", "missing/out.csv")
    assert "no area or point" in posts.fails("export", "sources", "out.geojson")


def test_stale_features_are_made_again(town):
    town("featurize", "sentiment")
    town.add_posts({"late": "A lovely street"})
    town("export", "post_sentiment", "scores.csv")
    assert "\nlate,vader," in (town.folder / "scores.csv").read_text("utf-8")
