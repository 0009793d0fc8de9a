from pathlib import Path

import pytest
from sklearn.metrics import f1_score

EXAMPLES = Path(__file__).parents[2] / "examples"
ONE = ("--type", "assault", "--lag", "2")
PLUGIN = """
from dataclasses import dataclass
import numpy as np
from townwatch import Forecast, Forecaster, hookimpl

@dataclass(frozen=True)
class Guess(Forecaster):
    chance: float = 0.9

    def forecast(self, past, now):
        return Forecast(%s)

@hookimpl
def register_forecasters(register):
    register("guess", Guess)
"""


def with_plugin(tw, answer):
    folder = tw.write("plugins/guess.py", PLUGIN % answer).parent
    return "--plugins-dir", folder, "trend", "--classifier", "guess", *ONE


def test_without_posts_the_count_model_beats_the_simple_rules(tw, town):
    assert tw.json("trend")["verdict"] == "No posts were used."
    [(cells, model, *rules, coverage, helped)] = tw.rows(
        "select count(*), avg(macro_f1), avg(majority_f1), avg(weekday_f1), avg(mean_reversion_f1), avg(coverage),"
        " sum(posts_help) from trend_scores"
    )
    assert (cells, helped) == (21, 0)
    assert model > max(rules)
    assert 0.85 < coverage < 0.96
    assert tw.rows("select made_on, day, low < expected and expected < high from forecasts where lag = 7") == 3 * [
        ("2021-10-30", "2021-11-06", 1)
    ]
    assert "Up to date" in tw("trend").err


@pytest.mark.parametrize(("window", "delay"), [(1, 0), (5, 0), (5, 3)])
def test_labels_and_scores_follow_from_the_counts(tw, town, window, delay):
    tw("trend", *ONE, "--window", window, "--delay", delay)
    days, actual, predicted = zip(*tw.rows("select day, actual_up, predicted_up from backtests order by day"))
    sums = [town.counts["assault"][max(n + 1 - window, 0) : n + 1].sum() for n in range(300)]
    assert list(days) == town.days[240:-2]
    assert list(actual) == [sums[n + 2] > sums[n] for n in range(240, 298)]
    assert tw.rows("select macro_f1 from trend_scores") == [
        (pytest.approx(f1_score(actual, predicted, average="macro")),)
    ]


def test_posts_help_only_at_the_planted_type_and_lag(tw, new_town):
    town = new_town(days=900)
    tw.ingest("incidents", town.incidents())
    tw.add_posts(town.posts())
    assert "assault at lag 2" in tw("trend", "--type", "assault", "--type", "theft", "--lag", "1-3").out
    assert tw.rows("select type, lag from trend_scores where posts_help") == [("assault", 2)]
    assert tw.rows("select distinct macro_f1 - baseline_f1 from trend_scores where type = 'theft'") == [(0,)]


def test_a_series_improves_the_forecast_and_is_no_credit_to_posts(tw, town):
    tw("trend", *ONE)
    [(before,)] = tw.rows("select brier from trend_scores")
    tw.ingest("series", town.weather())
    tw("trend", *ONE)
    [(after, helped)] = tw.rows("select brier, posts_help from trend_scores")
    assert after < 0.8 * before and not helped


def test_windows_and_feature_sets_are_compared_and_topics_are_dated(tw, town):
    tw.add_posts(town.posts())
    sets = ("--features", "temporal_topics", "--compare", "calendar", "--compare", "terms,sentiment")
    tw("trend", *ONE, *sets, "--window", "1,3", "--classifier", "svc", "--partition", "6", "--novelty", "0")
    scores = {(f, w): score for f, w, score in tw.rows('select features, "window", macro_f1 from trend_comparison')}
    assert len(scores) == 6
    assert scores["terms,sentiment", 1] > scores["calendar", 1] + 0.1
    assert tw.rows("select appeared, count(*) from temporal_topics group by 1") == [("2021-01", 30), ("2021-07", 30)]
    assert tw.rows("select 1 from temporal_topics where top_words like '%harbour%'")


def test_a_topic_that_was_there_before_is_not_kept_again(tw, town):
    new = [{"id": n, "created_at": town.days[200 + n % 50], "text": "tram strike picket"} for n in range(300)]
    tw.add_posts(town.posts() + new)
    tw("trend", *ONE, "--features", "temporal_topics", "--partition-topics", "3", "--novelty", "0.8")
    [(appeared, words)] = tw.rows("select appeared, top_words from temporal_topics where appeared > '2021-01'")
    assert (appeared, set(words.split(", ")[:3])) == ("2021-07", {"tram", "strike", "picket"})


def test_gaps_and_a_last_part_day_are_not_low_counts(tw, new_town):
    town = new_town()
    town.counts["theft"][-1] = town.counts["assault"][-1] = 3
    stray = {"date": "1970-01-01", "type": "theft", "count": 1}
    tw.ingest("incidents", [stray, *(row for row in town.incidents() if row["date"] != town.days[260])])
    notes = tw("trend", *ONE).err
    assert f"Leaving out {town.days[-1]}" in notes and "stray" in notes
    assert [day for (day,) in tw.rows("select day from backtests")] == [
        town.days[n] for n in range(240, 297) if n not in (258, 260)
    ]
    assert tw.rows("select made_on from forecasts") == [(town.days[-2],)]


def test_a_last_day_that_stops_in_the_evening_is_a_part_day(tw, new_town):
    days = new_town(days=70).days
    rows = [{"date": f"{day} {hour:02}:00", "type": "theft"} for day in days for hour in range(24) for _ in range(3)]
    tw.ingest("incidents", rows[:-12])
    assert tw.json("trend", "--lag", "1")["made_on"] == days[-2]


def test_months_are_forecast_by_month_in_any_dataset(tw):
    rows = [
        {"month": f"{2019 + n // 12}-{n % 12 + 1:02}", "type": "noise", "count": 900 + n * 37 % 90} for n in range(36)
    ]
    tw.ingest("incidents", rows, "--dataset", "311")
    tw("trend", "--dataset", "311", "--type", "NOISE")
    assert tw.rows("select made_on, day from forecasts") == [("2021-12", f"2022-0{n}") for n in (1, 2, 3)]


def test_posts_that_cover_part_of_the_history_are_tested_on_their_own_days(tw, town):
    tw.add_posts(town.posts()[:2000])
    assert tw.json("trend", *ONE)["first_test_day"] == town.days[160]
    assert tw.rows("select max(day) from backtests") == [(town.days[199],)]


def test_a_plugin_featurizer_works_unchanged(tw, town):
    tw.add_posts(town.posts())
    tw("--plugins-dir", EXAMPLES, "trend", *ONE, "--features", "tone", "--long", "40")
    assert tw.rows("select macro_f1 > baseline_f1 from trend_scores") == [(1,)]


def test_a_plugin_forecaster_takes_options(tw, town):
    tw(*with_plugin(tw, "np.full(len(now), self.chance)"), "--chance", "0.2")
    assert tw.rows("select distinct probability_up, predicted_up, expected from backtests") == [(0.2, 0, None)]


@pytest.mark.parametrize("answer", ["1 / 0", "[0.5, 0.5]", "np.full(len(now), np.nan)", "np.full(len(now), 2)", "None"])
def test_a_faulty_forecaster_is_named_and_spoils_nothing(tw, town, answer):
    tw("trend", *ONE)
    assert "forecaster guess" in tw.fails(*with_plugin(tw, answer))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--type arson", "total, theft, assault"),
        ("--dataset 311", "choose from crime"),
        ("--until 2021-01", "2021-01-04 to 2021-10-30"),
        ("--since 2030", "2021-01-04 to 2021-10-30"),
        ("--test-from 2030", "2021-01-04 to 2021-10-30"),
        ("--lag 80", "can be scored"),
        ("--lag 0", "--lag cannot be 0"),
        ("--lag 7-1", "--lag cannot be"),
        ("--history 3", "too short"),
        ("--refit-every 5", "--validation progressive"),
        ("--features words", "terms"),
        ("--features terms", "no posts"),
        ("--features series", "tw ingest series"),
        ("--novelty 0.5", "not an option"),
    ],
)
def test_bad_input_is_explained(tw, town, options, cause):
    assert cause in tw.fails("trend", *options.split())


def test_posts_from_other_dates_give_both_ranges(tw, town):
    tw.add_posts([{"id": 1, "created_at": "2015-06-01", "text": "hello"}])
    assert "(2015-06-01 to 2015-06-01) and the incidents (2021-01-04 to 2021-10-30) share no dates" in tw.fails("trend")
