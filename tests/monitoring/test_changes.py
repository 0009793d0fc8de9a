"""The test behind alerts, on simulated votes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import false_discovery_control

from townwatch.monitoring.changes import POWERS, find_changes, q_values


def sums_of(votes):
    """From votes by period, area and author."""
    return np.stack([(votes**power).sum(axis=2) for power in range(POWERS)], axis=1).astype(float)


def sums_of_shares(authors, talkers):
    return np.stack(np.broadcast_arrays(authors, *[talkers] * (POWERS - 1)), axis=1).astype(float)


def alerts(sums):
    p_values = find_changes(sums, memory=8).p_value
    return set(map(tuple, np.argwhere(q_values(p_values.ravel()).reshape(p_values.shape) <= 0.05).tolist()))


@pytest.mark.parametrize(("authors", "wobble", "swing"), [(20, 0, 0), (2000, 0.2, 0), (2000, 0, 0.7)])
def test_false_alerts_are_rare_with_few_authors_over_dispersion_or_citywide_swings(authors, wobble, swing):
    rng, runs, alarms = np.random.default_rng(0), 60, 0
    for _ in range(runs):
        sizes = 5 + rng.poisson(authors * rng.lognormal(0, 1, 40), (4, 40))
        effects = rng.normal(-4, 0.5, 40) + rng.normal(0, swing, (4, 1)) + rng.normal(0, wobble, (4, 40))
        alarms += bool(alerts(sums_of_shares(sizes, rng.binomial(sizes, 1 / (1 + np.exp(-effects))))))
    assert alarms <= 0.1 * runs  # 5%, and the error of so few runs


def test_false_alerts_are_rare_when_a_few_votes_are_wild():
    votes = np.random.default_rng(0).standard_t(3, (20, 9, 300, 5))
    assert sum(bool(alerts(sums_of(city))) for city in votes) <= 2


def test_a_spike_is_an_alert_and_the_return_to_normal_is_not():
    talkers = np.random.default_rng(0).binomial(1000, 0.02, (4, 30))
    talkers[2, 7] = 200
    assert alerts(sums_of_shares(1000, talkers)) == {(2, 7)}


def test_a_change_in_a_dominant_area_is_not_taken_for_the_city_s():
    authors = np.full((3, 20), 1000)
    authors[:, 0] = 20_000
    talkers = np.random.default_rng(0).binomial(authors, 0.02)
    talkers[2, 0] *= 8
    assert alerts(sums_of_shares(authors, talkers)) == {(2, 0)}


def test_one_author_is_never_an_alert():
    talkers = np.zeros((9, 3), int)
    authors = np.full((9, 3), 100_000)
    authors[8, 0], talkers[8, 0] = 5, 1
    assert not alerts(sums_of_shares(authors, talkers))


def test_what_is_expected_follows_the_area_and_the_city():
    rates = np.outer([1, 1, 3], np.linspace(100, 2000, 20))
    expected = find_changes(sums_of_shares(1e7, rates), memory=8).expected
    assert np.isnan(expected[0]).all()
    assert expected[1:] * 1e7 == pytest.approx(rates[1:], rel=0.02)


@given(st.integers(0, 1000), st.sampled_from([-3, 0.01, 50]), st.sampled_from([-1, 0, 2]))
def test_the_units_of_the_votes_do_not_matter(seed, factor, offset):
    votes = np.random.default_rng(seed).gamma(2, size=(3, 6, 20))
    first, second = (find_changes(sums_of(each), memory=4).p_value for each in (votes, factor * (votes + offset)))
    assert first[1:] == pytest.approx(second[1:], abs=1e-3)


@given(arrays(float, (3, 4, 5), elements=st.sampled_from([-1, 0, 0.3, 1])), arrays(bool, (3, 1, 4)))
def test_every_area_with_a_past_gets_a_p_value(votes, present):
    present[0, 0, 0] = True
    changes = find_changes(sums_of(votes) * present, memory=4)
    tested = present[:, 0] & (present[:, 0].cumsum(axis=0) > 1)
    assert (np.isfinite(changes.p_value) == tested).all() and (np.isfinite(changes.expected) == tested).all()
    assert ((changes.p_value[tested] >= 0) & (changes.p_value[tested] <= 1)).all()


@given(st.lists(st.floats(0, 1), min_size=1))
def test_q_values_equal_scipy_s(p_values):
    assert q_values(np.array([np.nan, *p_values]))[1:] == pytest.approx(false_discovery_control(p_values))
