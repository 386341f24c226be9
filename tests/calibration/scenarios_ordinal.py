"""Ordered outcomes, and measurements before and after."""

from functools import partial

import numpy as np
from scipy.special import expit

from calibration.scenarios import ARMS, Study

STROKE, SKEWED = (-3.5, -2.3, -1, -0.3, 0.9, 1.3), (0.7, 1.6, 2.2, 2.6, 3, 3.4)


def shift(rng, n=250, cuts=STROKE, ratio=1.6, good=0):
    below = [expit(np.add(cuts, side * np.log(ratio))) for side in (0.5, -0.5)]
    shares = np.diff(below, prepend=0, append=1)
    sheet = [["mRS", *ARMS], *zip(range(7), *rng.multinomial(n, shares), strict=True)]
    if good:
        return Study("ordinal", sheet, "good_difference", below[0][good - 1] - below[1][good - 1])
    se = (6 / n / (1 - (shares.mean(axis=0) ** 3).sum())) ** 0.5
    return Study("ordinal", sheet, "odds_ratio", ratio, se, True)


def adjusted(rng, n=150, ratio=1.8):
    arm, age = np.arange(n) % 2, rng.normal(70, 10, n).round()
    worse = rng.logistic(size=n) - np.log(ratio) * (arm - 0.5) + (age - 70) / 12
    rows = zip(np.searchsorted(STROKE, worse), np.array(ARMS)[1 - arm], age, strict=True)
    return Study("regression", [["mRS", "arm", "age"], *rows], "arm[Treatment]", np.log(ratio))


def change(rng, n=20):
    before = rng.normal(150, 15, n)
    sheet = [["SBP before", "SBP after"], *np.c_[before, before + rng.normal(-5, 8, n)].round(1)]
    return Study("mean", sheet, "mean", -5, 8 / n**0.5)


SCENARIOS = {
    "An ordered outcome: 250 in each group": (shift, 1.1),
    "An ordered outcome: 20 in each group, most at one level": (
        partial(shift, n=20, cuts=SKEWED, ratio=2.5),
        1.2,
    ),
    "An ordered outcome: the difference in good outcomes": (partial(shift, n=100, good=3), None),
    "Proportional odds, adjusted for age": (adjusted, None),
    "Before and after: the mean change": (change, 1.2),
}
