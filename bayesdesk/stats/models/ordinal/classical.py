"""Maximum likelihood for the common odds ratio, each cut's own, and a test that they are alike."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdesk.stats.classical import Classical, classical_estimate
from bayesdesk.stats.models.ordinal.cut_points import CutPoints
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE

_SURPRISING = 0.05  # a p-value, after allowing for every pair of cuts
_UNLIKE = math.log(1.25)  # odds ratios nearer than this tell one story, however many the patients


def _maximum(table: Array, tolerance: float) -> Landmark:
    """θ, to so many SEs, and its SE: by Newton's method on the profile. No level is empty."""
    theta, low, high = min(max(score_estimate(table[None]), -3), 3), -math.inf, math.inf
    for _ in range(100):
        slope, bend = (float(each[0]) for each in CutPoints(table, np.array([theta]), 0).profile())
        bend = max(bend, 1e-12)  # far from the maximum, it is lost in rounding
        if abs(slope) < tolerance * math.sqrt(bend):
            return theta + slope / bend, bend**-0.5
        low, high = (theta, high) if slope > 0 else (low, theta)
        step = theta + min(max(slope / bend, -3), 3)
        theta = step if low < step < high else (low + high) / 2
    return theta, bend**-0.5


def rough_estimate(table: Array) -> Landmark:
    """θ and its SE, with one more patient shared among each arm's levels, so that they exist."""
    return _maximum(table + 1 / table.shape[1], 0.1)


def estimate(table: Array) -> Landmark | None:
    """θ and its SE; None unless each arm has a patient who did better than one of the other."""
    if not table.sum(axis=1).all():
        return None
    treated, controls = (arm.nonzero()[0] for arm in table)
    overlap = treated[0] < controls[-1] and controls[0] < treated[-1]
    return _maximum(table[:, table.any(axis=0)], 1e-6) if overlap else None


def classical_odds_ratio(found: Landmark | None, level: float) -> Classical:
    """From `estimate`, with Wald's interval and test."""
    if found is None:
        return Classical(None, None, None, None)
    wald = classical_estimate(*found, level, 1.0, POSITIVE)
    return Classical(wald.estimate, wald.se, wald.wald, None, wald.null, wald.p_value)


def information(treated: Array, controls: Array) -> Array:
    """Whitehead's (1993) 1 / Var θ, for each row of counts: n₁ n₂ (1 − Σ p³) / 3n."""
    n = np.maximum((treated + controls).sum(axis=-1), 1)
    untied = 1 - (((treated + controls) / n[..., None]) ** 3).sum(axis=-1)
    return treated.sum(axis=-1) * controls.sum(axis=-1) * untied / (3 * n)


def score_estimate(tables: Array) -> float:
    """θ by one step from 0, within strata, from counts as [stratum, arm, level]."""
    treated, controls = tables[:, 0], tables[:, 1]
    worse_less_better = controls.sum(axis=1, keepdims=True) - 2 * controls.cumsum(axis=1) + controls
    scores = (treated * worse_less_better).sum(axis=1) / np.maximum(tables.sum(axis=(1, 2)), 1)
    total = information(treated, controls).sum()
    return float(scores.sum() / total) if total else math.nan


class CutRatios(NamedTuple):
    """The log odds ratio of each cut that has patients on both sides, and their covariance."""

    cuts: Array  # how many levels are above each; of cuts that split the patients alike, the first
    logs: Array
    covariance: Array

    @classmethod
    def of(cls, table: Array) -> "CutRatios":
        """Woolf's, with half a patient added to each cell of a cut that has an empty one."""
        cuts = np.flatnonzero(table.any(axis=0))[:-1] + 1
        better = table.cumsum(axis=1)[:, cuts - 1]
        worse = table.sum(axis=1, keepdims=True) - better
        added = 0.5 * ~(better * worse).all(axis=0)
        better, worse = better + added, worse + added
        # For cuts i ≤ j, an arm's log odds have the covariance n / (worse at i × better at j).
        upper = np.triu((((better + worse) / worse)[..., None] / better[:, None]).sum(axis=0))
        logs = np.log(better / worse)
        return cls(cuts, logs[0] - logs[1], upper + np.triu(upper, 1).T)

    def most_unlike(self) -> tuple[int, int, float]:
        """Two that differ, and Bonferroni's p-value for the pair that differs by the most SEs.

        They are the outermost two if those differ clearly, since they are the easiest to picture.
        """
        first, second = np.triu_indices(len(self.cuts), 1)
        if not len(first):
            return 0, 0, 1.0
        own = self.covariance.diagonal()
        variances = own[first] + own[second] - 2 * self.covariance[first, second]
        scores = np.abs(self.logs[first] - self.logs[second]) / np.sqrt(np.fmax(variances, 1e-300))
        ends, p_values = len(self.cuts) - 2, 2 * special.ndtr(-scores)
        pair = ends if p_values[ends] < 0.01 else scores.argmax()
        p_value = min(len(first) * float(p_values.min()), 1.0)
        return int(first[pair]), int(second[pair]), p_value

    def unlike(self, tables: int = 1) -> tuple[int, int] | None:
        """Two cuts that differ by more than chance among so many tables, and enough to matter."""
        first, second, p_value = self.most_unlike()
        if p_value * tables > _SURPRISING or abs(self.logs[first] - self.logs[second]) < _UNLIKE:
            return None
        return int(self.cuts[first]), int(self.cuts[second])
