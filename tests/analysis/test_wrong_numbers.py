"""Random analyses, many of them extreme, against brute force and their own other figures."""

import random

import numpy as np
import pytest
import strategies
from helpers import result_of
from oracles.importance_sampling import weighed

from bayesdesk.errors import InputError

P = np.array([0.025, 0.25, 0.5, 0.75, 0.975])
NULLS = {"risk_difference": 0, "risk_ratio": 1, "odds_ratio": 1}
NULLS |= {"rate_difference": 0, "rate_ratio": 1}


def around(distribution, x):
    """The CDF just below and just above each x, between which exact values and rounding lie."""
    margin = 1e-11 * np.abs(x) + 1e-290
    return distribution.cdf(x - margin), distribution.cdf(x + margin)


def faults_against_brute_force(summaries, draws, weights):
    noise = 5 * np.sqrt(P * (1 - P) * (weights @ weights)) + 1e-3
    for name, summary in summaries.items():
        if name in draws and np.isfinite(draws[name][weights > 0]).all():
            x = summary.distribution.quantile(P)[:, None]
            margin = 1e-9 * np.abs(x) + 1e-14
            low, high = (draws[name] < x - margin) @ weights, (draws[name] <= x + margin) @ weights
            if not ((low < P + noise) & (high > P - noise)).all():
                yield name, "quantiles", low, high


def faults_within(name, summary):
    distribution = summary.distribution
    x = distribution.quantile(P)
    low, high = around(distribution, x)
    if not ((np.diff(x) >= 0).all() and (low < P + 1e-7).all() and (high > P - 1e-7).all()):
        yield name, "quantiles", x, low, high
    starts, ends = np.transpose(summary.hpd)
    (before, inside_start), (inside_end, after) = (around(distribution, x) for x in (starts, ends))
    least, most = (inside_end - inside_start).sum(), (after - before).sum()
    if not least - 1e-5 < summary.level < most + 1e-5:
        yield name, "region", summary.hpd, least, most
    mean, sd = summary.moments
    if sd is not None and abs(mean - summary.median) > 1.0001 * sd + 1e-14 * abs(mean):
        yield name, "the median is over an SD from the mean", mean, sd, summary.median


def faults_between(summaries):
    """Each quantity is integrated apart from the others, so these are real checks."""
    nulls = {name: np.array([1.0 * NULLS[name]]) for name in summaries if name in NULLS}
    tails = [np.ravel(summaries[name].distribution.tails(x)) for name, x in nulls.items()]
    if any(each != pytest.approx(tails[0], rel=2e-6, abs=1e-290) for each in tails):
        yield "the contrasts disagree on which arm is higher", tails
    names = "treatment", "control", next((name for name in summaries if "difference" in name), "")
    moments = [summaries[name].moments for name in names if name in summaries]
    if len(moments) == 3 and None not in np.ravel(moments):
        (treatment, control, difference), sds = np.transpose(moments)
        if abs(treatment - control - difference) > 1e-5 * sds.max() + 1e-14 * max(
            abs(treatment), abs(control)
        ):
            yield "the means do not add up", moments


def faults_in_history(prior, name):
    for upto in range(1, prior.rows):
        if summary := prior.summary(name, upto):
            track, (low, high) = prior.track(name), summary.interval
            expected = pytest.approx([low, summary.median, high], 2e-6, 1e-6 * (high - low))
            tails = pytest.approx(summary.below + summary.above, rel=2e-6, abs=1e-290)
            if (
                list(track.quantiles[upto]) != expected
                or [*track.below[upto], *track.above[upto]] != tails
            ):
                yield (
                    name,
                    "history",
                    upto,
                    track.quantiles[upto],
                    expected,
                    track.below[upto],
                    tails,
                )


def first_prior(analysis):
    """Its result; None if the analysis is refused."""
    try:
        return result_of(analysis | {"priors": analysis["priors"][:1]}).priors[0]
    except InputError:
        return None


def faults(kind, seed, draws=20_000):
    analysis = strategies.analysis(random.Random(seed), kind)
    if (prior := first_prior(analysis)) is None:
        return
    for upto in {0, prior.rows}:
        summaries = {name: s for name in prior.kind.quantities if (s := prior.summary(name, upto))}
        found = [*faults_between(summaries)]
        found += [fault for item in summaries.items() for fault in faults_within(*item)]
        if brute := weighed(analysis, upto, np.random.default_rng(seed), draws):
            found += faults_against_brute_force(summaries, *brute)
        yield from ((upto, *fault) for fault in found)
    yield from faults_in_history(prior, next(iter(prior.kind.quantities)))


def faults_in_fuller_model(kind, seed):
    analysis = strategies.with_fuller_model(random.Random(seed), kind)
    if (prior := first_prior(analysis)) is None:
        return
    summaries = {n: s for n in prior.kind.quantities if (s := prior.summary(n, prior.rows))}
    yield from (fault for item in summaries.items() for fault in faults_within(*item))
    if "strata" in analysis and prior.kind.is_stratified(prior.rows):
        # The averaged arms are approximate. The tests of strata have their accuracy.
        summaries = {name: each for name, each in summaries.items() if name in NULLS}
    yield from faults_between(summaries)


@pytest.mark.parametrize("kind", ["two_proportions", "rate", "two_rates", "two_means"])
def test_no_figure_of_a_fuller_model_is_contradicted(kind):
    assert {s: found for s in range(8) if (found := [*faults_in_fuller_model(kind, s)])} == {}


# A limit that all but meets a corner, and level stretches beside an infinite density.
DELICATE = {"two_proportions": [562], "proportion": [1024, 1662, 2656]}


@pytest.mark.parametrize("kind", strategies.KINDS)
def test_no_figure_is_contradicted(kind):
    seeds = [*range(6), *DELICATE.get(kind, [])]
    assert {seed: found for seed in seeds if (found := [*faults(kind, seed)])} == {}
