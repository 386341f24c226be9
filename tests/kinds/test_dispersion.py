"""Counts that cluster, against brute force with SciPy's negative binomial."""

import numpy as np
import pytest
from helpers import by_default, output, point, posterior_of, result_of
from scipy import integrate, special, stats

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.errors import InputError

COUNTS = [0, 0, 1, 14, 3, 0, 7, 2, 0, 25, 1, 0, 4, 0, 9]
COUNTS += [2, 0, 0, 6, 1, 3, 0, 11, 0, 2, 1, 0, 5, 0, 18]
TIMES = np.geomspace(0.05, 4, 30).round(3)[np.arange(30) * 7 % 30].tolist()
Z = np.linspace(-6, 9, 1501)


def patients(events, exposures):
    lists = {"patient_events": events, "patient_exposures": exposures}
    return {"events": sum(events), "exposure": sum(exposures)} | lists


def log_likelihood(events, exposures):
    """At the log rates Z, under the default belief about the dispersion, with its cut."""
    most, means = (len(events) - 1) / 2, np.exp(Z)[:, None] * exposures
    nodes, weights = np.polynomial.legendre.leggauss(60)
    roots = most**0.5 * (nodes + 1) / 2  # √d is half-normal
    weights = most**0.5 / 2 * weights * stats.halfnorm.pdf(roots, scale=2**0.5)
    shapes = roots[:, None, None] ** -2
    logs = stats.nbinom.logpmf(events, shapes, shapes / (shapes + means)).sum(axis=2)
    slab = special.logsumexp(logs, axis=0, b=weights[:, None])
    return np.logaddexp(stats.poisson.logpmf(events, means).sum(axis=1), slab)


def cdf(density, x):
    sums = integrate.cumulative_simpson(density, x=x, initial=0)
    return sums / sums[-1]


@pytest.mark.parametrize(
    "events, exposures",
    [(COUNTS, TIMES), ([4, 6, 3, 5, 7, 2, 4, 5], [1.0] * 8), ([30, 71, 48], [1.0, 1.2, 0.9])],
)
def test_one_rate_against_brute_force(events, exposures):
    found = posterior_of(by_default("rate", patients(events, exposures)), "rate").distribution
    logs = log_likelihood(events, exposures) + Z / 2
    expected = cdf(np.exp(logs - logs.max()), Z)
    assert found.cdf(np.exp(Z[::20])) == pytest.approx(expected[::20], abs=2e-6)


def test_a_ratio_against_brute_force():
    first, second = (COUNTS[:18], TIMES[:18]), (COUNTS[18:], TIMES[18:])
    row = {"treatment": patients(*first), "control": patients(*second)}
    found = posterior_of(by_default("two_rates", row), "rate_ratio").distribution
    treated, controls = (np.exp(log_likelihood(*each) + Z / 4 + 40) for each in (first, second))
    theta = np.linspace(-15, 15, 3001)
    expected = cdf(np.correlate(treated, controls, "full") * stats.norm.pdf(theta, 0, 2.5), theta)
    assert found.cdf(np.exp(theta[::50])) == pytest.approx(expected[::50], abs=2e-6)


def test_it_does_not_matter_how_patients_are_grouped_into_rows():
    each = [patients([k], [time]) for k, time in zip(COUNTS, TIMES, strict=True)]
    bare = [{"events": k, "exposure": time} for k, time in zip(COUNTS, TIMES, strict=True)]
    halves = [patients(COUNTS[:9], TIMES[:9]), patients(COUNTS[9:], TIMES[9:])]
    first, *others = (posterior_of(by_default("rate", *x), "rate") for x in (each, bare, halves))
    assert all(other.interval == pytest.approx(first.interval) for other in others)


def test_a_total_among_patients_counts_as_many_patients():
    total = {"events": 1200, "exposure": 300.0}
    low, high = posterior_of(
        by_default("rate", patients(COUNTS, [1.0] * 30), total), "rate"
    ).interval
    assert 1.3 < high / low < 1.6  # as for 330 patients; as for 31, it would be over 3


def test_one_total_is_poisson():
    found = posterior_of(by_default("rate", {"events": 12, "exposure": 40}), "rate")
    assert found.interval == pytest.approx(stats.gamma(12.5, scale=1 / 40).interval(0.95))


def test_a_dispersion_of_0_has_the_evidence_of_poissons():
    analysis = by_default("rate", patients(COUNTS, TIMES))
    rate = {"rate": {"family": "gamma", "shape": 2, "rate": 1}}
    analysis["priors"] = [{"beliefs": rate}, {"beliefs": rate | {"dispersion": point(0)}}]
    assert result_of(analysis).log_bayes_factor(1) == pytest.approx(0, abs=1e-6)


def test_the_classical_interval_is_close_to_that_of_glm_nb():
    found = output(by_default("rate", patients(COUNTS, [1.0] * 30)))["classical"]["rate"]
    assert np.log(found["estimate"]) == pytest.approx(1.343734747)
    assert 0.3084970878 < found["se"] < 1.03 * 0.3084970878  # its dispersion allows for one df


def test_a_prediction_is_negative_binomial_for_known_values():
    beliefs = {"rate": point(3), "dispersion": point(2)}
    analysis = by_default("rate", patients(COUNTS, [1.0] * 30), beliefs=beliefs)
    found = posterior_of(analysis | {"future": {"exposure": 10}}, "predictive").distribution
    counts = np.array([5.0, 20, 30, 60])
    assert found.cdf(counts) == pytest.approx(stats.nbinom.cdf(counts, 5, 5 / 35), abs=1e-6)


def test_a_plain_poisson_prior_is_kept_and_doubted():
    found = output(by_default("rate", patients(COUNTS, TIMES), beliefs={"dispersion": None}))
    expected = stats.gamma(sum(COUNTS) + 0.5, scale=1 / sum(TIMES)).interval(0.95)
    assert found["results"][0]["posterior"]["rate"]["interval"] == pytest.approx(expected)
    assert "too narrow" in found["results"][0]["assumed"][0]


@pytest.mark.parametrize(
    "row, words",
    [
        (patients([1, 2], [1.0, 1.0]) | {"events": 4}, "add up"),
        (patients([1, 2], [1.0, 1.0]) | {"exposure": 3}, "add up"),
        (patients([1, 2], [1.0]), "needs both"),
        (patients([1, 2], [0.0, 1.0]), "without any exposure"),
    ],
)
def test_patients_who_do_not_make_up_their_row_are_refused(row, words):
    with pytest.raises(InputError, match=words):
        result_of(by_default("rate", row))


def test_an_improper_dispersion_is_refused():
    beliefs = {"dispersion": {"family": "log_uniform"}}
    with pytest.raises(InputError, match="Give it a range"):
        result_of(by_default("rate", patients(COUNTS, TIMES), beliefs=beliefs))


def test_the_classical_result_follows_an_edit_of_the_dispersion():
    rows = [{"events": k, "exposure": 1} for k in (40, 60, 50, 49)]
    surely = {"dispersion": {"family": "gamma", "shape": 2, "rate": 8}}
    before, fresh = (result_of(by_default("rate", *rows, beliefs=each)) for each in ({}, surely))
    assert before.classical(4) != fresh.classical(4)
    assert Result(kinds.kind_of(fresh.analysis), before).classical(4) == fresh.classical(4)
