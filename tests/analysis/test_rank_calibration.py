"""Draw a truth from the prior and data from the truth: its rank in the posterior is uniform."""

import numpy as np
import pytest
from helpers import beta, logit_normal, result_of
from scipy import special, stats

DRAWS = 120
GAMMA = {"family": "gamma", "shape": 3, "rate": 2}
RATIO = {"family": "log_normal", "mu": -0.2, "sigma": 0.6}
NORMAL = {"family": "normal", "mean": 1, "sd": 2}
SD = {"family": "log_normal", "mu": 0.5, "sigma": 0.5}


def counts(rng, risk, n):
    return {"events": int(rng.binomial(n, risk)), "n": n}


def events(rng, rate):
    return {"events": int(rng.poisson(rate * 4)), "exposure": 4}


def values(rng, mean, sd, n):
    return {"values": rng.normal(mean, sd, n).tolist()}


def proportion(rng):
    truth = special.expit(rng.normal(-0.5, 1))
    return {"proportion": logit_normal(-0.5, 1)}, counts(rng, truth, 12), {"proportion": truth}


def two_proportions(rng):
    control, odds_ratio = rng.beta(3, 5), rng.lognormal(-0.2, 0.6)
    treated = special.expit(special.logit(control) + np.log(odds_ratio))
    row = {"treatment": counts(rng, treated, 25), "control": counts(rng, control, 15)}
    truths = {
        "odds_ratio": odds_ratio,
        "risk_difference": treated - control,
        "risk_ratio": treated / control,
    }
    return {"control": beta(3, 5), "odds_ratio": RATIO}, row, truths


def effect(rng):
    truth = rng.lognormal(-0.2, 0.6)
    return (
        {"effect": RATIO},
        {"estimate": truth * rng.lognormal(0, 0.4), "se": 0.4},
        {"effect": truth},
    )


def rate(rng):
    truth = rng.lognormal(-0.2, 0.6)
    return {"rate": RATIO}, events(rng, truth), {"rate": truth}


def two_rates(rng):
    control, ratio = rng.gamma(3, 0.5), rng.lognormal(-0.2, 0.6)
    row = {"treatment": events(rng, control * ratio), "control": events(rng, control)}
    return (
        {"control": GAMMA, "rate_ratio": RATIO},
        row,
        {"rate_ratio": ratio, "rate_difference": control * (ratio - 1)},
    )


def mean(rng):
    centre, sd = rng.normal(1, 2), rng.lognormal(0.5, 0.5)
    return {"mean": NORMAL, "sd": SD}, values(rng, centre, sd, 4), {"mean": centre, "sd": sd}


def two_means(rng):
    (control, difference), sd = rng.normal(1, 2, 2), rng.lognormal(0.5, 0.5)
    row = {
        "treatment": values(rng, control + difference, sd, 3),
        "control": values(rng, control, sd, 5),
    }
    return (
        {"control": NORMAL, "difference": NORMAL, "sd": SD},
        row,
        {"difference": difference, "sd": sd},
    )


def diagnostic(rng):
    found, cleared, ill = rng.beta(8, 2), rng.beta(8, 2), rng.beta(2, 6)
    shares = [ill * found, ill * (1 - found), (1 - ill) * (1 - cleared), (1 - ill) * cleared]
    row = dict(zip(("tp", "fn", "fp", "tn"), rng.multinomial(40, shares).tolist(), strict=True))
    beliefs = {"sensitivity": beta(8, 2), "specificity": beta(8, 2), "prevalence": beta(2, 6)}
    return (
        beliefs,
        row,
        {"ppv": shares[0] / (shares[0] + shares[2]), "npv": shares[3] / (shares[3] + shares[1])},
    )


@pytest.mark.parametrize(
    "draw", [proportion, two_proportions, effect, rate, two_rates, mean, two_means, diagnostic]
)
def test_ranks_are_uniform(draw):
    rng, ranks = np.random.default_rng(2027), []
    for _ in range(DRAWS):
        beliefs, row, truths = draw(rng)
        prior = result_of(
            {"kind": draw.__name__, "priors": [{"beliefs": beliefs}], "data": [row]}
        ).priors[0]
        ranks.append(
            [
                prior.summary(name, 1).distribution.cdf(np.array([x]))[0]
                for name, x in truths.items()
            ]
        )
    for each in np.transpose(ranks):
        assert stats.kstest(each, "uniform").pvalue > 0.002
        assert 0.78 < special.ndtri(each).std() < 1.22  # neither too sure nor too unsure
