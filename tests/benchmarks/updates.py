"""All the work that `run --json` does for one more prior, against one fit by a peer."""

import random

from helpers import beta, logit_normal, mixture, parsed, proportion

from bayesdesk import kinds
from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.result import Result
from bayesdesk.output.json import prior_json
from benchmarks.timing import jags_ms, median_ms, print_table, r_ms

RANGE = {"family": "beta", "quantiles": [{"p": 0.025, "value": 0.2}, {"p": 0.975, "value": 0.6}]}
ASKED = {"thresholds": {"proportion": [0.5]}}
FLAT = {"family": "uniform"}
EOLIA = {"treatment": {"events": 44, "n": 124}, "control": {"events": 57, "n": 125}}


def ours(stated, repeats=41):
    analysis = parsed(stated)

    def work():
        resolve.cache_clear()
        prior_json(Result(kinds.kind_of(analysis)), 0)

    return median_ms(work, repeats)


def one_prior(kind, beliefs, *rows):
    return {"kind": kind, "priors": [{"beliefs": beliefs}], "data": list(rows)}


def report():
    rng = random.Random(1)
    batches = [
        (round(n * rng.uniform(0.3, 0.5)), n) for n in (rng.randint(10, 900) for _ in range(33))
    ]
    learn_bayes = (
        "LearnBayes",
        r_ms(
            ["LearnBayes"],
            "ab <- beta.select(list(p = 0.025, x = 0.2), list(p = 0.975, x = 0.6)) + c(18, 14); "
            "qbeta(c(0.025, 0.5, 0.975), ab[1], ab[2]); pbeta(0.5, ab[1], ab[2])",
        ),
    )
    one = "JAGS", jags_ms("z ~ dnorm(-0.41, 5.4); p <- ilogit(z); y ~ dbin(p, 32)", "y = 18", ["p"])
    arms = (
        "yc ~ dbin(c, 125); yt ~ dbin(t, 124); rd <- t - c; rr <- t / c; or <- rr * (1 - c) / (1 "
        "- t)"
    )
    data, five = "yc = 57, yt = 44", ["c", "t", "rd", "rr", "or"]
    each_arm = "JAGS", jags_ms(f"c ~ dbeta(1, 1); t ~ dbeta(1, 1); {arms}", data, five)
    on_ratio = (
        "JAGS",
        jags_ms(f"c ~ dbeta(1, 1); d ~ dnorm(0, 8); t <- ilogit(logit(c) + d); {arms}", data, five),
    )
    sceptic, no_peer = {"family": "log_normal", "mu": 0, "sigma": 0.355}, ("", None)
    logit, normal = logit_normal(-0.41, 0.43), {"family": "normal", "mean": 0, "sd": 2}
    sample = {"n": 20, "mean": 1.5, "sd": 2}
    cases = [
        ("Beta from a range, one row", proportion(RANGE, (18, 32), **ASKED), learn_bayes, ""),
        ("The same, 33 rows", proportion(RANGE, *batches, **ASKED), learn_bayes, ""),
        ("Logit-normal, one row", proportion(logit, (18, 32), **ASKED), one, "10×"),
        ("The same, n = 10⁹", proportion(logit, (4 * 10**8, 10**9), **ASKED), one, "10×"),
        ("The same, 33 rows", proportion(logit, *batches, **ASKED), one, "10×"),
        (
            "The same, one row, predicting 50",
            proportion(logit, (18, 32), future={"n": 50}, **ASKED),
            one,
            "",
        ),
        (
            "Mixture of two betas",
            proportion(mixture(beta(6, 14, weight=1), beta(14, 6, weight=1)), (7, 10)),
            no_peer,
            "",
        ),
        (
            "Two arms, a prior on each",
            one_prior("two_proportions", {"control": FLAT, "treatment": FLAT}, EOLIA),
            each_arm,
            "2×",
        ),
        (
            "Two arms, a prior on the odds ratio",
            one_prior("two_proportions", {"control": FLAT, "odds_ratio": sceptic}, EOLIA),
            on_ratio,
            "2×",
        ),
        (
            "Two means, unknown SD",
            one_prior(
                "two_means",
                {"control": FLAT, "difference": normal, "sd": {"family": "log_uniform"}},
                {"treatment": sample, "control": sample},
            ),
            no_peer,
            "",
        ),
        (
            "Diagnostic test, all uncertain",
            one_prior(
                "diagnostic",
                dict.fromkeys(("sensitivity", "specificity", "prevalence"), FLAT),
                {"tp": 111, "fn": 10, "fp": 422, "tn": 457},
            ),
            no_peer,
            "",
        ),
    ]
    rows = []
    for name, stated, (peer, theirs), target in cases:
        time = ours(stated)
        beside = (
            (f"{peer}, {theirs:.1f}", f"{theirs / time:.1f}×")
            if theirs
            else ("not installed" * bool(peer), "")
        )
        rows.append((name, f"{time:.2f}", *beside, target))
    print_table(("Work", "BayesDesk, ms", "Peer, ms", "Faster by", "Target"), rows)
