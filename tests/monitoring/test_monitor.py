import random
from datetime import date, datetime, timedelta

import pytest

from driver import area_id, inside
from townwatch.monitoring.foresight import wave_end

AREAS = 12
CALM = ["a lovely walk", "nice coffee", "waiting for the bus", "dull weather", "new shop"]
TROUBLE = "another robbery, awful and unsafe"
PLUGIN = """
from dataclasses import dataclass
from townwatch import Averages, Featurizer, hookimpl

@dataclass(frozen=True, kw_only=True)
class Dogs(Featurizer):
    reads_text = True

    def fit(self, sample):
        return Averages(["barking"], lambda posts: [["woof" in text] for text in posts.texts])

@hookimpl
def register_featurizers(register):
    register("dogs", Dogs)
"""


def posts(text_of=lambda area, year, author: None, years=(2018, 2019, 2020), authors=30):
    """`text_of` may replace a calm post."""
    rng = random.Random(0)
    return [
        {
            "author": f"{area}-{year}-{author}",
            "created_at": f"{year}-05-10",
            "text": text_of(area, year, author) or rng.choice(CALM),
            **inside(area),
        }
        for area in range(AREAS)
        for year in years
        for author in range(authors)
    ]


def in_one_place(text):
    return lambda area, year, author: text if (area, year) == (3, 2020) and author < 20 else None


def alerts(tw):
    return tw.rows("select area_id, period, signal, sign(change) from alerts order by 1, 2, 3")


@pytest.fixture
def city(tw):
    tw.add_areas(AREAS)
    return tw


def test_trouble_in_one_area_is_an_alert(city):
    city.add_posts(posts(in_one_place(TROUBLE)))
    out = city("monitor", "--period", "year").out
    assert alerts(city) == [("A03", "2020", "crime_talk", 1), ("A03", "2020", "sentiment", -1)]
    assert city.rows("select round(value, 3), authors from alerts where signal = 'crime_talk'") == [(0.667, 30)]
    assert "Ward 3" in out and "2 alerts in 48 comparisons" in out
    assert "Up to date" in city("monitor", "--period", "year").err


def test_trouble_in_the_whole_city_is_not(city):
    city.add_posts(posts(lambda area, year, author: TROUBLE if year == 2020 and author < 20 else None))
    assert "No alerts" in city("monitor", "--period", "year").out


def test_one_loud_author_is_not_a_trend(city):
    rant = [{"author": "loud", "created_at": "2020-06-01", "text": f"{TROUBLE} {n}", **inside(3)} for n in range(300)]
    city.add_posts(posts() + rant)
    city("monitor", "--period", "year")
    assert alerts(city) == []
    assert city.rows("select max(value) from signals where signal = 'crime_talk'") == [(pytest.approx(1 / 31),)]


def test_nothing_rests_on_fewer_than_five_authors(city):
    city.add_posts(posts(years=[2019], authors=5) + posts(years=[2020], authors=4) + [{"text": "When?", **inside(0)}])
    done = city("monitor", "--period", "year")
    assert city.rows("select distinct period, authors from signals") == [("2019", 5)]
    assert "Left out 48 of 108" in done.err and "no time" in done.err and "No area has a second year" in done.out


@pytest.mark.parametrize(("period", "label"), [("year", "2019"), ("quarter", "2019-Q4"), ("month", "2019-12")])
def test_periods_follow_the_local_calendar(no_workspace, period, label):
    tw = no_workspace
    tw("init", "--timezone", "America/New_York")
    tw.add_areas(1)
    tw.add_posts([{"created_at": "2020-01-01T03:00:00Z", "text": text, **inside(0)} for text in CALM])
    tw("monitor", "--period", period)
    assert tw.rows("select distinct period from signals") == [(label,)]


def test_a_plugin_s_featurizer_works_unchanged(city):
    city.write("plugins/dogs.py", PLUGIN)
    city.add_posts(posts(in_one_place("woof woof")))
    city("--plugins-dir", "plugins", "monitor", "--period", "year", "--features", "dogs,terms")
    assert {("A03", "2020", "dogs/barking", 1), ("A03", "2020", "terms/woof", 1)} <= set(alerts(city))
    assert {area for area, *_ in alerts(city)} == {"A03"}


def test_incidents_are_rates_so_a_gap_in_the_feed_is_no_fall(city):
    days = [date(2020, 1, 1) + timedelta(n) for n in range(121) if not 40 <= n < 60]
    rows = [
        {"date": day, "type": "noise", **inside(area, east=0.1 + n / 10)}
        for day in days
        for area in range(AREAS)
        for n in range(5 if (area, day.month) == (5, 4) else 1)
    ]
    city.ingest("incidents", rows, "--dataset", "311")
    city("monitor", "--period", "month")
    assert alerts(city) == [("A05", "2020-04", "incidents/311", 1)]
    assert city.rows("select distinct round(value) from signals order by 1") == [(30,), (150,)]


def test_bad_input(city):
    assert "tw ingest posts" in city.fails("monitor")
    city.add_posts(posts(authors=2))
    assert "--period year" in city.fails("monitor")
    assert "try sentiment" in city.fails("monitor", "--features", "sentimnt")
    assert "no measure named" in city.fails("monitor", "--measure", "trust")


def add_wave(tw, label, values, measure="trust"):
    rows = [{"id": area_id(area), measure: value} for area, value in enumerate(values)]
    tw.ingest("survey", rows, "--measure", measure, "--wave", label)


def kind_posts(levels):
    """In each area and year, as many authors of 30 are kind as its level says."""
    return posts(lambda area, year, author: "lovely kind neighbours" if author < levels[year][area] else None, levels)


BEFORE = [2, 20, 8, 14, 26, 5, 17, 11, 23, 4, 28, 13]
AFTER = [12, 9, 10, 26, 21, 1, 25, 3, 29, 18, 14, 12]


def test_the_estimate_from_posts_follows_the_survey(city):
    city.add_posts(kind_posts({2018: BEFORE, 2019: BEFORE}))
    add_wave(city, "2019", BEFORE)
    city("monitor", "--period", "year")
    estimates = dict(city.rows("select area_id, value from signals where signal = 'estimate' and period = '2019'"))
    assert min(BEFORE) < estimates["A00"] < estimates["A03"] < estimates["A10"] < max(BEFORE)


def test_several_measures_need_a_choice_only_for_the_estimate(city):
    city.add_posts(posts())
    add_wave(city, "2019", BEFORE)
    add_wave(city, "2019", AFTER, "safety")
    assert "--measure" in city("monitor").err
    assert "estimate" in city("monitor", "--measure", "safety").out


@pytest.mark.parametrize(("later_posts", "saw_it"), [(AFTER, True), (BEFORE, False)])
def test_whether_the_posts_saw_the_second_wave_coming(city, later_posts, saw_it):
    city.add_posts(kind_posts({2018: BEFORE, 2020: later_posts, 2021: AFTER}))
    add_wave(city, "2018", BEFORE)
    add_wave(city, "2020", AFTER)
    assert city.json("monitor", "--period", "year")["waves"]["posts_saw_it"] is saw_it
    assert city.rows("select change from wave_changes order by area_id") == [(b - a,) for a, b in zip(BEFORE, AFTER)]


def test_intervals_of_changes_come_from_the_reports(city):
    for wave, lows in (("2018", [1, 2] * 6), ("2020", [3, 4] + [1, 2] * 5)):
        rows = [{"area_id": area_id(a), "q": low + n % 2} for a, low in enumerate(lows) for n in range(20)]
        city.ingest("survey", rows, "--items", "q", "--name", "trust", "--wave", wave)
    out = city("monitor").out
    margin = 1.645 * (2 * 0.25 / 19) ** 0.5
    assert city.rows("select low, high from wave_changes limit 1") == [pytest.approx((2 - margin, 2 + margin))]
    assert "rose in 2 and fell in 0 of 12" in out and "cannot be judged" in out


@pytest.mark.parametrize(
    ("label", "next_day"),
    [
        ("2018", "2019-01-01"),
        ("2017-2018", "2019-01-01"),
        ("2020-03", "2020-04-01"),
        ("2020-Q2", "2020-07-01"),
        ("September 2021", "2021-10-01"),
    ],
)
def test_a_wave_ends_with_the_period_that_its_label_names(label, next_day):
    assert wave_end(label, "UTC") == datetime.fromisoformat(f"{next_day}T00:00Z").timestamp()


def test_waves_without_dates_split_the_posts_in_half(city):
    city.add_posts(kind_posts({2018: BEFORE, 2020: AFTER}))
    add_wave(city, "wave 1", BEFORE)
    add_wave(city, "wave 2", AFTER)
    out = city("monitor").out
    assert "older half" in out and "The posts saw it coming" in out


def test_waves_that_lie_before_all_the_posts_cannot_be_judged(city):
    city.add_posts(posts())
    add_wave(city, "2001", BEFORE)
    add_wave(city, "2002", AFTER)
    assert "cannot be judged" in city("monitor").out
