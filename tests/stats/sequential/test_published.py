"""Plans against values that were printed in papers or computed by R packages."""

from itertools import combinations

import numpy as np
import pytest
from helpers import beta, mixture
from planning.stating import FLAT, arms, counts, lee_and_liu, normal, plan_of, rule, trial
from pytest import approx
from scipy import stats

from bayesdesk.stats.sequential.simon import simon_designs


def test_lee_and_lius_predictive_probability():
    """0.5656 in Lee and Liu (2008); 0.5655589 in the tests of Genentech's phase1b."""
    found = plan_of(lee_and_liu(counts(16, 23)))
    assert found["predictive_probability"] == approx(0.5655589, abs=1e-7)


def test_two_arms_with_mixture_priors():
    """From phase1b's test of predprobDist."""
    beliefs = arms(
        mixture(beta(1, 1, weight=2), beta(50, 10, weight=1)),
        mixture(beta(1, 1, weight=2), beta(20, 40, weight=1)),
    )
    plan = {"n": arms(40, 20), "success": [rule("risk_difference", 0.9, above=0.1)]}
    found = plan_of(trial("two_proportions", beliefs, plan, arms(counts(16, 23), counts(5, 10))))
    assert found["predictive_probability"] == approx(0.5989817, abs=1e-7)


def test_a_single_stage():
    """From RBesT 1.8-2: decision1S_boundary and oc1S."""
    plan = {"n": 40, "success": [rule("proportion", 0.95, above=0.2)], "truths": [0.2, 0.3, 0.4]}
    found = plan_of(trial("proportion", {"proportion": FLAT}, plan))
    assert [(each["n"], each["futility"], each["success"]) for each in found["boundaries"]] == [
        (40, None, 13)
    ]
    wanted = [0.0432416223763238, 0.422819075496561, 0.871490321929316]
    assert [each["success"] for each in found["operating"]] == approx(wanted, rel=1e-10)


def test_non_inferiority_of_a_mean():
    """From RBesT 1.8-2, whose search for the boundary is good to about four digits."""
    plan = {"n": 155, "success": [rule("mean", 0.95, below=0.4)], "truths": [0, 0.4]}
    found = plan_of(trial("mean", {"mean": normal(0, 100)}, plan, known_sd=2))
    wanted = [0.800845285212164, 0.049950316008796]
    assert [each["success"] for each in found["operating"]] == approx(wanted, abs=3.1e-4)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_look_after_every_patient(mirrored):
    """Boundary from ph2bayes 0.0.2, and error rates from clinfun 1.1.5. Counting those who do not
    respond, under a `below` rule, must give the same trial."""
    success = rule("proportion", 0.86, **{"below": 0.8} if mirrored else {"above": 0.2})
    plan = {"n": 36, "looks": list(range(10, 36)), "success": [success]}
    plan |= {"futility": {"predictive": 0.001}, "truths": [0.8, 0.6] if mirrored else [0.2, 0.4]}
    belief = beta(0.8, 0.2) if mirrored else beta(0.2, 0.8)
    found = plan_of(trial("proportion", {"proportion": belief}, plan))
    first = {}
    for each in found["boundaries"][:-1]:
        first.setdefault(each["n"] - each["futility"] if mirrored else each["futility"], each["n"])
    assert first == dict(enumerate([10, 17, 21, 24, 27, 29, 31, 33, 34, 35]))
    for key, wanted in {
        "success": [0.0877792621402582, 0.906181499393073],
        "early_stop": [0.857116467324052, 0.0619708014259313],
        "expected_n": [27.667668093758, 35.6541121114833],
    }.items():
        assert [each[key] for each in found["operating"]] == approx(wanted, rel=1e-10)


@pytest.mark.parametrize(("looks", "rate"), [(2, 0.083), (3, 0.107), (5, 0.142), (10, 0.193)])
def test_repeated_significance_tests(looks, rate):
    """The well-known rates of Armitage, McPherson and Rowe (1969), for two-sided tests at 5%.

    With a flat prior, stopping at a posterior probability outside 2.5% to 97.5% is that test.
    """
    plan = {"n": 10 * looks + 1, "looks": list(range(10, 10 * looks + 1, 10)), "truths": [0]}
    plan |= {"success": [rule("mean", 0.975, above=0)]}
    plan |= {"futility": {"posterior": 0.025}, "efficacy": {"posterior": 0.975}}
    found = plan_of(trial("mean", {"mean": FLAT}, plan, known_sd=1))
    assert found["operating"][0]["early_stop"] == approx(rate, abs=5e-4)


@pytest.mark.parametrize(
    ("asked", "optimal", "minimax"),
    [
        ((0.2, 0.4, 0.1, 0.9), (3, 17, 10, 37), (3, 19, 10, 36)),
        ((0.1, 0.3, 0.05, 0.8), (1, 10, 5, 29), (1, 15, 5, 25)),
        ((0.05, 0.25, 0.05, 0.9), (0, 9, 3, 30), (0, 15, 3, 25)),
        ((0.3, 0.5, 0.05, 0.8), (5, 15, 18, 46), (6, 19, 16, 39)),
    ],
)
def test_simons_designs(asked, optimal, minimax):
    """As r1, n1, r and n. The source of these is the enumeration below, which shares no code with
    the product's search."""
    designs = every_two_stage_design(*asked, largest=optimal[3] + 10)
    assert min(designs)[1:] == optimal
    assert min(designs, key=lambda each: (each[4], each[0]))[1:] == minimax
    assert [(d.r1, d.n1, d.r, d.n) for d in simon_designs(*asked)] == [optimal, minimax]


def every_two_stage_design(null, hoped, false_positive, power, largest):
    """(Expected size at the null, r1, n1, r, n) for each design that meets both limits. It goes on
    if over r1 of n1 respond, and succeeds if over r of n do."""
    k, found = np.arange(largest + 1), []
    pmf = stats.binom.pmf(k, k[:, None], np.reshape([null, hoped], (2, 1, 1)))  # [truth, size, k]
    for n1, n in combinations(range(1, largest + 1), 2):
        joint = np.zeros((2, n1 + 1, n + 1))  # [truth, responses at n1, responses at n]
        for first in range(n1 + 1):
            rest = pmf[:, n - n1, : n - n1 + 1]
            joint[:, first, first : first + n - n1 + 1] = pmf[:, n1, first, None] * rest
        wins = joint[:, ::-1, ::-1].cumsum(axis=1).cumsum(axis=2)[:, -2::-1, -2::-1]
        for r1, r in np.argwhere((wins[0] <= false_positive) & (wins[1] >= power)).tolist():
            found.append((n1 + (n - n1) * pmf[0, n1, r1 + 1 :].sum(), r1, n1, r, n))
    return found
