"""Trials of times to an event, with staggered entry and some patients lost."""

from functools import partial

import numpy as np
from scipy import integrate

from calibration.scenarios import ARMS, Study

HORIZON = 24
COMMAND = f"survival --set time_unit=months --set horizon={HORIZON}"


def followed(rng, times, whole_months=False):
    """The time that is seen, and whether it ends in the event."""
    ends = np.minimum(rng.uniform(20, 40, len(times)), rng.exponential(150, len(times)))
    if whole_months:
        times, ends = np.ceil(times), np.ceil(ends)
    return np.minimum(times, ends).round(3), 1 * (times <= ends)


def weibull_trial(rng, n, curves, whole_months=False):
    """A sheet of n in each arm. `curves` are each arm's shape and scale."""
    sheet = [["arm", "time", "status"]]
    for arm, (shape, scale) in zip(ARMS, curves, strict=True):
        times = scale * rng.weibull(shape, n)
        sheet += zip([arm] * n, *followed(rng, times, whole_months), strict=True)
    return sheet


def survival(time, shape, scale):
    return np.exp(-((time / scale) ** shape))


def proportional(rng, n=80, ratio=0.7, scale=22, quantity="hazard_ratio", whole_months=False):
    curves = (1.3, scale / ratio ** (1 / 1.3)), (1.3, scale)
    sheet = weibull_trial(rng, n, curves, whole_months)
    if quantity != "hazard_ratio":
        return Study(COMMAND, sheet, quantity, difference(curves, quantity))
    events = [max(sum(row[2] for row in sheet if row[0] == arm), 1) for arm in ARMS]
    return Study(COMMAND, sheet, quantity, ratio, sum(1 / each for each in events) ** 0.5, True)


def difference(curves, quantity):
    def gap(time):
        return survival(time, *curves[0]) - survival(time, *curves[1])

    return integrate.quad(gap, 0, HORIZON)[0] if "rmst" in quantity else gap(HORIZON)


def crossing(rng, quantity):
    """More early deaths with treatment, and fewer late ones; the curves cross at 14 months."""
    curves = (0.7, 30), (1.6, 19.5)
    return Study(COMMAND, weibull_trial(rng, 80, curves), quantity, difference(curves, quantity))


def one_group(rng, n=50):
    sheet = [["time", "status"], *zip(*followed(rng, 26 * rng.weibull(1.3, n)), strict=True)]
    return Study(COMMAND, sheet, "survival", survival(HORIZON, 1.3, 26))


def adjusted(rng, n=120, ratio=0.6):
    severity = rng.normal(size=n).round(2)
    treated = rng.random(n) < 1 / (1 + np.exp(-severity))
    times = 20 * rng.exponential(size=n) / (ratio**treated * np.exp(0.7 * severity))
    columns = np.where(treated, *ARMS), severity, *followed(rng, times)
    sheet = [["arm", "severity", "time", "status"], *zip(*columns, strict=True)]
    return Study("regression", sheet, "arm[Treatment]", np.log(ratio))


SCENARIOS = {
    "Survival: the hazard ratio": (proportional, 1.1),
    "Survival: the same, with few events": (partial(proportional, n=30, scale=60), 1.2),
    "Survival: the same, in whole months": (partial(proportional, whole_months=True), 1.1),
    "Survival: the difference at the horizon": (
        partial(proportional, quantity="survival_difference"),
        None,
    ),
    "Survival: the time gained": (partial(proportional, quantity="rmst_difference"), None),
    "Survival: crossing hazards, the time gained": (
        partial(crossing, quantity="nonparametric_rmst_difference"),
        None,
    ),
    "Survival: crossing hazards, the difference at the horizon": (
        partial(crossing, quantity="nonparametric_survival_difference"),
        None,
    ),
    "Survival: one group": (one_group, None),
    "Survival: Cox regression, with a confounder": (adjusted, None),
}
