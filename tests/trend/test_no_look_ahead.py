"""Two workspaces agree up to a day, and differ in every count, post and series after it."""

import pytest

LAST_SHARED = 270
FEATURES = ["terms", "crime_terms", "sentiment", "topics", "temporal_topics", "doc2vec", "series", "calendar"]


def forecasts(tw, towns, delay, *options):
    """What each workspace forecast up to the last shared day, and what it forecast later."""
    first, other = towns
    day = first.days[LAST_SHARED]
    files = [
        ("incidents", first.incidents(), other.incidents(), "date", first.days[LAST_SHARED - delay]),
        ("series", first.weather(), other.weather(), "date", day),
        ("posts", first.posts(), [p | {"text": "riot police " + p["text"]} for p in other.posts()], "created_at", day),
    ]
    for changed in (False, True):
        (tw.folder / "tw.db").unlink()
        tw("init")
        for kind, rows, others, column, last in files:
            later = [row for row in (others if changed else rows) if row[column][:10] > last]
            tw.ingest(kind, [row for row in rows if row[column][:10] <= last] + later)
        tw("trend", "--type", "assault", "--lag", "2", "--delay", delay, *options)
        sql = "select * from (select day, probability_up, expected, low, high from backtests)"
        sql += " join (select day, no_posts, majority, weekday, mean_reversion from baseline_backtests) using (day)"
        yield tw.rows(f"{sql} where day <= ?", day), tw.rows(f"{sql} where day > ?", day)


def assert_no_look_ahead(runs):
    (early, late), (early_again, late_again) = runs
    assert len(early) == 31 and early == early_again
    assert late != late_again


@pytest.mark.parametrize("feature", FEATURES)
def test_each_feature_set(tw, new_town, feature):
    options = ["--features", feature, "--classifier", "svc", "--validation", "progressive", "--refit-every", 30]
    options += ["--sample", 400] * (feature not in ("series", "calendar"))
    assert_no_look_ahead(forecasts(tw, (new_town(), new_town(seed=1)), 0, *options))


@pytest.mark.parametrize(
    ("delay", "options"), [(0, ""), (7, "--window 3"), (2, "--validation progressive --refit-every 10 --history 150")]
)
def test_the_default_forecaster(tw, new_town, delay, options):
    assert_no_look_ahead(forecasts(tw, (new_town(), new_town(seed=1)), delay, *options.split()))
