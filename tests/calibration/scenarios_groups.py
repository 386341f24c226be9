"""Several groups: wards with and without a true outlier, subgroups, baskets and arms."""

from functools import partial

import numpy as np
from scipy.special import expit, logit

from calibration.scenarios import Study, numbered


def wards(rng, outlier=1.0, watched=0, risk=0.05):
    """Twenty, which differ a little. The first has its odds multiplied by `outlier`."""
    n = rng.choice([80, 150, 250, 400], 20)
    risks = expit(logit(risk) + 0.15 * rng.normal(size=20) + np.log(outlier) * (np.arange(20) == 0))
    sheet = [["ward", "events", "n"], *numbered("Ward", rng.binomial(n, risks), n)]
    p = risks[watched]
    return Study("groups", sheet, f"group_{watched + 1}", p, (p * (1 - p) / n[watched]) ** 0.5)


def hospitals(rng):
    expected, ratios = rng.choice([10, 25, 60], 10), np.exp(0.2 * rng.normal(size=10))
    rows = numbered("Hospital", rng.poisson(expected * ratios), expected)
    se = (expected[0] * ratios[0]) ** -0.5
    return Study(
        "groups", [["hospital", "observed", "expected"], *rows], "group_1", ratios[0], se, True
    )


def subgroups(rng):
    errors, logs = np.array([0.25, 0.2, 0.15, 0.2]), np.log(0.75) + 0.15 * rng.normal(size=4)
    rows = numbered("Part", np.exp(rng.normal(logs, errors)).round(3), errors)
    command, sheet = "groups --set measure=hazard_ratio", [["subgroup", "estimate", "se"], *rows]
    return Study(command, sheet, "group_1", np.exp(logs[0]), errors[0], True)


def baskets(rng, n=20):
    risks = np.array([0.4, 0.15, 0.15, 0.15, 0.35])
    sheet = [["basket", "events", "n"], *numbered("Basket", rng.binomial(n, risks), [n] * 5)]
    return Study("groups --set standard=15", sheet, "group_1", 0.4, (0.24 / n) ** 0.5)


def arms(rng, n=8):
    rows = [
        [arm, round(rng.normal(mean, 10), 1)]
        for arm, mean in zip("ABC", (0, 3, 8), strict=True)
        for _ in range(n)
    ]
    return Study("groups", [["arm", "outcome"], *rows], "group_3", 8, 10 / n**0.5)


SCENARIOS = {
    "Twenty wards, none an outlier": (wards, 0.8),
    "Twenty wards: the one true outlier, at 5 times the odds": (partial(wards, outlier=5), 1.2),
    "Twenty wards: another, beside that outlier": (partial(wards, outlier=5, watched=1), 0.9),
    "Ten hospitals, observed against expected": (hospitals, 1.0),
    "Four subgroups' hazard ratios": (subgroups, 1.0),
    "Five baskets of 20: one of the two that respond": (baskets, 1.1),
    "Three arms of 8, measured": (arms, 1.2),
}
