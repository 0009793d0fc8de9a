import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import kendalltau, rankdata

from townwatch.evaluation.agreement import Scored, percentiles, tau_of
from townwatch.evaluation.curves import area_under
from townwatch.evaluation.trial import TIES
from townwatch_plugins.study.metrics import kendall_tau, tau_x, tau_x_published

METRICS = [kendall_tau, tau_x, tau_x_published]
# Few distinct values, so that ties are common.
surveys_and_scores = st.lists(st.tuples(st.integers(-6, 6), st.integers(-6, 6)), min_size=2, max_size=25).map(
    lambda rows: np.array(rows, float).T
)
margins = st.sampled_from([0, 0.5, 1, 2.5, 20])


def random_curve(metric):
    random = np.random.default_rng(0)
    survey = random.beta(4, 4, 157)
    return [np.mean([metric(survey, random.random(157), tie * survey.std()) for _ in range(100)]) for tie in TIES]


def test_a_random_order_gives_the_papers_random_row():
    curve = random_curve(tau_x_published)
    assert curve == pytest.approx([0, 0.09, 0.20, 0.30, 0.40, 0.49], abs=0.03)
    assert area_under(curve) == pytest.approx(0.25, abs=0.02)


def test_by_the_formula_a_random_order_scores_nothing_at_any_tie():
    assert random_curve(tau_x) == pytest.approx([0] * 6, abs=0.02)


def test_the_papers_best_row_has_its_published_area():
    assert area_under([0.3748, 0.4565, 0.5388, 0.6322, 0.7207, 0.7735]) == pytest.approx(0.5844, abs=1e-4)


@given(surveys_and_scores)
def test_kendall_tau_is_scipys(data):
    assert kendall_tau(*data, 0) == pytest.approx(np.nan_to_num(kendalltau(*data).statistic))


@given(surveys_and_scores, margins)
def test_tau_x_follows_emond_and_masons_formula(data, margin):
    survey, scores = data
    pairs = [(i, j) for i in range(len(survey)) for j in range(len(survey)) if i != j]
    products = [
        (1 if survey[i] >= survey[j] - margin else -1) * (1 if scores[i] >= scores[j] else -1) for i, j in pairs
    ]
    assert tau_x(survey, scores, margin) == pytest.approx(np.mean(products))


@pytest.mark.parametrize("metric", METRICS)
@given(surveys_and_scores, margins, st.randoms())
def test_only_the_order_of_the_scores_matters(metric, data, margin, random):
    survey, scores = data
    shuffle = random.sample(range(len(survey)), len(survey))
    value = metric(survey, scores, margin)
    assert -1 <= value <= 1
    assert metric(survey[shuffle], np.exp(scores)[shuffle], margin) == pytest.approx(value)


@pytest.mark.parametrize("metric", METRICS)
@given(st.lists(st.integers(-99, 99), min_size=2, unique=True))
def test_the_right_order_scores_1_and_its_reverse_minus_1(metric, values):
    survey = np.array(values, float)
    assert (metric(survey, survey, 0), metric(survey, -survey, 0)) == (1, -1)


@given(surveys_and_scores, margins)
def test_counting_ties_as_right_only_ever_flatters(data, margin):
    assert tau_x(*data, margin) <= tau_x_published(*data, margin) <= tau_x_published(*data, margin + 1)


@given(surveys_and_scores)
def test_percentiles_are_mean_ranks(data):
    assert percentiles(data[0]) == pytest.approx(100 * (rankdata(data[0]) - 0.5) / len(data[0]))


@given(surveys_and_scores)
def test_the_jackknife_leaves_out_one_area_at_a_time(data):
    survey, scores = data
    assume(len(survey) > 2)
    tau = tau_of(survey, [Scored(np.arange(len(survey)), scores)])
    left_out = [kendall_tau(np.delete(survey, row), np.delete(scores, row), 0) for row in range(len(survey))]
    assert tau.without_each == pytest.approx(left_out)
    assert -1 <= tau.interval()[0] <= tau.value <= tau.interval()[1] <= 1


def test_scores_of_different_fits_are_never_compared():
    survey = np.array([1.0, 2, 8, 9])
    # Each fit predicts near the mean of the areas that it was left with.
    groups = [Scored(np.array([0, 1]), np.array([8.4, 8.6])), Scored(np.array([2, 3]), np.array([1.4, 1.6]))]
    assert tau_of(survey, groups).value == 1
