import numpy as np
import pytest
from scipy import stats

from bayesdesk.stats.models.control_chart import ALARM, WARNING, control_chart

LEVELS = [WARNING, 1 - WARNING, ALARM, 1 - ALARM]


def chart(events, sizes, binomial=False, periods=None):
    periods = np.zeros(len(events), int) if periods is None else np.array(periods)
    return control_chart(np.array(events, float), np.array(sizes, float), periods, binomial)


def test_a_proportion_is_set_against_the_beta_binomial_of_the_others():
    found, others = (
        chart([3, 5, 2, 4, 9], [40, 50, 45, 60, 50], True),
        stats.betabinom(50, 14.5, 181.5),
    )
    assert found.tail[-1] == pytest.approx(others.sf(8), rel=1e-9)
    assert found.expected[-1] == pytest.approx(others.mean())
    assert found.limits[-1].tolist() == others.ppf(LEVELS).tolist()


@pytest.mark.parametrize(
    ("events", "error"), [([4, 7, 5, 1], 1e-9), ([300_000, 300_500, 299_800, 298_700], 1e-3)]
)
def test_a_rate_is_set_against_the_negative_binomial_of_the_others(events, error):
    found, others = chart(events, [2.5] * 4), stats.nbinom(sum(events[:3]) + 0.5, 0.75)
    assert found.tail[-1] == pytest.approx(others.cdf(events[-1]), rel=error)
    assert found.limits[-1].tolist() == others.ppf(LEVELS).tolist()


def test_an_outbreak_of_three_months_does_not_hide_itself():
    events = [2, 1, 3, 2, 0, 2, 3, 1, 2, 9, 10, 9, 1, 2, 1, 0, 1, 3, 1, 2, 0, 1, 2, 1]
    assert np.flatnonzero(chart(events, [1] * 24).tail <= ALARM).tolist() == [9, 10, 11]


def test_one_gross_row_does_not_make_the_others_look_low():
    found = chart([1000, 1020, 985, 3000, 1010], [1] * 5)
    assert np.flatnonzero(found.tail <= WARNING).tolist() == [3]


def test_large_rows_that_vary_by_nature_seldom_raise_an_alarm():
    rng = np.random.default_rng(1)
    tails = [chart(rng.poisson(rng.gamma(100, 3, 24)), [1] * 24).tail for _ in range(60)]
    assert 0.03 < np.mean(np.array(tails) <= WARNING) < 0.07
    assert np.mean(np.array(tails) <= ALARM) < 0.01


def test_each_period_has_its_own_centre_unless_it_is_too_short():
    found = chart([20, 22, 18, 5, 4, 6], [1] * 6, periods=[0, 0, 0, 1, 1, 1])
    assert found.expected[[0, 3]] == pytest.approx([20.25, 5.25])
    assert chart([20, 22, 18, 4], [1] * 4, periods=[0, 0, 0, 1]).tail[-1] < ALARM


@pytest.mark.parametrize(
    ("events", "sizes", "binomial"),
    [
        ([0] * 8, [30] * 8, True),
        ([30] * 8, [30] * 8, True),
        ([0, 1, 0, 1, 1, 0, 1], [1] * 7, True),
        ([0, 50, 0, 50, 0, 50, 0], [50] * 7, True),
        ([4e8, 4.1e8, 3.9e8, 4e8, 1, 0], [1e9, 1e9, 1e9, 1e9, 2, 1], True),
        ([0] * 8, [1e-6] * 8, False),
        ([1e9, 0, 3, 1e5, 0, 2], [1e-3, 1e9, 1, 5, 1e-9, 2], False),
    ],
)
def test_extreme_counts_have_limits_in_order(events, sizes, binomial):
    found = chart(events, sizes, binomial)
    assert (np.diff(found.limits[:, [2, 0, 1, 3]]) >= 0).all() and (found.limits >= 0).all()
    assert ((found.tail >= 0) & (found.tail <= 1)).all()
