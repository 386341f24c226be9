"""The conditional and profile likelihoods of a two-by-two table's ratio, free of its baseline risk.

A table is (a, n, c, m): a events in n treated patients, and c in m controls; b = n − a and
d = m − c had none. θ is the log of the ratio. Each likelihood is log-concave and at most 1, adds
nothing to any cell, and is mirrored by exchanging the arms.
"""

import math

import numpy as np
from scipy import special

from bayesdesk.stats.classical import normal_reach
from bayesdesk.stats.distributions.hypergeometric import given_margins
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.roots import solve_rising

# Events and patients in the one arm; or in the treated arm and then in the control arm.
CountTable = tuple[float, ...]


def is_silent(measure: str, table: CountTable) -> bool:
    """Whether the likelihood is flat: nobody had the event, or, for odds, everybody did."""
    events, patients = sum(table[::2]), sum(table[1::2])
    return events in {"odds_ratio": (0, patients), "risk_ratio": (0,)}.get(measure, ())


def log_conditional_odds_ratio(table: CountTable, theta: Array) -> Array:
    """log P(a | a + c, θ), for a column of θ."""
    return given_margins(table, theta)[0]


@quiet
def log_profile_risk_ratio(table: CountTable, theta: Array) -> Array:
    """The two binomial likelihoods at the baseline risk that suits each θ best, from their peak.

    That risk solves a quadratic (Koopman 1984). With rare events this is the likelihood given the
    trial's events; with common ones it keeps what those without the event say. Averaging over the
    baseline would do as well for one trial, but any prior on it tilts every small trial the same
    way, and a meta-analysis adds those tilts up.
    """
    a, n, c, m = table
    logs = np.minimum(theta, 0), -np.maximum(theta, 0)  # of each arm's risk over the higher one
    up, down = np.exp(logs[0]), np.exp(logs[1])
    u, v = up * (n + c), down * (m + a)
    higher = 2 * (a + c) / (u + v + np.sqrt((u - v) ** 2 + 4 * (n - a) * (m - c) * up * down))
    total = (a + c) * np.log(higher)
    for events, size, share, log_share in ((a, n, up, logs[0]), (c, m, down, logs[1])):
        total += events * log_share - special.xlogy(events, events / size)
        if rest := size - events:
            total += rest * (np.log1p(-higher * share) - math.log(rest / size))
    return total


def bend_of_risk_ratio(table: CountTable) -> complex:
    """The profile likelihood's branch point: the complex θ at which its square root is 0.

    Near it the two risks change places as the higher one, and the curve bends. If everybody in an
    arm had the event it is on the real line, and the bend is a corner.
    """
    a, n, c, m = table
    angle = math.atan(math.sqrt((n - a) * (m - c) / ((n + m) * (a + c))))
    return complex(math.log((m + a) / (n + c)), 2 * angle)


def risk_ratio_interval(table: CountTable, level: float) -> tuple[float, float]:
    """The profile likelihood interval."""
    a, n, c, m = table
    peak, sides = math.log((a + 1e-9) * m / ((c + 1e-9) * n)), np.array([-1.0, 1.0])

    def excess(distance: Array) -> Array:
        drop = -2 * log_profile_risk_ratio(table, peak + sides * distance)
        return np.sqrt(np.maximum(drop, 0)) - normal_reach(level)

    low, high = np.exp(peak + sides * solve_rising(excess, np.zeros(2), np.full(2, 80.0))).tolist()
    return low if a else 0.0, high if c else math.inf


def smoothed_risks(tables: Array) -> Array:
    """The risk in each arm, for each study's row of counts, in the light of the other studies.

    These give a risk difference its variance. An arm's own few events cannot: the studies with the
    fewest would weigh the most, and pull the answer their way. So a study's risk in both arms
    together is drawn towards that in all the studies, as far as they agree (a beta-binomial model,
    by moments), and is then shared between its arms at the overall odds ratio.
    """
    events, sizes = tables[:, ::2], tables[:, 1::2]
    size = sizes.sum(axis=1)
    # Each arm's overall risk has Mantel and Haenszel's weights. It gains one patient with the event
    # and one without (Agresti and Caffo 2000), so that no variance is 0.
    weights = sizes.prod(axis=1) / size
    weights /= weights.sum()
    effective = 1 / (weights**2 @ (1 / sizes))
    overall = (weights @ (events / sizes) * effective + 1) / (effective + 2)
    expected, df = sizes @ overall / size, len(size) - 1
    # Weighed by precision, the arms' excess risk is uncorrelated with their difference.
    precisions = sizes / (overall * (1 - overall))
    excess = np.average(events / sizes - overall, axis=1, weights=precisions)
    pearson = excess**2 @ precisions.sum(axis=1)
    seen = size * np.clip(expected + excess, 0, 1)
    room = size.sum() - size @ size / size.sum() - df
    correlation = min(max((pearson - df) / room, 1e-15), 1) if df else 1e-15
    worth = 1 / correlation - 1  # the patients that the other studies count as
    risk = (seen + worth * expected + 0.5) / (size + worth + 1)
    shift = special.logit(risk) - special.logit(expected)
    return special.expit(special.logit(overall) + shift[:, None])
