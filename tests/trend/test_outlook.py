import numpy as np
import pytest

import townwatch
from driver import inside

FIGURES = "select type, area_id, lag, day, expected, low, high, normal, verdict from outlook order by 1, 2, 3"


def located(days, surge_from):
    """Four areas with two incidents a day each, until the first has eight."""
    random = np.random.default_rng(0)
    return [
        {"id": f"{day}-{area}-{n}", "date": day, "type": "theft", **inside(area)}
        for number, day in enumerate(days)
        for area in range(4)
        for n in range(random.poisson(8 if area == 0 and number >= surge_from else 2))
    ]


def test_the_city_outlook_beats_its_baselines_and_its_intervals_hold(tw, new_town):
    town = new_town(days=1000)
    tw.ingest("incidents", town.incidents())
    result = tw.json("outlook")
    [city] = result["backtest"]
    assert city["error"] < min(city["last_year_error"], city["last_four_error"])
    assert 0.85 <= city["coverage"] <= 0.95
    theft = [row for row in result["city"] if row["type"] == "theft"]
    assert [(row["first_day"], row["day"], row["verdict"]) for row in theft] == [
        ("2023-10-01", "2023-10-07", "normal"),
        ("2023-10-08", "2023-10-14", "normal"),
    ]
    assert theft[0]["expected"] == pytest.approx(5 * 80 + 2 * 120, rel=0.04)


def test_every_area_has_an_outlook_and_a_surge_is_above_normal(tw, new_town):
    tw.ingest("incidents", located(new_town(days=400).days, 360))
    tw.add_areas(5)
    assert "Ward 0" in tw("outlook", "--type", "theft").out
    rows = tw.rows("select area_id, verdict, expected from outlook where lag = 7 and area_id is not null order by 1")
    assert [verdict == "above" for _, verdict, _ in rows] == [True, False, False, False, False]
    assert rows[0][2] > 35 and rows[4][2] < 0.5


def test_a_replay_is_what_was_issued_that_day_and_both_are_scored(tw, new_town):
    days = new_town(days=200).days
    rows = located(days, 160)
    tw.add_areas(4)
    tw.ingest("incidents", [row for row in rows if row["date"] <= days[150]])
    tw("outlook", "--delay", 3)
    issued = tw.rows(FIGURES)
    assert tw.rows("select distinct made_on, actual from outlook_record") == [(days[153], None)]

    tw.ingest("incidents", rows)
    assert tw.json("outlook", "--as-of", days[153], "--delay", 3)["record"]["outlooks"] == 1
    assert tw.rows(FIGURES) == issued
    actual = sum(days[153] < row["date"] <= days[160] and "-1-" in row["id"][10:] for row in rows)
    assert tw.rows("select replay, actual from outlook_record where (type, area_id, lag) = ('theft', 'A01', 7)") == [
        (0, actual),
        (1, actual),
    ]
    assert tw.rows("select count(*) from forecasts") == [(len(issued),)]


def test_a_monthly_feed_has_two_months(tw):
    rows = [
        {"month": f"{2020 + n // 12}-{n % 12 + 1:02}", "type": "theft", "count": 300 + n * 7 % 30} for n in range(24)
    ]
    tw.ingest("incidents", rows)
    assert "2022-02" in tw("outlook").out
    assert tw.rows("select lag, day from outlook where type = 'total' order by 1") == [(1, "2022-01"), (2, "2022-02")]
    assert tw.json("outlook", "--as-of", "2021-06-15")["counts_through"] == "2021-05"


@pytest.mark.parametrize("day", ["2020-01-01", "2021-01-20", "2030-01-01"])
def test_a_day_that_cannot_be_replayed_gives_the_range(tw, town, day):
    assert "2021-01-04 to 2021-10-30" in tw.fails("outlook", "--as-of", day)


def test_the_report_takes_no_replay_for_a_forecast(tw, town):
    tw("outlook")
    assert "expect" in tw("report", "report.html").out
    tw("outlook", "--as-of", town.days[-30])
    tw("trend", "--lag", "1")
    findings = tw("report", "report.html").out
    assert "expect" not in findings and "The forecasts used no posts." in findings
    assert "This is a replay of" in (tw.folder / "report.html").read_text("utf-8")


def test_a_monthly_feed_refuses_a_day_far_past_its_counts(tw):
    months = [f"{year}-{month:02}" for year in (2020, 2021, 2022) for month in range(1, 13)]
    tw.ingest("incidents", [{"date": month, "type": "theft", "count": 100 + n % 7} for n, month in enumerate(months)])
    assert "months after the counts" in tw.fails("outlook", "--as-of", "2025-01-01")


def test_the_api_takes_one_name_for_a_list(tw, town):
    with townwatch.Workspace() as workspace:
        assert {row["type"] for row in townwatch.outlook(workspace, types="theft")["city"]} == {"theft"}
        assert townwatch.trend(workspace, types="theft", lags=1, features="calendar")["features"] == ["calendar"]
