import random

import pytest

from driver import area_id, inside

ITEMS = ("--items", "a,b", "--name", "trust")
ANY_COUNT = (*ITEMS, "--min-reports", "1")


@pytest.fixture
def town(tw):
    tw.add_areas(12)
    return tw


def values(town):
    return [value for (value,) in town.rows("select value from survey order by area_id")]


def test_a_value_for_each_area_keeps_its_units(town):
    town.ingest("survey", "Area;Trust;n\nA00;61,5%;40\nWard 1;48%;\nA02;n/a;3\n", "--measure", "trust")
    assert town.rows("select measure, wave, area_id, value, reports from survey") == [
        ("trust", "", "A00", 61.5, 40),
        ("trust", "", "A01", 48, None),
    ]
    assert town.rows("select line, reason from skipped_rows") == [(4, "it has no Trust")]


def test_waves_stand_side_by_side_in_order_of_time(town):
    town.ingest("survey", "id,t\nA00,1\nA01,2\n", "--measure", "t")
    path = town.write("again.csv", "id,t\nA00,2\nA01,1\n")
    assert "--wave" in town.fails("ingest", "survey", path, "--measure", "t")
    for wave in ("Jan 2021", "wave 10", "May 2020", "wave 9", "April 2020"):
        result = town.json("ingest", "survey", path, "--measure", "t", "--wave", wave)
    assert result["waves"] == ["", "wave 9", "wave 10", "April 2020", "May 2020", "Jan 2021"]


def test_reports_are_averaged_and_thin_areas_left_out(town):
    rows = ["A00,1,3"] * 4 + ["A00,5,"] + ["A01,4,4"] * 5 + ["A01,,"] + ["A02,5,5"] * 4
    path = town.write("r.csv", "\n".join(["id,a,b", *rows]))
    assert town.json("ingest", "survey", path, *ITEMS)["too_few_reports"] == ["A02"]
    assert town.rows("select value, reports, spread from survey") == [(2.6, 5, pytest.approx(1.8**0.5)), (4, 5, 0)]
    assert town.rows("select skipped from sources where kind = 'survey'") == [(5,)]
    before = town.dump()
    town("ingest", "survey", path, *ITEMS)
    assert town.dump() == before


def test_weights_reversed_items_and_missing_codes(town):
    table = "id,a,b,w\nA00,10,0,3\nA00,2,99,1\nA00,7,7,0\nA01,5,5,1\n"
    town.ingest("survey", table, *ANY_COUNT, "--scale", "0-10", "--reverse", "b", "--missing", "99", "--weight", "w")
    assert town.rows("select value, reports, effective_reports from survey") == [(8, 2, 1.6), (5, 1, 1)]


def test_a_person_counts_once_in_each_area(town):
    table = "who,id,a,b\np,A00,5,5\np,A00,5,5\np,A00,5,5\nq,A00,1,1\np,A01,2,2\n"
    town.ingest("survey", table, *ANY_COUNT, "--respondent", "who")
    assert town.rows("select value, reports from survey") == [(3, 2), (2, 1)]


@pytest.mark.parametrize(
    ("answers", "options", "expected"),
    [
        (["Strongly disagree", "tend to disagree", "Neither agree nor disagree", "AGREE STRONGLY"], [], [1, 2, 3, 5]),
        (["Not at all likely", "Not very likely", "Fairly likely", "Don't know"], [], [1, 2, 4]),
        (["Disagree", "Somewhat disagree", "Somewhat agree", "Strongly agree"], ["--scale", "1-7"], [2, 3, 5, 7]),
        (["1 - Never", "Often (4)", "3"], [], [1, 4, 3]),
        (["None", "Lots"], ["--answers", "none,a few,lots"], [1, 3]),
    ],
)
def test_answers_may_be_words(town, answers, options, expected):
    rows = [{"id": area_id(number), "a": answer, "b": answer} for number, answer in enumerate(answers)]
    town.ingest("survey", rows, *ANY_COUNT, *options)
    assert values(town) == expected


def test_reports_may_be_placed_by_coordinates(town):
    points = [inside(0), inside(1), {"lat": 10.005, "lon": 50.005}]
    done = town.ingest("survey", [{"id": n, **point, "a": n, "b": n} for n, point in enumerate(points, 1)], *ANY_COUNT)
    assert town.rows("select area_id, value from survey") == [("A00", 1), ("A01", 2)]
    assert "swapped" in done.err


def test_reliability_and_agreement_tell_signal_from_noise(town):
    draw = random.Random(0)

    def report(area, signal):
        return {"id": area_id(area), **{item: signal * area + draw.randint(0, 3) for item in "ab"}}

    for signal, (low, high) in {1: (0.9, 1), 0: (-0.3, 0.3)}.items():
        rows = [report(area, signal) for area in range(12) for _ in range(30)]
        options = (*ITEMS, "--scale", "0-14", "--replace")
        result = town.json("ingest", "survey", town.write("r.csv", rows), *options)
        assert low < result["reliability"] <= high and low < result["split_half_tau"] <= high
        assert town.json("ingest", "survey", town.write("r.csv", rows[::-1]), *options) == result | {"changed": False}


def test_an_item_that_should_be_reversed_is_named(town):
    rows = [{"id": area_id(n), "a": n % 5 + 1, "b": n % 5 + 1, "c": 5 - n % 5} for n in range(12)]
    assert "against the others: c." in town.ingest("survey", rows, *ANY_COUNT, "--items", "a,b,c").err


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ("id,a,b\nA00,1,2\n", [], "--measure or --items"),
        ("id,a,b\nA00,1,2\n", ["--measure", "c"], "no column named 'c'"),
        ("id,a,b\nZ1,1,2\n", ["--measure", "a"], "matches an area"),
        ("id,a,b\nA00,3,2\nA01,3,2\n", ["--measure", "a"], "constant"),
        ("id,a,b\nA00,3,2\nA00,4,2\n", ["--measure", "a"], "--items a"),
        ("id,a,b\nA00,high,2\n", ["--measure", "a"], "not a number"),
        ("id,a,b\nA00,1,2\n", ["--items", "a,b"], "--name"),
        ("id,a,b\nA00,1,2\nA00,1,9\n", ITEMS, "9 (line 3, item b) is outside the scale"),
        ("id,a,b\nA00,1,meh\n", ITEMS, "--answers"),
        ("id,a,b\nA00,1,2\n", ITEMS, "--min-reports"),
        ("id,a,b\nA00,,\n", ITEMS, "no report answers"),
        ("lat,lon,a,b\n1,1,1,2\n", ITEMS, "in no area"),
    ],
)
def test_a_bad_survey_is_refused_with_its_cause(town, table, options, cause):
    assert cause in town.fails("ingest", "survey", town.write("s.csv", table), *options)


def test_two_answers_never_share_a_step(town):
    file = town.write("s.csv", "id,a,b\nA00,Very safe,Very safe\nA01,Extremely safe,Unsafe\n")
    assert "'Extremely safe' and 'Very safe'" in town.fails("ingest", "survey", file, *ANY_COUNT)


def test_waves_must_be_coded_alike(town):
    first = "id,a,b\nA00,Agree,Agree\nA01,Neutral,Neutral\n"
    second = first + "A02,Somewhat agree,Agree\n"
    town.ingest("survey", first, *ANY_COUNT, "--wave", "2022")
    later = ["ingest", "survey", town.write("later.csv", second), *ANY_COUNT, "--wave", "2024"]
    assert "'agree' is 4.33 in this file, but 4 in the wave 2022" in town.fails(*later)
    assert "the scale is 0 to 10" in town.fails(*later, "--scale", "0-10")

    answers = ["--answers", "neutral,somewhat agree,agree"]
    town.ingest("survey", first, *ANY_COUNT, "--wave", "2022", *answers, "--replace")
    town(*later, *answers)
    assert town.rows("select value from survey where area_id = 'A00'") == [(3,), (3,)]
