"""The posterior of a common odds or rate ratio, and of the risks or rates averaged over strata.

The ratio's is exact: its prior times the strata's likelihood. Given the ratio, an averaged quantity
is a sum over strata, and is taken to follow the beta or gamma with that sum's mean and variance.
"""

from abc import ABC, abstractmethod
from dataclasses import field, fields
from functools import lru_cache, partial

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions import kernels
from bayesdesk.stats.distributions.averaging import log_average
from bayesdesk.stats.distributions.computed import ComputedDensity, ComputedLikelihood
from bayesdesk.stats.distributions.derived import Function, Transformed, rescaled
from bayesdesk.stats.distributions.distribution import (
    Continuous,
    Distribution,
    Points,
    Simple,
    point,
)
from bayesdesk.stats.distributions.families import Improper
from bayesdesk.stats.distributions.interpolated import InterpolatedDensity, interpolate
from bayesdesk.stats.distributions.mixture import map_leaves
from bayesdesk.stats.distributions.outlines import outline, with_compromises
from bayesdesk.stats.distributions.updating import Updated
from bayesdesk.stats.models.strata.conditional_likelihood import (
    THETA,
    StratifiedCounts,
    through_theta,
)
from bayesdesk.stats.models.two_arm.posterior import contour_of
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.chebyshev import NODES
from bayesdesk.stats.numerics.interpolation import BODY
from bayesdesk.stats.numerics.nested_quadrature import Place
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT, Scale

_FIRST_EDGES = np.array([-10, -3.2, 3.2, 10])  # in SDs; the interpolator splits and extends them
_MOST_SHAPE = 1e7  # a relative SD below 0.03% is widened to that, so that it can be integrated
_LEAST_SHAPE = 1.5  # so that a contrast's density is finite at the null, as the ratio's is
_BESIDE_NULL = 1e-9  # a contrast of exactly 0 is read here, where log(z / θ) is defined


@frozen
class _SameSign(InterpolatedDensity):
    """The density of a contrast with the same sign as `source`, whose P(benefit) it so shares."""

    source: Continuous = field(kw_only=True)
    null: float = field(kw_only=True)  # on the source's own scale

    def tails_z(self, z: Array) -> tuple[Array, Array]:
        below, above, null = np.empty(z.shape), np.empty(z.shape), np.abs(z) < 1e-15
        below[null], above[null] = self.source.tails(np.array([self.null]))
        below[~null], above[~null] = super().tails_z(z[~null])
        return below, above


class _Conditional(ABC):
    """The distribution of one unknown, z, given another, s. Both are on their working scales."""

    scale: Scale
    given: Scale
    signed: bool  # z has the sign of s
    reach = np.inf  # of a signed z

    @abstractmethod
    def log_density(self, z: Array, s: Array) -> Array: ...

    @abstractmethod
    def of(self, s: Array) -> Landmark:
        """Roughly the mean and SD of z, given s."""

    @abstractmethod
    def source(self, z: Array) -> Landmark:
        """Roughly the s that would give this z, and its SD."""

    @quiet
    def log_mixed(
        self,
        belief: Continuous,
        scale: Scale,
        z: Array,
        log_weight: ComputedLikelihood | None = None,
    ) -> Array:
        """log ∫ belief(s) × weight(s) × density(z | s), for a column of z."""

        def log_f(place: Place, rows: Array) -> Array:
            logs = self.log_density(z[rows], place.value)
            return logs + log_weight.log_f(place.value) if log_weight else logs

        marks = with_compromises([self.source(z)], outline(belief, scale))
        marks += log_weight.marks if log_weight else []
        # Further out than its table, a posterior has no mass that could show.
        low, high = belief.table.nodes[[0, -1], [0, -1]] if belief.proper else (-np.inf, np.inf)
        if self.signed:
            low, high = np.where(z > 0, max(low, 0), low), np.where(z > 0, high, min(high, 0))
        return log_average(belief, scale, log_f, len(z), marks, (low, high))

    @quiet
    def marginal(self, belief: Distribution) -> Distribution:
        """The marginal distribution of z, where s has this distribution."""
        leaves = [leaf for leaf in belief.leaves(each_value=True) if leaf.log_weight > -700]
        return map_leaves(self.scale, leaves, self._marginal_of_leaf)

    def _marginal_of_leaf(self, belief: Simple) -> Distribution:
        if isinstance(belief, Points):
            return self._at(belief.values[0])
        curve = rescaled(belief.split()[1], self.given)
        centres, spreads = self.of(np.clip(curve.quantile_z(np.array([0.16, 0.5, 0.84])), -45, 45))
        spread = np.hypot((centres[2] - centres[0]) / 2, spreads[1])
        edges, bounds = centres[1] + spread * _FIRST_EDGES, (-np.inf, np.inf)
        if self.signed:
            lower, upper = curve.z_limits
            bounds = 0.0 if lower >= 0 else -self.reach, 0.0 if upper <= 0 else self.reach
            edges = np.append(edges, 0) if edges[0] < 0 < edges[-1] else edges

        def tabulated(log_f: Function, edges: Array) -> InterpolatedDensity:
            body = interpolate(log_f, self.scale, bounds, edges, BODY)
            assert body is not None
            if not self.signed:
                return body
            null = float(self.given.to_x(0.0))
            parts = (getattr(body, each.name) for each in fields(body))
            return _SameSign(*parts, source=belief, null=null)

        def log_f(z: Array) -> Array:
            return self.log_mixed(curve, self.given, z[:, None])

        if self.scale is not REAL:
            return tabulated(log_f, edges)
        # A difference of rates has power-law tails, which are straight lines in this v.
        unit = abs(centres[1]) + spread
        inner = tabulated(
            lambda v: log_f(unit * np.sinh(v)) + np.logaddexp(v, -v), np.arcsinh(edges / unit)
        )
        return Transformed(
            inner,
            REAL,
            forward=lambda v: unit * np.sinh(v),
            backward=lambda z: np.arcsinh(z / unit),
            log_stretch=lambda v: np.log(unit / 2) + np.logaddexp(v, -v),
            rising=True,
            bounds=bounds,
        )

    def _at(self, value: float) -> Distribution:
        s = np.clip(self.given.to_z(np.array([value])), -45, 45)
        if self.signed and s == 0:
            return point(self.scale, float(self.scale.to_x(0.0)))
        (centre,), (spread,) = self.of(s)
        return ComputedDensity(self.scale, partial(self.log_density, s=s[0]), [(centre, spread)])


class _AverageGivenRatio(_Conditional):
    """An averaged quantity, given θ. A risk is beta; a rate is gamma, and so is a contrast / θ."""

    given = POSITIVE

    @quiet
    def __init__(self, strata: StratifiedCounts, name: str) -> None:
        arms, self._of_risks = strata.arms, strata.scale is UNIT
        self.scale = contour_of(name, strata.scale).scale
        self.signed = name in ("difference", "ratio")
        (c, t), (not_c, not_t) = arms.shares.sum(axis=1), arms.rests.sum(axis=1)
        # z, and its slopes in the two averaged arms.
        if name == "ratio":
            z, by = np.log(t / c), (-1 / c, 1 / t)
        elif name == "difference" and self._of_risks:
            rising, falling = not_c + t, not_t + c  # 1 ± the difference
            z, by = np.log(rising / falling), np.array([-2, 2])[:, None] / (rising * falling)
        elif name == "difference":
            z, by = t - c, (-1.0, 1.0)
        else:
            share = {"control": 0.0, "baseline": 0.5, "treatment": 1.0}[name]
            z = (1 - share) * np.log(c / not_c) + share * np.log(t / not_t)
            by = (1 - share) / (c * not_c), share / (t * not_t)
        variance = ((by[0] * arms.errors[0] + by[1] * arms.errors[1]) ** 2).sum(axis=0)
        shape = z**2 / variance if self.signed else 1 / variance
        # A floor and a ceiling that leave the function smooth.
        shape = 1 / (1 / shape + 1 / _MOST_SHAPE)
        shape = (shape**4 + _LEAST_SHAPE**4) ** 0.25 if self.signed else shape
        self._centre = through_theta(np.log(z / THETA) if self.signed else z)
        self._log_shape = through_theta(np.log(shape))
        self._z = z
        if arms.slopes is None:  # they only place landmarks, so differences will do
            steps = [np.gradient(x.reshape(-1, len(NODES)), axis=1).ravel() for x in (z, THETA)]
            self._slopes = steps[0] / steps[1]
        else:
            self._slopes = by[0] * arms.slopes[0].sum(axis=0) + by[1] * arms.slopes[1].sum(axis=0)

    @lazy
    def log_slope(self) -> ComputedLikelihood:
        """How fast z's mean rises with θ."""
        return ComputedLikelihood(POSITIVE, through_theta(np.log(self._slopes)), [])

    def log_density(self, z: Array, s: Array) -> Array:
        centre, shape = self._centre(s), np.exp(self._log_shape(s))
        if self.signed:
            gap, jacobian = np.log(z / s) - centre, np.log(np.abs(z))
            logs = kernels.gamma_kernel(shape, gap) - kernels.gamma_kernel_mass(shape) - jacobian
            return np.where(np.isnan(logs), -np.inf, logs)
        if not self._of_risks:
            return kernels.gamma_kernel(shape, z - centre) - kernels.gamma_kernel_mass(shape)
        a, b = shape * (1 + np.exp(centre)), shape * (1 + np.exp(-centre))  # 1/a + 1/b = 1/shape
        return a * special.log_expit(z) + b * special.log_expit(-z) - special.betaln(a, b)

    def _mean(self, s: Array) -> Array:
        return s * np.exp(self._centre(s)) if self.signed else self._centre(s)

    def of(self, s: Array) -> Landmark:
        mean = self._mean(s)
        return mean, (np.abs(mean) if self.signed else 1) * np.exp(-self._log_shape(s) / 2)

    def source(self, z: Array) -> Landmark:
        way = np.sign(self._z[-1] - self._z[0])
        rising = np.maximum.accumulate(way * self._z) + 1e-14 * THETA
        theta = np.interp(way * z, rising, THETA)
        slope = np.interp(theta, THETA, self._slopes)
        if self.signed:  # its SD is in proportion to θ, so a small θ must keep its digits
            theta = np.where(np.abs(theta) < 0.3, z * np.exp(-self._centre(theta)), theta)
        step, most = (z - self._mean(theta)) / slope, 0.1 * np.abs(theta)  # of Newton's method
        theta = theta + np.clip(step, -most, most)
        return theta, np.fmin(self.of(theta)[1] / np.abs(slope), 10.0)


class _RatioGivenContrast(_Conditional):
    """θ, given an averaged contrast, by Bayes' rule. At one pattern of baselines a belief about the
    contrast is one about θ, by a change of variable."""

    scale, signed = POSITIVE, True
    reach = float(THETA[-1])  # further out the contrast is taken as level, and so is θ's density

    def __init__(self, strata: StratifiedCounts, averaged: _AverageGivenRatio) -> None:
        self._averaged, self.given = averaged, averaged.scale
        of_theta, slope = strata.likelihood, averaged.log_slope
        self._weight = ComputedLikelihood(
            POSITIVE, lambda s: of_theta.log_f(s) + slope.log_f(s), of_theta.marks
        )
        centre, spread = strata.landmark
        (low, middle, high), sds = averaged.of(centre + spread * np.array([-1.0, 0, 1]))
        marks = [(middle, float(np.hypot((high - low) / 2, sds[1])))]

        def exact(z: Array) -> Array:
            z = np.where(np.abs(z) < _BESIDE_NULL, _BESIDE_NULL, np.clip(z, -40, 40))
            return averaged.log_mixed(Improper(REAL), REAL, z, self._weight)[:, None]

        self.likelihood = ComputedLikelihood.interpolating(self.given, exact, marks)

    def log_density(self, z: Array, s: Array) -> Array:
        return self._weight.log_f(z) + self._averaged.log_density(s, z) - self.likelihood.log_f(s)

    def of(self, s: Array) -> Landmark:
        return with_compromises([self._averaged.source(s)], self._weight.marks[0])[1]

    def source(self, z: Array) -> Landmark:
        return self._averaged.of(z)


# They depend on the data alone, so a drag of the prior finds them here.
_averaged = lru_cache(maxsize=16)(_AverageGivenRatio)
_ratio_given = lru_cache(maxsize=8)(_RatioGivenContrast)


def _common(strata: StratifiedCounts) -> str:
    return "odds_ratio" if strata.scale is UNIT else "ratio"


def stratified_likelihood(strata: StratifiedCounts, link: str) -> ComputedLikelihood:
    """The likelihood of the common ratio, or of an averaged contrast of risks."""
    if link == _common(strata):
        return strata.likelihood
    return _ratio_given(strata, _averaged(strata, link)).likelihood


class CommonRatio:
    """Every quantity's posterior, from that of `link`. The names are those of `TwoArmPosterior`."""

    def __init__(self, strata: StratifiedCounts, link: str, updated: Updated) -> None:
        self._strata, self._link, self._updated = strata, link, updated
        self._found: dict[str, Distribution | None] = {}

    @property
    def log_evidence(self) -> float:
        return float(self._updated.log_evidence)

    def distribution(self, name: str) -> Distribution | None:
        if name not in self._found:
            self._found[name] = self._find(name) if np.isfinite(self.log_evidence) else None
        return self._found[name]

    def _find(self, name: str) -> Distribution | None:
        if name == self._link:
            return self._updated.distribution
        if name == (common := _common(self._strata)):
            given = _ratio_given(self._strata, _averaged(self._strata, self._link))
            return given.marginal(self._updated.distribution)
        ratio = self.distribution(common)
        return ratio and _averaged(self._strata, name).marginal(ratio)

    def weights(self, which: str) -> Array | None:
        found = self._updated.distribution
        return found.component_weights if which == "other" and found else None
