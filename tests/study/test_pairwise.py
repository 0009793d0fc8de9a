from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from townwatch import City, Features, Survey
from townwatch.areas import Areas
from townwatch.evaluation.agreement import Scored, tau_of
from townwatch.evaluation.folds import rounds_of
from townwatch.ranking.pairwise import PANEL, PairTable, PairwiseRanker, order
from townwatch_plugins.pairs.distance import Distance
from townwatch_plugins.study.classifiers import Logistic, Perceptron, SupportVectors
from townwatch_plugins.study.forest import Forest
from townwatch_plugins.study.metrics import kendall_tau


def made_up(areas, surveyed, seed=0):
    """Two features of six follow the truth."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(areas, 6)).astype(np.float32)
    truth = (values[:, 0] - values[:, 1]).astype(float)
    places = Areas(*[[str(area) for area in range(areas)]] * 2, *random.random((2, areas)))
    features, pairs = {"words": Features(list("abcdef"), values)}, {"distance": Distance().fit(places, None)}
    city = City(places, np.ones(areas, int), np.ones(areas, int), features, pairs)
    return city, Survey(np.arange(surveyed), truth[:surveyed], np.full(surveyed, np.nan)), truth


def all_pairs(city, areas):
    return PairTable.of(city, areas, areas, np.tile(np.arange(len(areas)), (len(areas), 1)))


@pytest.fixture
def spy():
    """A ranker that keeps what it is asked to classify."""
    calls = []

    @dataclass(frozen=True, kw_only=True)
    class Spy(PairwiseRanker):
        grid = {"seed": (0, 1)}  # noqa: RUF012

        def classify(self, train, labels, test):
            calls.append((train, labels, test))
            return np.ones(len(test), np.int8)

    return Spy, calls


@pytest.mark.parametrize("ranker", [Forest(), Logistic(), SupportVectors(), Perceptron(), Logistic(tune=True)])
def test_each_classifier_orders_areas_that_it_did_not_see(ranker):
    city, survey, truth = made_up(70, 30)
    assert kendall_tau(truth[30:], ranker.estimate(city, survey, np.arange(30, 70)).score, 0) > 0.55


def test_the_forest_agrees_with_scikit_learns():
    city, survey, _ = made_up(80, 40)
    train, test = all_pairs(city, survey.areas), all_pairs(city, np.arange(40, 80))
    labels = order(survey.values, 0.5).ravel()
    theirs = RandomForestClassifier(200, min_samples_leaf=5, random_state=0).fit(train.matrix(), labels)
    assert (Forest().classify(train, labels, test) == theirs.predict(test.matrix())).mean() > 0.9


def test_the_forest_gives_the_same_scores_on_any_number_of_cores(monkeypatch):
    city, survey, _ = made_up(40, 20)
    scores = []
    for cores in ("1", "3"):
        monkeypatch.setenv("TW_CORES", cores)
        scores.append(Forest().estimate_in_full(city, survey).score.tolist())
    assert scores[0] == scores[1]


def test_pairs_are_laid_out_labelled_and_summed_as_published(spy):
    Spy, calls = spy
    city, survey, truth = made_up(8, 6)
    scores = Spy(tie=0.4).estimate_in_full(city, survey).score
    [(train, labels, _)] = calls
    pairs = list(zip(train.first, train.second))
    assert sorted(pairs) == [(i, j) for i in range(6) for j in range(6) if i != j]
    words, distance = city.features["words"].values, city.pairs["distance"].block(np.arange(8), np.arange(8))
    assert train.matrix() == pytest.approx(np.array([[*words[i], *words[j], distance[i, j]] for i, j in pairs]))
    gaps = truth[train.first] - truth[train.second]
    assert labels.tolist() == (np.sign(gaps) * (abs(gaps) > 0.4 * survey.values.std())).tolist()
    assert scores.tolist() == [5] * 6 + [6] * 2  # no area is compared with itself


def test_a_large_city_is_ranked_from_sampled_pairs_and_a_panel(spy):
    Spy, calls = spy
    city, survey, _ = made_up(2_000, 1_000)
    Spy().estimate_in_full(city, survey)
    [(train, _, test)] = calls
    pairs = set(zip(train.first.tolist(), train.second.tolist()))
    assert len(pairs) == len(train) <= Spy.most_pairs
    assert pairs == {(second, first) for first, second in pairs}
    assert len(set(np.bincount(train.first))) == 1
    assert len(test) == 2_000 * PANEL


def test_tuning_never_tests_on_an_area_that_it_trained_on(spy):
    Spy, calls = spy
    city, survey, _ = made_up(30, 20)
    Spy(tune=True).estimate_in_full(city, survey)
    assert len(calls) == 2 * 5 + 1
    for train, _, test in calls[:-1]:
        assert not {*train.first, *train.second} & {*test.first, *test.second}


def test_when_every_pair_is_tied_no_area_is_ahead():
    city, survey, _ = made_up(12, 8)
    assert not SupportVectors(tie=99).estimate_in_full(city, survey).score.any()


@pytest.mark.parametrize("holdout", ["areas", "region"])
def test_a_round_hides_every_surveyed_area_once(holdout):
    city, survey, _ = made_up(80, 53)
    for folds in rounds_of(city.areas, survey, holdout, 0):
        assert sorted(np.concatenate(folds)) == list(range(53))
        assert {len(fold) for fold in folds} == {10, 11}


def test_no_other_surveyed_area_lies_within_a_hidden_region():
    city, survey, _ = made_up(60, 60)
    points = np.column_stack([city.areas.lat, city.areas.lon])
    for fold in rounds_of(city.areas, survey, "region", 0)[0]:
        within = ((points >= points[fold].min(axis=0)) & (points <= points[fold].max(axis=0))).all(axis=1)
        assert sorted(fold) == np.flatnonzero(within).tolist()


@pytest.mark.parametrize("signal", [0, 0.5])
def test_intervals_hold_for_a_ranker_that_learns(signal):
    def predictions(features, values, known, hidden):
        centred = features[known] - features[known].mean(axis=0)
        return features[hidden] @ (centred.T @ values[known])

    city, survey, _ = made_up(40, 40)
    random, taus = np.random.default_rng(1), []
    for seed in range(200):
        features = random.normal(size=(40, 10))
        values = signal * features[:, :3].sum(axis=1) + random.normal(size=40)
        folds = [fold for folds in rounds_of(city.areas, survey, "areas", seed) for fold in folds]
        groups = [Scored(fold, predictions(features, values, np.delete(survey.areas, fold), fold)) for fold in folds]
        taus.append(tau_of(values, groups))
    truth = np.mean([tau.value for tau in taus])
    assert signal or abs(truth) < 0.03
    assert np.mean([low <= truth <= high for low, high in (tau.interval() for tau in taus)]) >= 0.92
