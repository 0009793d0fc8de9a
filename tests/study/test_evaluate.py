"""`tw evaluate` on a made-up city of 30 areas."""

import random
import shutil

import pytest

from driver import area_id, inside

AREAS = 30
KIND = ["lovely", "calm", "friendly", "clean", "green", "safe"]
UNKIND = ["awful", "noisy", "rude", "dirty", "grim", "scary"]
QUICK = ["--features", "distance,covariates,terms", "--trees", "20"]
PLUGINS = """
from dataclasses import dataclass
import numpy as np
from townwatch import Estimate, Ranker, hookimpl

def ranker(scores):
    @dataclass(frozen=True, kw_only=True)
    class Custom(Ranker):
        def estimate(self, city, survey, areas):
            return Estimate(scores(survey, areas))
    return Custom

def recall(survey, areas):
    known = dict(zip(survey.areas, survey.values))
    return np.array([known.get(area, 0) for area in areas])

@hookimpl
def register_rankers(register):
    register("recall", ranker(recall))
    register("raises", ranker(lambda survey, areas: 1 / 0))
    register("short", ranker(lambda survey, areas: np.zeros(1)))
    register("nan", ranker(lambda survey, areas: areas * np.nan))

@hookimpl
def register_metrics(register):
    register("top", lambda survey, scores, margin: float(survey[scores.argmax()] >= survey.max() - margin))
    register("raises", lambda survey, scores, margin: 1 / 0)
    register("short", lambda survey, scores, margin: scores)
    register("nan", lambda survey, scores, margin: np.nan)
"""


def shuffled(seed):
    return random.Random(seed).sample(range(AREAS), AREAS)


MOOD, WEALTH, NOISE = shuffled(1), shuffled(2), shuffled(3)


def posts():
    """Each area's posts tell its mood, and have a word of their own."""
    draw = random.Random(0)
    for area in range(AREAS):
        for number in range(40 + area):
            words = draw.choices(KIND if draw.random() * AREAS < MOOD[area] else UNKIND, k=4)
            yield {
                "id": f"{area}-{number}",
                "author": f"user{area}-{number}",
                "created_at": f"2022-03-{number % 28 + 1:02}T12:00:00Z",
                "text": " ".join([*words, f"corner{chr(97 + area // 6)}{chr(97 + area % 6)}", "street"]),
                **inside(area, east=draw.uniform(0.1, 0.9), north=draw.uniform(0.1, 0.9)),
            }


def add_survey(tw, values):
    tw.ingest("survey", [{"id": area_id(n), "trust": value} for n, value in enumerate(values)], "--measure", "trust")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return tmp_path_factory.mktemp("city") / "tw.db"


@pytest.fixture
def city(tw, saved, monkeypatch):
    """All but the survey. It is built once."""
    monkeypatch.setenv("TW_CORES", "1")
    if not saved.exists():
        tw.add_areas(AREAS)
        tw.add_posts(posts())
        rows = [{"id": area_id(n), "wealth": WEALTH[n], "Population": 1000 + n * 7 % 11} for n in range(AREAS)]
        tw.ingest("covariates", rows)
        tw.ingest("places", [{"name": f"Cafe {n}", **inside(n % 7)} for n in range(12)])
        tw("featurize", "terms")
        shutil.copy(tw.folder / "tw.db", saved)
    shutil.copy(saved, tw.folder / "tw.db")
    tw.write("plugins/custom.py", PLUGINS)
    return tw


def taus(tw):
    return dict(tw.rows("select method, kendall_tau from evaluation"))


def test_posts_that_tell_the_survey_are_said_to_help(city):
    add_survey(city, MOOD)
    assert "The posts helped" in city("evaluate", *QUICK).out
    found = taus(city)
    baselines = {"best_covariate", "coordinates", "population", "venue_count", "post_count", "user_count", "random"}
    assert set(found) == {"gp", "gp_without_posts", "rf", *baselines}
    assert found["gp"] > 0.6 and found["rf"] > 0.4 and abs(found["random"]) < 0.05
    assert city.rows("select posts_help, warning from evaluation_verdict") == [(1, None)]
    assert city.rows("select count(*) from evaluation where not low <= kendall_tau and kendall_tau <= high") == [(0,)]
    assert city.rows("select count(*) from evaluation_curves") == [(10 * 3 * 6,)]
    assert city.rows("select count(*) from evaluation_predictions") == [(9 * AREAS,)]
    bands = "select variable, sum(areas) from evaluation_bands where method = 'gp' and error > 0 group by 1"
    assert {name.lower(): areas for name, areas in city.rows(bands)} == dict.fromkeys(
        ["wealth", "population", "post count"], AREAS
    )
    assert "Up to date" in city("evaluate", *QUICK).err


def test_a_ranking_that_is_one_covariate_gets_a_warning(city):
    add_survey(city, [-wealth for wealth in WEALTH])
    out = city("evaluate", *QUICK, "--holdout", "region").out
    assert "little more than a map of wealth" in out and "The posts helped" not in out
    assert taus(city)["best_covariate"] == 1


def test_a_meaningless_survey_shows_skill_only_under_the_published_protocol(city):
    add_survey(city, NOISE)
    city("evaluate", *QUICK, "--protocol", "published")
    assert city.rows("select method from evaluation where low > 0") == []
    [(tau, shuffled_tau)] = city.rows("select kendall_tau, shuffled_tau from evaluation_published")
    assert min(tau, shuffled_tau) > 0.25


def test_a_ranker_never_sees_the_areas_that_it_is_tested_on(city):
    add_survey(city, MOOD)
    result = city.json("--plugins-dir", "plugins", "evaluate", "--classifier", "recall", "--metrics", "top", *QUICK[:2])
    assert taus(city)["recall"] == 0
    assert result["extra_metrics"]["top"]["gp"] > result["extra_metrics"]["top"]["random"]


def test_ablation_finds_the_feature_that_matters(city):
    add_survey(city, MOOD)
    city("featurize", "topics", "--topics", "3")
    city("evaluate", "--ablation", "--features", "distance,topics", "--trees", "20")
    rows = city.rows("select test, method, feature, wilcoxon_p < 0.05 from evaluation_ablation where gain_low > 0")
    assert sorted(rows) == [
        ("leave_one_out", "gp", "topics", None),
        ("leave_one_out", "rf", "topics", None),
        ("on_off", "rf", "topics", 1),
    ]


def test_availability_keeps_the_areas_with_the_most_posts(city):
    add_survey(city, MOOD)
    assert "top 20% is left out" in city("evaluate", "--availability", *QUICK).err
    rows = city.rows("select top_percent, areas, fewest_posts from evaluation_availability where method = 'rf'")
    assert rows == [(40, 12, 58), (60, 18, 52), (80, 24, 46), (100, 30, 40)]


def test_a_map_and_a_survey_are_enough(tw):
    tw.add_areas(AREAS)
    add_survey(tw, range(AREAS))
    out = tw("evaluate", "--trees", "20").out
    assert "No posts were used" in out and "No population baseline" in out
    assert set(taus(tw)) == {"gp", "gp_without_posts", "rf", "coordinates", "random"}
    assert taus(tw)["coordinates"] == 1
    assert "posts" in tw.fails("evaluate", "--trees", "20", "--availability")
    assert "none has a time" in tw.fails("evaluate", "--protocol", "published")


@pytest.mark.parametrize("name", ["raises", "short", "nan"])
@pytest.mark.parametrize(("kind", "option"), [("ranker", "--classifier"), ("metric", "--metrics")])
def test_a_faulty_plugin_is_named_and_spoils_nothing(city, kind, option, name):
    add_survey(city, MOOD)
    words = ["--plugins-dir", "plugins", "evaluate", "--features", "covariates", option, name]
    assert f"the {kind} {name} failed" in city.fails(*words)


@pytest.mark.parametrize(
    ("areas", "options", "cause"),
    [
        (9, [], "too few areas"),
        (12, ["--classifier", "forest"], "no ranker named 'forest'"),
        (12, ["--metrics", "tau"], "no metric named 'tau'"),
        (12, ["--gamma", "2"], "has the option --gamma"),
        (12, ["--tie", "-1"], "--tie cannot be"),
        (12, ["--seed", "-1"], "--seed cannot be"),
        (12, ["--classifier", "gp", "--protocol", "published"], "for pairwise classifiers"),
    ],
)
def test_bad_input_is_explained(city, areas, options, cause):
    add_survey(city, MOOD[:areas])
    assert cause in city.fails("evaluate", *options)


def test_rank_takes_a_classifier_and_says_what_tuning_chose(city):
    add_survey(city, MOOD[:20])
    assert "Tuning chose --cost" in city("rank", "--classifier", "lr", "--tune", "--features", "terms").err
    ranked = [area for (area,) in city.rows("select area_id from ranking where not surveyed order by rank")]
    moods = [MOOD[int(area[1:])] for area in ranked]
    assert len(moods) == 10 and sum(moods[:5]) > sum(moods[5:])


def test_a_survey_with_one_odd_value_is_still_evaluated(city):
    add_survey(city, [1] * 9 + [2])  # One fold leaves only equal values to learn from.
    city("evaluate", *QUICK)
    assert city.rows("select posts_help from evaluation_verdict") == [(0,)]


def test_posts_alone_are_compared_with_knowing_nothing(city):
    add_survey(city, MOOD)
    assert city.json("evaluate", "--features", "terms", "--classifier", "")["posts_help"]
    assert taus(city)["gp_without_posts"] == 0
