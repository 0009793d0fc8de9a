"""Covariates and series, and how rows find their areas."""

import json

import pytest
import shapely

from driver import square

TRACTS = {"06037000100": "St. Mary's", "06037000200": "Côte & Vale", "06037000300": "Hill", "06037000400": "Hill"}


def add_areas(tw, names):
    shapes = (shapely.box(*square(number)).__geo_interface__ for number in range(len(names)))
    features = [{"properties": {"id": area, "name": names[area]}, "geometry": next(shapes)} for area in names]
    tw.ingest("areas", json.dumps({"features": features}))


@pytest.fixture
def tracts(tw):
    add_areas(tw, TRACTS)
    return tw


@pytest.mark.parametrize(
    "table",
    [
        "tract,income\n6037000100,1\n6037000200.0,2\n",
        "Neighbourhood,income\nST MARYS,1\ncote and vale,2\n",
        "income,where\n1,06037000100\n2,06037000200\n",
        "id,name,income\n1,St. Mary's,1\n2,Côte & Vale,2\n",
    ],
)
def test_rows_name_their_area_by_id_or_name(tracts, table):
    tracts.ingest("covariates", table)
    assert tracts.rows("select * from covariates") == [("06037000100", "income", 1), ("06037000200", "income", 2)]


def test_a_census_export(tracts):
    tracts.ingest(
        "covariates",
        "GEO_ID,NAME,B19013_001E,B19013_001M,\nGeography,Geographic Area Name,Estimate!!Income,Margin of Error,\n"
        '1400000US06037000100,Tract 1,"250,000+",***,\n1400000US06037000200,Tract 2,-666666666,-222222222,\n'
        "1400000US06037000300,Tract 3,41000,900,\n",
    )
    expected = [("06037000100", "B19013_001E", 250_000), ("06037000300", "B19013_001E", 41_000)]
    assert tracts.rows("select * from covariates") == expected
    assert not tracts.rows("select * from skipped_rows")


def test_what_is_lost_is_listed_with_a_cause(tracts):
    done = tracts.ingest("covariates", "id,a,b\n06037999900,1,1\nHill,2,2\n06037000100,lots,3\n06037000200,4,4\n")
    assert "another census year" in done.err and "06037000300" in done.out
    assert tracts.rows("select line from skipped_rows") == [(2,), (3,), (4,)]
    assert tracts.rows("select name, value from covariates") == [("a", 4), ("b", 3), ("b", 4)]


def test_row_numbers_are_not_taken_for_ids(tw):
    add_areas(tw, {"1": "North", "2": "South", "3": "East"})
    tw.ingest("covariates", "id,name,a\n1,South,20\n2,North,10\n3,Eest,30\n")
    assert tw.rows("select area_id, value from covariates") == [("1", 10), ("2", 20)]


def test_lost_zeros_are_not_guessed_between_two_areas(tw):
    add_areas(tw, {"01": "North", "001": "South"})
    assert "fits several areas" in tw.fails("ingest", "covariates", tw.write("c.csv", "id,a\n1,5\n"))


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("id,a\n6.037E+09,1\n", "rounded"),
        ("id,a\nE05000026,1\n", "ids such as 06037000100"),
        ("x,y\n1,2\n", "--id-field"),
        ("id,a\n06037000100,1\n06037000100,2\n", "lines 2 and 3"),
        ("id,a\n06037000100,high\n", "no column of figures"),
        ("tract,name,a\n06037000200,St. Mary's,1\n", "name different areas"),
    ],
)
def test_bad_covariates_are_refused_with_their_cause(tracts, table, cause):
    assert cause in tracts.fails("ingest", "covariates", tracts.write("c.csv", table))


def test_covariates_add_up_and_overwriting_needs_replace(tw):
    assert "tw ingest areas" in tw.fails("ingest", "covariates", tw.write("c.csv", "id,a\nA00,1\n"))
    tw.add_areas(2)
    tw.ingest("covariates", "id,a\nA00,1\nA01,2\nA09,3\n")
    before = tw.dump()
    tw("ingest", "covariates", "covariates.csv")
    assert tw.dump() == before
    tw.ingest("covariates", "id,b,c\nA00,7,8\n", "--columns", "b")
    assert "--replace" in tw.fails("ingest", "covariates", tw.write("c.csv", "id,A\nA00,5\n"))
    tw("ingest", "covariates", "c.csv", "--replace")
    assert tw.rows("select * from covariates") == [("A00", "a", 5), ("A00", "b", 7)]


@pytest.mark.parametrize(
    "table",
    [
        "month,rate\n2020-01,4\n2020-02,5\n2020-03,6\n",
        "observation_date,rate\n2020-01-01,4\n2020-02-01,5\n2020-03-01,6\n",
        "when;rate\n31.01.2020;4,0\n29.02.2020;5,0\n31.03.2020;6,0\n",
        "Year,Month,rate\n2020,1,4\n2020,2,5\n2020,3,6\n",
        "Year,Month,rate\n2020,January,4\n2020,February,5\n2020,March,6\n",
        "Year,Period,rate\n2020,M01,4\n2020,M02,5\n2020,M03,6\n",
    ],
)
def test_a_monthly_series(tw, table):
    tw.ingest("series", table)
    assert tw.rows("select * from series") == [("rate", f"2020-0{month}", month + 3) for month in (1, 2, 3)]


def test_a_daily_series_keeps_its_days_and_counts_its_gaps(no_workspace):
    tw = no_workspace
    tw("init", "--timezone", "America/Chicago")
    path = tw.write("s.csv", "date,rain\n2020-01-01T00:00Z,1\n2020-01-02T00:00Z,-99\n2020-01-05T00:00Z,0\nTotal,1\n")
    result = tw.json("ingest", "series", path, "--missing", "-99")
    assert (result["gaps"], result["skipped"]) == (2, 1)
    assert tw.rows("select day, value from series") == [("2020-01-01", 1), ("2020-01-05", 0)]


def test_a_revised_series_replaces_only_its_own_dates(tw):
    tw.ingest("series", "date,rain\n2020-01-01,1\n2020-01-02,2\n")
    path = tw.write("later.csv", "date,rain\n02/01/2020,3\n03/01/2020,4\n")
    assert "--date-format" in tw.fails("ingest", "series", path)
    assert "--replace" in tw.fails("ingest", "series", path, "--date-format", "DD/MM/YYYY")
    tw("ingest", "series", path, "--date-format", "DD/MM/YYYY", "--replace")
    assert tw.rows("select value from series") == [(1,), (3,), (4,)]
    assert "by day" in tw.fails("ingest", "series", tw.write("months.csv", "date,rain\n2021-01,3\n"))
