"""Marginal densities of two arms, where each belief is a single density.

The joint density is a product of factors on the plane of the two arms: two beliefs, and any
likelihoods. For a quantity with working value w, and a position s along its contour,

    p(w) ∝ ∫ Π factors × |∂(zc, zt)/∂(w, s)| ds.

`line_integrals` does that integral for any w, and log p(w) is then interpolated.

Where both arms can be near 0 or near 1, a contrast's density has a kink or a pole at the null,
which no polynomial fits. Each side of the null is then interpolated by itself against u, the log of
the distance from it (`ContrastLink.size`), in which it is smooth.
"""

from abc import ABC, abstractmethod
from dataclasses import field, replace
from functools import cache, partial
from typing import cast

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.derived import MarginalDensity, Transformed
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.interpolated import InterpolatedDensity, interpolate
from bayesdesk.stats.distributions.mixture import DisjointMixture
from bayesdesk.stats.models.two_arm.contours import Baseline, Contour, Link
from bayesdesk.stats.models.two_arm.contrast_moments import contrast_moments
from bayesdesk.stats.models.two_arm.contrasts import ContrastLink, OddsRatio
from bayesdesk.stats.models.two_arm.factors import Factor
from bayesdesk.stats.models.two_arm.line_integrals import log_line_integrals
from bayesdesk.stats.models.two_arm.normal_approximation import NormalApproximation
from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.interpolation import BODY, Diverges
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import REAL, UNIT

# In SDs from the mean. The interpolator splits these and adds more: they affect only the time.
_NEAR_NORMAL = np.array([-16, -5.5, -2, 2, 5.5, 16])
_LONG_TAILED = np.array([-32, -12, -5, -2, 0, 2, 5, 12, 32])
_NARROW = 0.4  # the SD on the working scale below which the first will do
# An SD of the log odds, as from four events. A kink at the null is then of about the fourth order.
_CLEAR_OF_ENDS = 0.5


class JointComponent(ABC):
    """Part of a joint distribution: it has a total, and a marginal for any quantity."""

    @property
    @abstractmethod
    def log_masses(self) -> Number:
        """log ∫ beliefs × likelihood, over what is possible."""

    @abstractmethod
    def marginal(self, quantity: Contour) -> Distribution | None:
        """None where there is no finite, positive total, or the quantity is 0/0."""


@frozen
class JointDensity(JointComponent):
    """The product of two continuous beliefs and any likelihoods."""

    control: Factor  # a belief about the control arm, or about the baseline
    treatment: Factor | None  # a belief, or the data if the belief is on `link`
    link: Factor | None
    control_data: Factor | None = None  # unless `control` has been updated by them
    _marginals: dict[Contour, Distribution | float] = field(default_factory=dict)

    @lazy
    def _factors(self) -> list[Factor]:
        return list(filter(None, (self.control, self.control_data, self.treatment, self.link)))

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
                smooth = self._is_smooth_at_null(quantity)
                found = (
                    self._whole(quantity)
                    if smooth
                    else self._by_sides(cast(ContrastLink, quantity))
                )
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

    def _is_smooth_at_null(self, quantity: Contour) -> bool:
        """Whether one interpolant can cross the null, which takes a fifth of the integrals."""
        if not isinstance(quantity, ContrastLink):
            return True
        if self.link and self.link.side:  # the belief itself ends there
            return False
        if isinstance(quantity, OddsRatio):  # its contours are parallel, and meet in no corner
            return True
        marks = (self.control_data or self.control).landmarks
        return quantity.arms is UNIT and bool(marks) and marks[0][1] < _CLEAR_OF_ENDS

    def _whole(self, quantity: Contour) -> MarginalDensity | None:
        """The marginal, interpolated against w."""
        (centre, spread), kinks = self._landmark(quantity), self._kinks(quantity)
        edges = centre + spread * (_NEAR_NORMAL if spread < _NARROW else _LONG_TAILED)
        if self.link and self.link.side:  # only one side of the diagonal has any mass
            quantity = replace(quantity, side=self.link.side)
        return self._interpolated(quantity, self._bounds(quantity), edges, kinks)

    def _by_sides(self, contrast: ContrastLink) -> DisjointMixture | Transformed | None:
        """The marginal, as a mixture of its parts below and above the null."""
        sides = [found for side in (-1, 1) if (found := self._one_side(contrast, side))]
        if len(sides) < 2:
            return sides[0] if sides else None
        logs = np.array([each.log_mass for each in sides])
        return DisjointMixture(contrast.scale, tuple(sides), logs - np.logaddexp(*logs))

    def _one_side(self, contrast: ContrastLink, side: int) -> Transformed | None:
        """The part below (-1) or above (+1) the null: interpolated against u, and read as w."""
        least, most = sorted(max(side * bound, 0.0) for bound in self._bounds(contrast))  # of |w|
        if most == 0:
            return None
        centre, spread = self._landmark(contrast)
        near, far = contrast.size(max(side * centre, 0) + spread * np.array([0.5, 1.5]))
        near, far = (near, far) if np.isfinite(near) and near < far < np.inf else (0.0, 1.0)
        lower, upper = contrast.size(np.array([least, most])).tolist()
        edges = min(max(near, lower), upper) + (far - near) * _LONG_TAILED
        kinks = contrast.size(side * self._kinks(contrast))
        of_size = self._interpolated(replace(contrast, side=side), (lower, upper), edges, kinks)
        if of_size is None:
            return None
        return Transformed(
            of_size,
            contrast.scale,
            forward=lambda u: side * contrast.from_size(u),
            backward=lambda w: contrast.size(side * w),
            log_stretch=lambda u: -contrast.log_size_slope(contrast.from_size(u)),
            rising=side > 0,
            bounds=(least, most) if side > 0 else (-most, -least),
            ceiling=cache(partial(_top_of_cusp, of_size.body, contrast)) if least == 0 else None,
        )

    def _interpolated(
        self, line: Contour, bounds: tuple[float, float], edges: Array, kinks: Array
    ) -> MarginalDensity | None:
        scale = REAL if isinstance(line, ContrastLink) and line.side else line.scale
        kinks = kinks[np.isfinite(kinks)]
        # The body of a sum needs only the bodies of its terms, unless a link pulls them apart.
        bodies = [factor if self.link else factor.body for factor in self._factors]
        log_body = partial(log_line_integrals, bodies, line)
        body = interpolate(log_body, scale, bounds, np.concatenate([edges, kinks]), BODY)
        log_f = partial(log_line_integrals, self._factors, line)
        return MarginalDensity(body, log_f, kinks) if body else None

    def _bounds(self, quantity: Contour) -> tuple[float, float]:
        """The range of w."""
        for factor in self._factors:
            if factor.is_about(quantity):
                return factor.limits
        if self.link and isinstance(quantity, ContrastLink):  # all contrasts have the same sign
            lower, upper = self.link.limits
            return (0.0 if lower >= 0 else -np.inf), (0.0 if upper <= 0 else np.inf)
        return -np.inf, np.inf

    def _landmark(self, quantity: Contour) -> Landmark:
        """Roughly the mean and SD of w."""
        centre, spread = NormalApproximation(self._factors).finite_landmark(quantity)
        lower, upper = self._bounds(quantity)
        return min(max(centre, lower), upper), spread

    def _kinks(self, quantity: Contour) -> Array:
        """w where the limits of two beliefs meet. Its density starts, ends or has a kink there."""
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


def _top_of_cusp(
    of_size: InterpolatedDensity, contrast: ContrastLink
) -> tuple[float, float] | None:
    """Where the interpolant ends, and the log density of w at the null if that is finite.

    Near the null the density is A - B e^(εu). The interpolant's straight continuation would
    overshoot A, and pass for the mode. Three even steps give A, by Aitken's Δ² method.
    """
    u = of_size.cuts[0] + np.array([0.0, 5, 10])
    if u[0] > -25:  # the mass has died away before the null
        return None
    logs = of_size.log_kernel(u) + contrast.log_size_slope(contrast.from_size(u))
    near, far = (-np.diff(np.exp(logs - logs[0]))).tolist()
    if not 0 < 1.001 * near < far:
        return None
    # Err on the low side, so that a level stretch across the null keeps its tie.
    return u[0], logs[0] + np.log1p(0.999 * near**2 / (far - near))
