import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import f1_score

from townwatch.forecasting.calendar import country_of
from townwatch.forecasting.negative_binomial import Counts, dispersion_of, regress
from townwatch.forecasting.scoring import confusion, macro_f1
from townwatch.forecasting.trailing import faded_sum

means, dispersions = st.floats(0.01, 5000), st.floats(1e-4, 2)


def reference(mean, dispersion):
    return stats.nbinom(1 / dispersion, 1 / (1 + dispersion * mean))


@given(means, dispersions, st.integers(0, 6000))
def test_counts_match_scipy(mean, dispersion, count):
    counts, expected = Counts(np.array([mean]), dispersion), reference(mean, dispersion)
    low, high = counts.interval()
    assert counts.chance_above(count)[0] == pytest.approx(expected.sf(count), abs=1e-7)
    assert (low[0], high[0]) == expected.interval(0.9)
    assert counts.holds(np.array([count])) == (low <= count <= high)


@given(st.floats(1, 200), st.floats(1, 200))
def test_the_chance_of_exceeding_an_unknown_count(first, second):
    values = np.arange(1000)
    exact = reference(first, 0.01).sf(values) @ reference(second, 0.01).pmf(values)
    found = Counts(np.array([first]), 0.01).chance_of_exceeding(Counts(np.array([second]), 0.01))
    assert found[0] == pytest.approx(exact, abs=0.03)


def test_regression_recovers_its_coefficients_despite_an_outlier():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(3000, 2))
    mean = 50 * np.exp(inputs @ [0.3, -0.1])
    counts = reference(mean, 0.05).rvs(random_state=random).astype(float)
    counts[0] = 50_000
    assert regress(inputs, counts, np.full(3000, np.log(50)), np.ones(2)) == pytest.approx([0.3, -0.1], abs=0.02)
    assert dispersion_of(counts, mean) == pytest.approx(0.05, rel=0.15)


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1))
def test_macro_f1_matches_scikit_learn(pairs):
    actual, predicted = np.array(pairs).T
    assert macro_f1(confusion(actual, predicted).sum(axis=0)) == pytest.approx(
        f1_score(actual, predicted, average="macro")
    )


@given(st.lists(st.floats(0, 100), min_size=1, max_size=60), st.floats(0.3, 50))
def test_a_faded_sum_halves_with_age(values, half_life):
    expected = sum(value * 0.5 ** (age / half_life) for age, value in enumerate(reversed(values)))
    assert faded_sum(np.array(values), half_life)[-1] == pytest.approx(expected, abs=1e-8)


def test_holidays_come_from_the_time_zone():
    assert [country_of(zone) for zone in ("Europe/London", "US/Central", "UTC")] == ["GB", "US", None]
