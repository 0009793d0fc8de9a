from driver import area_id


def test_before_any_survey_the_plan_spreads_out(tw):
    tw.add_areas(36)
    picks = [int(row["area_id"][1:]) for row in tw.json("plan", "--budget", "5")["areas"]]
    assert len({(area // 6 < 3, area % 6 < 3) for area in picks}) == 4
    left = [share for (share,) in tw.rows("select uncertainty_left from survey_plan")]
    assert 1 > left[0] > left[1] > left[-1] > 0


def test_the_plan_goes_where_the_survey_has_not(tw):
    tw.add_areas(36)
    tw.ingest("survey", [{"id": area_id(area), "trust": area % 6} for area in range(12)], "--measure", "trust")
    assert tw.json("plan", "--budget", "1")["areas"][0]["area_id"] >= "A24"
    assert sorted(row["area_id"] for row in tw.json("plan", "--budget", "99")["areas"]) == [
        area_id(area) for area in range(12, 36)
    ]


def test_with_every_area_surveyed_it_picks_the_least_known(tw):
    tw.add_areas(12)
    rows = [{"id": area_id(area), "trust": area * 5 % 12, "n": 2 if area == 7 else 200} for area in range(12)]
    tw.ingest("survey", rows, "--measure", "trust", "--reports", "n")
    assert tw.json("plan", "--budget", "1")["areas"][0]["area_id"] == "A07"


def test_a_budget_must_buy_something(tw):
    assert "--budget cannot be 0" in tw.fails("plan", "--budget", "0")
    assert "tw ingest areas" in tw.fails("plan", "--budget", "3")
