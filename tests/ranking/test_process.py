"""The maths of `gp`, on random cities."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from townwatch import City, Features, Survey
from townwatch.areas import Areas
from townwatch.ranking.base import ranks_of
from townwatch.ranking.from_posts import fit_on_posts
from townwatch.ranking.kernels import kernels_of
from townwatch.ranking.planning import choose_areas
from townwatch.ranking.process import Process
from townwatch.ranking.ranges import rank_ranges
from townwatch_plugins.pairs.distance import Distance
from townwatch_plugins.rankers.gp import GaussianProcess

SIZE = 60
EVERYWHERE = np.arange(SIZE)
seeds = st.integers(0, 10_000)
quickly = settings(max_examples=10)


def random_city(seed, reports=np.nan):
    """A city, its true values, and a noisy survey of its first half."""
    rng = np.random.default_rng(seed)
    (lat, lon), (wealth, mood, own) = rng.random((2, SIZE)), rng.normal(size=(3, SIZE))
    areas = Areas([str(area) for area in EVERYWHERE], [""] * SIZE, 50 + lat / 5, lon / 5)
    words = np.outer(mood, rng.normal(size=30)) + rng.normal(size=(SIZE, 30))
    features = {
        "covariates": Features(["wealth"], np.float32(5 + wealth[:, None])),
        "terms": Features([str(term) for term in range(30)], np.float32(words)),
    }
    authors = rng.integers(50, 500, SIZE)
    city = City(areas, authors, authors, features, {"distance": Distance().fit(areas, None)})
    truth = wealth + np.sin(5 * lat) + 0.6 * mood + 0.5 * own
    values = truth + rng.normal(0, 0.5, SIZE)
    return city, truth, Survey(EVERYWHERE, values, np.full(SIZE, reports)).take(np.arange(SIZE // 2))


def estimate(city, survey):
    return GaussianProcess().estimate_in_full(city, survey)


def test_intervals_and_rank_ranges_hold_nine_times_in_ten():
    held, ranked = [], []
    for seed in range(40):
        city, truth, survey = random_city(seed)
        found, again = estimate(city, survey), truth + np.random.default_rng(seed + 99).normal(0, 0.5, SIZE)
        best, worst = rank_ranges(found.score, found.error, 0)
        held.append((found.low <= again) & (again <= found.high))
        ranked.append((best <= ranks_of(truth)) & (ranks_of(truth) <= worst))
    assert 0.86 < np.mean(held) < 0.95
    assert 0.86 < np.mean(ranked) < 0.96


@quickly
@given(seeds, st.floats(1e-3, 1e6), st.floats(-1e3, 1e3))
def test_the_survey_keeps_its_units(seed, factor, shift):
    city, _, survey = random_city(seed)
    plain, scaled = estimate(city, survey), estimate(city, replace(survey, values=survey.values * factor + shift))
    assert (scaled.score - shift) / factor == pytest.approx(plain.score, abs=1e-4)
    assert (scaled.high - shift) / factor == pytest.approx(plain.high, abs=1e-4)


@quickly
@given(seeds)
def test_a_score_does_not_depend_on_which_others_are_asked_for(seed):
    city, _, survey = random_city(seed)
    some = EVERYWHERE[::-7]
    assert GaussianProcess().estimate(city, survey, some).score == pytest.approx(
        estimate(city, survey).score[some], abs=1e-5
    )


@quickly
@given(seeds)
def test_more_reports_earn_more_trust(seed):
    city, _, survey = random_city(seed, reports=20)
    survey.values[0] += 5
    scores = []
    for reports in (2, 200):
        survey.reports[0] = reports
        scores.append(estimate(city, replace(survey, spread=2.0)).score[0])
    assert scores[0] < scores[1] == pytest.approx(survey.values[0], abs=0.6)


@quickly
@given(seeds)
def test_the_plan_equals_a_greedy_search_on_the_whole_covariance(seed):
    city, _, survey = random_city(seed)
    process, candidates = Process(kernels_of(city), survey), EVERYWHERE[SIZE // 2 :]
    covariance = process.covariance_with(EVERYWHERE)(EVERYWHERE)
    total, left = covariance.trace(), list(candidates)
    for area, share in choose_areas(process, SIZE, candidates, 5):
        after = {
            a: covariance - np.outer(covariance[a], covariance[a]) / (covariance[a, a] + process.noise) for a in left
        }
        assert area == min(left, key=lambda a: after[a].trace())
        covariance = after[area]
        left.remove(area)
        assert share == pytest.approx(covariance.trace() / total, abs=1e-4)


def test_the_estimate_from_posts_equals_gp_on_posts_in_unsurveyed_areas():
    city, _, survey = random_city(0)
    scores = fit_on_posts(city, survey).predict({"terms": city.features["terms"].values}, city.authors)
    assert scores[SIZE // 2 :] == pytest.approx(estimate(city.only(["terms"]), survey).score[SIZE // 2 :], abs=1e-4)


def test_features_that_say_nothing_do_no_harm():
    city, _, survey = random_city(0)
    flat = {
        "covariates": Features(["a"], np.full((SIZE, 1), 0.1, "f4")),
        "terms": Features([], np.zeros((SIZE, 0), "f4")),
    }
    in_one_spot = replace(city.areas, lat=np.zeros(SIZE), lon=np.zeros(SIZE))
    found = estimate(replace(city, areas=in_one_spot, features=flat, authors=0 * city.authors), survey)
    assert found.score[SIZE // 2 :] == pytest.approx(survey.values.mean())
