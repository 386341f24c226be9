"""Forty invented patients, with tied times. The tests' figures from R are for these."""

import numpy as np
from helpers import by_default, mixture, point

TIME = [
    1, 16, 13, 30, 23, 8, 9, 18, 11, 26, 2, 2, 1, 20, 4, 23, 13, 10, 11, 1,
    15, 6, 8, 27, 2, 3, 5, 18, 10, 2, 12, 6, 10, 11, 9, 7, 12, 17, 1, 9,
]  # fmt: skip
EVENT = [each == "1" for each in "1100001010111110001111101110111011010111"]
TREATED = [False, True] * 20
AGE = [
    83, 51, 56, 58, 53, 53, 69, 61, 63, 82, 65, 86, 83, 65, 79, 66, 54, 59, 62, 71,
    70, 68, 74, 50, 73, 64, 69, 67, 53, 60, 54, 68, 63, 61, 58, 57, 71, 52, 61, 65,
]  # fmt: skip
SPIKE_AND_SLAB = mixture(
    point(1, weight=1), {"family": "log_normal", "mu": -0.5, "sigma": 0.5, "weight": 1}
)


def trial(time=TIME, event=EVENT, treated=TREATED, horizon=12, **more):
    columns = (np.asarray(each).tolist() for each in (time, event, treated))
    rows = [{"time": t, "event": e, "treated": x} for t, e, x in zip(*columns, strict=True)]
    return by_default("survival", *rows, horizon=horizon, **more)


def simulated(n, shapes=(1, 1), scales=(26, 20), seed=1, **more):
    """Weibull times; the treated's shape and scale come first."""
    rng, treated = np.random.default_rng(seed), np.arange(n) % 2 == 0
    times = np.where(treated, *scales) * rng.weibull(np.where(treated, *shapes))
    ends = rng.uniform(20, 40, n)
    return trial(np.minimum(times, ends), times <= ends, treated, **{"horizon": 24} | more)


def ratio(**belief):
    return {"hazard_ratio": belief}
