import html
import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

import townwatch
from driver import area_id, inside
from townwatch.reporting.charts import Chart, Line, Scale
from townwatch.reporting.results import Results


def text_of(path):
    return html.unescape(Path(path).read_text("utf-8"))


def test_it_opens_with_the_findings_and_stands_alone(studied):
    page = text_of("report.html")
    sections = [
        "Findings",
        "Map",
        "Ranking",
        "Evaluation",
        "Alerts",
        "Forecasts",
        "Data coverage",
        "Settings",
        "Limits",
    ]
    assert re.findall("<h2>(.*?)</h2>", page) == sections
    opening = page.partition("<h2>Map")[0]
    [(verdict,)] = studied.rows("select sentence from evaluation_verdict")
    [(highest,)] = studied.rows("select name from ranking where rank = 1")
    assert verdict.partition(":")[0] in opening and highest in opening and "synthetic" in opening
    assert not re.search(r'<script|src=|href="(?!data:)|url\(|@import', page)


def test_it_holds_no_post_or_author(studied):
    page = text_of("report.html")
    assert not any(value in page for post in studied.rows("select text, author from posts limit 500") for value in post)


def test_history_has_a_gap_where_a_period_had_too_few_authors(studied):
    sql = "select area_id, count(*) from signals where signal = 'sentiment' and authors >= 5 group by 1 order by 2"
    area, periods = studied.rows(sql)[0]
    with townwatch.Workspace() as workspace:
        values = Results(workspace).history(area)["Mood of posts"].lines[0].values
    assert len(values) - values.count(None) == periods < 12


def test_it_ranks_a_new_survey_and_follows_a_changed_one(tw):
    tw.add_areas(24)
    for sign, lowest in ((1, "Ward 0"), (-1, "Ward 23")):
        tw.ingest(
            "survey", [{"id": area_id(n), "safety": sign * n} for n in range(24)], "--measure=safety", "--replace"
        )
        ranking, *_ = tw.json("report", "out.html", "--title", "Tiny <town>")["findings"]
        assert f"highest, and {lowest}," in ranking
    assert "<h1>Tiny &lt;town&gt;</h1>" in Path("out.html").read_text("utf-8")


def test_bad_requests(tw):
    assert "nothing to report" in tw.fails("report", "out.html")
    assert ".html" in tw.fails("report", "out.pdf")


def test_it_leaves_another_page_alone(studied):
    mine = studied.write("mine.html", "<!doctype html>\n<p>Mine")
    assert "--replace" in studied.fails("report", mine)
    assert mine.read_text("utf-8").endswith("Mine")


@given(st.lists(st.none() | st.floats(-1e9, 1e9), max_size=8))
def test_a_scale_covers_its_values_with_a_few_distinct_labels(values):
    scale = Scale(values)
    assert all(0 <= scale(value) <= 100 for value in values if value is not None)
    assert 2 <= len({scale.label(tick) for tick in scale.ticks}) == len(scale.ticks) <= 8


def test_a_gap_breaks_a_line():
    line = Line("counts", [0, 10, None, 5, 5])
    strokes = Chart("abcde", [line]).path(line).split("M")[1:]
    assert [re.findall(r"([\d.]+),", stroke) for stroke in strokes] == [["0.0", "25.0"], ["75.0", "100.0"]]


def test_results_keep_their_measure_when_another_comes(studied):
    studied("ingest", "survey", "survey.csv", "--measure", "trust", "--name", "another")
    studied("explain", "SYN001")
    assert "On trust," in studied("report", "report.html").out


def test_a_single_period_is_no_history(tw):
    tw.add_areas(1)
    tw.add_posts([{"author": n, "created_at": "2022-03-01", "text": f"Good day {n}", **inside(0)} for n in range(9)])
    tw("monitor", "--period", "year")
    assert tw.rows("select distinct period from signals") == [("2022",)]
    with townwatch.Workspace() as workspace:
        assert Results(workspace).history(area_id(0)) == {}
