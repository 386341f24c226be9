"""The joint distribution of two arms where each belief is a single curve."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import field, replace
from functools import cache, partial
from typing import cast

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.derived import Function, Mapped, MarginalDensity
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.families import Beta
from bayesdesk.stats.distributions.interpolated import InterpolatedDensity, interpolate
from bayesdesk.stats.distributions.likelihoods import Binomial
from bayesdesk.stats.distributions.mixture import DisjointMixture
from bayesdesk.stats.models.two_arm import shortcuts
from bayesdesk.stats.models.two_arm.contours import Baseline, Contour, Link
from bayesdesk.stats.models.two_arm.contrast_moments import contrast_moments
from bayesdesk.stats.models.two_arm.contrasts import Contrast, OddsRatio
from bayesdesk.stats.models.two_arm.factors import Factor, log_product
from bayesdesk.stats.models.two_arm.known_lines import log_line_integrals_near
from bayesdesk.stats.models.two_arm.line_integrals import log_line_heights, log_line_integrals
from bayesdesk.stats.models.two_arm.normal_approximation import Guess
from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.interpolation import BODY, Diverges, Singular
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import REAL, UNIT

_FIRST_EDGES = np.array([-9.5, -3.0, 3.0, 9.5])  # in spreads from the centre
_SKEWED_EDGES = np.array([-16, -7, -2.4, 2.4, 7, 16])
# A spread near 1 comes of shapes near 1: a bend in the middle, and long, straight tails.
_VAGUE_EDGES = np.array([-35, -8, -2.7, 0, 2.7, 8, 35])
_CUT_EDGES = np.array([-1.4, -0.6, 0.6, 1.4])  # a link that cuts the plane sharpens that bend
_HALF_EDGES = np.array([-7, -2.5, 0, 2, 5])
_LONG_TAIL = 28.0


class Piece(ABC):
    """Part of a joint distribution: it has a total, and a marginal for any quantity."""

    @property
    @abstractmethod
    def log_masses(self) -> Number:
        """log ∫ beliefs × likelihood, over what is possible."""

    @abstractmethod
    def marginal(self, quantity: Contour) -> Distribution | None:
        """None where there is no finite, positive total, or the quantity is 0/0."""


@frozen
class JointDensity(Piece):
    """Both beliefs are curves. A marginal density is then an integral along each contour."""

    control: Factor  # a belief about the control arm, or about the baseline
    treatment: Factor | None  # a belief, or the data if the belief is on `link`
    link: Factor | None
    control_data: Factor | None = None  # unless `control` has been updated by them
    _marginals: dict[Contour, Distribution | float] = field(default_factory=dict)

    @lazy
    def _factors(self) -> list[Factor]:
        return list(filter(None, (self.control, self.control_data, self.treatment, self.link)))

    @property
    def _has_data(self) -> bool:
        """Whether there are likelihoods beside the two beliefs."""
        return len(self._factors) > 2

    @lazy
    def _about_control(self) -> Factor:
        """What says most about the control arm."""
        return self.control_data or self.control

    @lazy
    def _guess(self) -> Guess:
        return Guess(self._factors)

    @property
    def log_masses(self) -> float:
        found = self._marginal(self.control.about)
        log_mass = cast(Continuous, found).log_mass if isinstance(found, Distribution) else found
        return log_mass - sum(factor.log_total for factor in self._factors)

    def marginal(self, quantity: Contour) -> Distribution | None:
        found = self._marginal(quantity)
        return found if isinstance(found, Distribution) else None

    @quiet
    def _marginal(self, quantity: Contour) -> Distribution | float:
        """The distribution, or else its log total, which is infinite."""
        if quantity not in self._marginals:
            try:
                found = self._integrated(quantity)
                if (
                    isinstance(found, MarginalDensity | DisjointMixture)
                    and self.treatment
                    and not self.link
                ):
                    moments = contrast_moments(quantity, self.control.source, self.treatment.source)
                    found = replace(found, exact_moments=moments)
                self._marginals[quantity] = found or -np.inf
            except Diverges:
                self._marginals[quantity] = np.inf
        return self._marginals[quantity]

    def _integrated(self, quantity: Contour) -> MarginalDensity | DisjointMixture | Mapped | None:
        (lower, upper), (centre, spread) = self._bounds(quantity), self._landmark(quantity)
        centre = min(max(centre, lower), upper)
        vague = 0.7 < spread < 2 and any(mark[1] > 1.1 for mark in self._about_control.landmarks)
        layout = _FIRST_EDGES if self._guess.good else _SKEWED_EDGES
        edges = centre + (_VAGUE_EDGES if vague else spread * layout)
        if vague and self.link and not isinstance(self.link.about, OddsRatio):
            edges = np.append(edges, centre + _CUT_EDGES)
        kinks = self._corners(quantity)
        side = self.link.side if self.link else 0
        if not isinstance(quantity, Contrast):
            return self._tabulated(
                replace(quantity, side=side) if side else quantity, (lower, upper), edges, kinks
            )
        if not side and (isinstance(quantity, OddsRatio) or self._clear_of_corners):
            return self._tabulated(quantity, (lower, upper), edges, kinks)
        # Where both arms can be near 0 or near 1, the density has a kink or a pole at the null.
        if quantity.arms is UNIT and not side and not self._has_pole(quantity):
            edges = edges[np.abs(edges) > spread]
            if not vague and abs(centre) < 4 * spread:
                edges = np.append(edges, [-0.6 * spread, 0.6 * spread])
            with suppress(Singular, Diverges):
                return self._tabulated(quantity, (lower, upper), edges, np.append(kinks, 0), True)
        above = self._half(quantity, 1, centre, spread, kinks)
        mirrored = self._is_symmetric(quantity)
        below = above if mirrored else self._half(quantity, -1, centre, spread, kinks)
        sides = (-1, below), (1, above)
        found = [self._on_side(quantity, side, half) for side, half in sides if half]
        if len(found) < 2:
            return found[0] if found else None
        logs = np.array([half.log_mass for half in found])
        return DisjointMixture(quantity.scale, tuple(found), logs - np.logaddexp(*logs))

    def _is_symmetric(self, quantity: Contour) -> bool:
        beliefs = self.control, self.treatment, self.link
        return not self._has_data and shortcuts.is_symmetric(*beliefs, quantity)

    @lazy
    def _clear_of_corners(self) -> bool:
        """Whether the control risk is so seldom near 0 or 1 that the null has no kink to see."""
        source = self._about_control.source
        if isinstance(source, Binomial):
            return min(source.events, source.non_events) > 15
        return isinstance(source, Beta) and min(source.a, source.b) > 16

    def _has_pole(self, quantity: Contrast) -> bool:
        """Whether the joint density fails to die away along the null. This only saves time."""
        if (marks := self._about_control.landmarks) and marks[0][1] < 0.8:
            return False
        on_odds = self.link and isinstance(self.link.about, OddsRatio)
        if on_odds and not self._has_data and shortcuts.is_vague(self.control):
            return True
        logs = log_product(self._factors, quantity, np.array(1e-30), np.array([-9, -19, 9, 19.0]))
        return bool((logs[1::2] > logs[::2] - 5).any())

    def _tabulated(
        self,
        line: Contour,
        bounds: tuple[float, float],
        edges: Array,
        kinks: Array,
        smooth_at_zero: bool = False,
    ) -> MarginalDensity | None:
        log_f = partial(log_line_integrals, self._factors, line)
        scale = REAL if isinstance(line, Contrast) and line.side else line.scale
        kinks = kinks[np.isfinite(kinks)]
        # The body of a sum needs only the bodies of its terms, unless a link pulls them apart.
        bodies = [factor if self.link else factor.body for factor in self._factors]
        log_body: Function = partial(log_line_integrals, bodies, line)
        if not line.side and self._guess.good:
            log_body = partial(log_line_integrals_near, bodies, line, self._guess.of(line)[1])
        if self.link and not self._has_data:
            log_body = shortcuts.before_data(self.control, self.link, line, log_body)
        if self.treatment and not self.link:
            log_body = shortcuts.both_vague(self.control, self.treatment, line, log_body)
        if self._is_symmetric(line):
            log_body = partial(shortcuts.from_one_side, log_body)
        edges = np.concatenate([edges, kinks])
        body = interpolate(log_body, scale, bounds, edges, BODY, smooth_at_zero)
        if body is None:
            return None
        if self.link and shortcuts.has_light_tails(self.control, self.link, line):
            return MarginalDensity(body, log_f, self.link.source.log_kernel, kinks)
        return MarginalDensity(body, log_f, partial(log_line_heights, self._factors, line), kinks)

    def _half(
        self, whole: Contrast, side: int, centre: float, spread: float, kinks: Array
    ) -> MarginalDensity | None:
        """One side of the null, tabulated against its size, on which it is smooth."""
        ends = self._reach(whole, side)
        if ends[1] == 0:
            return None
        near, far = whole.size(max(side * centre, 0) + spread * np.array([0.5, 1.5]))
        near, far = (near, far) if np.isfinite(near) and near < far < np.inf else (0.0, 1.0)
        lower, upper = whole.size(ends).tolist()
        edges = min(max(near, lower), upper) + (far - near) * _HALF_EDGES
        if self.link and shortcuts.has_light_tails(self.control, self.link, whole):
            edges = shortcuts.within_reach(self.link, whole, side, edges)
        elif whole.arms is UNIT and far - near > 1:  # if this vague, its far tail in u is long
            edges = np.concatenate([edges, edges[-1:] + _LONG_TAIL])
        if side * centre < 4 * spread:  # so is the other, where the mass reaches the null
            steps = [_LONG_TAIL] if edges[0] < -10 else [_LONG_TAIL + 2, 6.0]
            edges = np.concatenate([edges[0] - steps, edges])
        half = replace(whole, side=side)
        return self._tabulated(half, (lower, upper), edges, whole.size(side * kinks))

    def _reach(self, whole: Contrast, side: int) -> Array:
        """The least and the greatest |w| on this side of the null."""
        return np.array(sorted(max(side * bound, 0.0) for bound in self._bounds(whole)))

    def _on_side(self, whole: Contrast, side: int, inner: MarginalDensity) -> Mapped:
        """A half, as a distribution of the contrast itself."""
        ends = self._reach(whole, side)
        return Mapped(
            inner,
            whole.scale,
            forward=lambda u: side * whole.from_size(u),
            backward=lambda w: whole.size(side * w),
            log_stretch=lambda u: -whole.log_size_slope(whole.from_size(u)),
            rising=side > 0,
            bounds=(ends[0], ends[1]) if side > 0 else (-ends[1], -ends[0]),
            ceiling=cache(partial(_top_of_cusp, inner.body, whole)) if ends[0] == 0 else None,
        )

    def _bounds(self, quantity: Contour) -> tuple[float, float]:
        for factor in self._factors:
            if factor.is_about(quantity):
                return factor.limits
        if self.link and isinstance(quantity, Contrast):  # all contrasts have the same sign
            lower, upper = self.link.limits
            return (0.0 if lower >= 0 else -np.inf), (0.0 if upper <= 0 else np.inf)
        return -np.inf, np.inf

    def _landmark(self, quantity: Contour) -> Landmark:
        centre, spread = map(float, self._guess.of(quantity)[0])
        if not (abs(centre) < np.inf and 0 < spread < np.inf):
            return np.nan_to_num(centre, posinf=0, neginf=0), 1.0
        return centre, max(spread, 1e-10 * abs(centre))

    def _corners(self, quantity: Contour) -> Array:
        """The quantity where two limits meet. Its density starts, ends or has a kink there."""
        if not any(factor.limited for factor in self._factors):
            return np.empty(0)
        zc = np.repeat(self.control.limits, 2)
        if isinstance(baseline := self.control.about, Baseline):
            assert self.link
            s = baseline.crossing(zc, self.link.about, np.tile(self.link.limits, 2))
            values = quantity.value_at(*baseline.point(zc, s)[:2])
            return values[np.isfinite(values)]
        zt = np.tile(self.treatment.limits if self.treatment else (-np.inf, np.inf), 2)
        if self.link:
            link, limits = self.link.about, np.array(self.link.limits)
            assert isinstance(link, Link)
            zc, zt = (
                np.concatenate([zc, zc, link.control(zt, limits.repeat(2))]),
                np.concatenate([zt, link.treatment(zc, np.tile(limits, 2)), zt]),
            )
        values = quantity.value(zc, zt)
        return values[np.isfinite(values)]


def _top_of_cusp(half: InterpolatedDensity, whole: Contrast) -> tuple[float, float] | None:
    """Where the fit ends, and the log density of w at the null if that is finite.

    Near the null the density is A - B e^(εu). The fit's straight continuation would overshoot A,
    and pass for the mode. Three even steps give A, by Aitken's method.
    """
    u = half.cuts[0] + np.array([0.0, 5, 10])
    if u[0] > -25:
        return None
    logs = half.log_kernel(u) + whole.log_size_slope(whole.from_size(u))
    near, far = (-np.diff(np.exp(logs - logs[0]))).tolist()
    if not 0 < 1.001 * near < far:
        return None
    # Err on the low side, so that a level stretch across the null keeps its tie.
    return u[0], logs[0] + np.log1p(0.999 * near**2 / (far - near))
