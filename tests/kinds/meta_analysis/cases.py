"""Meta-analyses as a project file would state them."""

import math

from helpers import output, result_of

HALF_NORMAL = {"family": "half_normal", "scale": 0.5}
HALF_CAUCHY = {"family": "half_cauchy", "scale": 0.5}
WIDE_RATIO = {"family": "log_normal", "mu": 0, "sigma": 5}
FLAT = {"family": "uniform"}

# Deaths and patients on streptokinase and on control, in the first 22 trials tabulated by Lau and
# others (1992), NEJM 327:248.
STREPTOKINASE = [
    (1, 12, 4, 11), (4, 21, 7, 21), (20, 83, 15, 84), (69, 373, 94, 357), (22, 219, 17, 207),
    (19, 164, 18, 157), (26, 264, 32, 253), (13, 102, 29, 104), (7, 53, 3, 54), (6, 55, 6, 53),
    (11, 49, 9, 42), (4, 14, 1, 9), (38, 302, 40, 293), (37, 352, 65, 376), (25, 123, 31, 107),
    (1, 13, 3, 11), (63, 249, 51, 234), (5, 32, 5, 26), (18, 156, 30, 159), (54, 859, 63, 882),
    (628, 5860, 758, 5852), (1, 28, 2, 24),
]  # fmt: skip

# Log odds ratios from Crins and others (2014).
CRINS = [
    (-2.30970256, 0.5994763), (-0.45953233, 0.55639556), (-2.30258509, 0.88034084),
    (-1.75785792, 0.4558685), (-1.25846099, 0.64199618), (-2.41789594, 1.52881075),
]  # fmt: skip
PLACEBO = [(23, 107), (12, 44), (19, 51), (9, 39), (39, 139), (6, 20), (9, 78), (10, 35)]


def posterior(analysis):
    return output(analysis)["results"][0]["posterior"]


def summary(analysis, name):
    result = result_of(analysis)
    return result.priors[0].summary(name, result.rows)


def row(figures):
    """One arm or two, each its events and patients or its patients, mean and SD. A pair that is
    not of whole numbers is an estimate and its SE."""
    if (half := len(figures) // 2) > 1:
        return {"treatment": row(figures[:half]), "control": row(figures[half:])}
    if len(figures) == 3:
        return dict(zip(("n", "mean", "sd"), figures, strict=True))
    keys = ("events", "n") if isinstance(figures[1], int) else ("estimate", "se")
    return dict(zip(keys, figures, strict=True))


def meta(measure, effect, tau, studies, **more):
    return {
        "kind": "meta_analysis",
        "measure": measure,
        "priors": [{"name": "Prior", "beliefs": {"effect": effect, "tau": tau}}],
        "data": [row(figures) for figures in studies],
    } | more


def normal(mean, sd, **more):
    return {"family": "normal", "mean": mean, "sd": sd} | more


def odds_ratio(table):
    """The usual estimate and its SE, for a table with no empty cell."""
    a, n, c, m = table
    return a * (m - c) / (c * (n - a)), math.sqrt(1 / a + 1 / (n - a) + 1 / c + 1 / (m - c))


def simulated_trials(rng, count):
    """Two-arm trials of 30 to 3,000 patients, with an odds ratio near 0.8 and a tau of 0.2."""
    trials = []
    for _ in range(count):
        n, baseline, theta = (
            int(15 * 100 ** rng.random()),
            rng.normal(-2, 0.5),
            rng.normal(-0.22, 0.2),
        )
        a, c = (
            int(rng.binomial(n, 1 / (1 + math.exp(-baseline - side * theta / 2))))
            for side in (1, -1)
        )
        trials.append((a, n, c, n))
    return trials
