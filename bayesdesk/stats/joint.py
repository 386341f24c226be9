"""The joint distribution of two arms where each belief is a single curve or exact values.

Such a *piece* has a total, and a marginal distribution for any quantity on the plane.
"""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.stats.arrays import Array, Number, log_sum, quiet
from bayesdesk.stats.contours import (
    Contour,
    Contrast,
    Link,
    OddsRatio,
    log_rate_along,
    value_along,
)
from bayesdesk.stats.derived import Function, Mapped, Marginal, SideBySide, finite_moments
from bayesdesk.stats.distribution import Continuous, Distribution, Moments
from bayesdesk.stats.interpolant import BODY, Diverges, Singular, interpolate
from bayesdesk.stats.lines import (
    Factor,
    edges_along,
    inside,
    landmarks_along,
    log_line_heights,
    log_line_integrals,
    log_product,
    stretches,
)
from bayesdesk.stats.mixture import Mixture
from bayesdesk.stats.points import point
from bayesdesk.stats.quadrature import Landmark
from bayesdesk.stats.scales import REAL, UNIT

_FIRST_EDGES = np.array([-9.5, -3.0, 3.0, 9.5])  # in spreads from the centre
# The centre of two variables, then a step either way in each.
_CROSS = np.array([[0.0, -1, 1, 0, 0], [0.0, 0, 0, -1, 1]])


class Piece(ABC):
    @property
    @abstractmethod
    def log_masses(self) -> Number:
        """log ∫ beliefs × likelihood, over what is possible."""

    @abstractmethod
    def marginal(self, quantity: Contour) -> Distribution | None:
        """None where there is no finite, positive total, or the quantity is 0/0."""


@dataclass(frozen=True, eq=False)
class Surface(Piece):
    """Both beliefs are curves. A marginal density is then an integral along each contour."""

    control: Factor
    treatment: Factor | None  # a belief, or the data if the belief is on `link`
    link: Factor | None
    _marginals: dict[Contour, Distribution | float] = field(default_factory=dict)

    @lazy
    def _factors(self) -> list[Factor]:
        return [factor for factor in (self.control, self.treatment, self.link) if factor]

    @property
    def log_masses(self) -> float:
        found = self._marginal(self.control.about)
        return cast(Continuous, found).log_mass if isinstance(found, Distribution) else found

    def marginal(self, quantity: Contour) -> Distribution | None:
        found = self._marginal(quantity)
        return found if isinstance(found, Distribution) else None

    @quiet
    def _marginal(self, quantity: Contour) -> Distribution | float:
        """The distribution, or else its log total, which is infinite."""
        if quantity not in self._marginals:
            try:
                self._marginals[quantity] = self._integrated(quantity) or -np.inf
            except Diverges:
                self._marginals[quantity] = np.inf
        return self._marginals[quantity]

    def _integrated(self, quantity: Contour) -> Distribution | None:
        (lower, upper), (centre, spread) = self._bounds(quantity), self._landmark(quantity)
        centre = min(max(centre, lower), upper)
        edges = centre + spread * _FIRST_EDGES
        kinks = self._corners(quantity)
        side = self.link.side if self.link else 0
        if not isinstance(quantity, Contrast):
            return self._tabulated(replace(quantity, side=side), (lower, upper), edges, kinks)
        if isinstance(quantity, OddsRatio) and not side:
            return self._tabulated(quantity, (lower, upper), edges, kinks)
        # Where both arms can be near 0 or near 1, the density has a kink or a pole at the null.
        if quantity.arms is UNIT and not side and not self._has_pole(quantity):
            edges = edges[np.abs(edges) > spread]
            with suppress(Singular, Diverges):
                return self._tabulated(quantity, (lower, upper), edges, np.append(kinks, 0), True)
        halves = [self._half(quantity, side, centre, spread, kinks) for side in (-1, 1)]
        found = [half for half in halves if half]
        if len(found) < 2:
            return found[0] if found else None
        logs = np.array([half.log_mass for half in found])
        return SideBySide(quantity.scale, tuple(found), logs - log_sum(logs))

    def _has_pole(self, quantity: Contrast) -> bool:
        """Whether the joint density fails to die away along the null. This only saves time."""
        if self.control.landmarks and self.control.landmarks[0][1] < 0.8:
            return False
        logs = log_product(self._factors, quantity, np.array(1e-30), np.array([-9, -19, 9, 19.0]))
        return bool((logs[1::2] > logs[::2] - 5).any())

    def _tabulated(
        self,
        line: Contour,
        bounds: tuple[float, float],
        edges: Array,
        kinks: Array,
        smooth_at_zero: bool = False,
    ) -> Marginal | None:
        log_f = partial(log_line_integrals, self._factors, line)
        scale = REAL if isinstance(line, Contrast) and line.side else line.scale
        kinks = kinks[np.isfinite(kinks)]
        body = interpolate(log_f, scale, bounds, np.append(edges, kinks), BODY, smooth_at_zero)
        if body is None:
            return None
        return Marginal(body, log_f, partial(log_line_heights, self._factors, line), kinks)

    def _half(
        self, whole: Contrast, side: int, centre: float, spread: float, kinks: Array
    ) -> Mapped | None:
        """One side of the null, tabulated against its size, on which it is smooth."""
        ends = np.sort(np.maximum(side * np.array(self._bounds(whole)), 0))
        if ends[1] == 0:
            return None
        near, far = whole.size(max(side * centre, 0) + spread * np.array([0.5, 1.5]))
        near, far = (near, far) if np.isfinite(near) and near < far < np.inf else (0.0, 1.0)
        lower, upper = whole.size(ends).tolist()
        edges = min(max(near, lower), upper) + (far - near) * np.array([-9.5, -3, 0, 2, 6])
        half = replace(whole, side=side)
        inner = self._tabulated(half, (lower, upper), edges, whole.size(side * kinks))
        if inner is None:
            return None
        return Mapped(
            inner,
            whole.scale,
            forward=lambda u: side * whole.from_size(u),
            backward=lambda w: whole.size(side * w),
            log_stretch=lambda u: -whole.log_size_slope(whole.from_size(u)),
            rising=side > 0,
            # The null itself belongs to one side only.
            bounds=(ends[0], ends[1]) if side > 0 else (-ends[1], -max(ends[0], 5e-324)),
        )

    def _bounds(self, quantity: Contour) -> tuple[float, float]:
        for factor in self._factors:
            if factor.is_about(quantity):
                return factor.limits
        if self.link and isinstance(quantity, Contrast):  # all contrasts have the same sign
            lower, upper = self.link.limits
            return (0.0 if lower >= 0 else -np.inf), (0.0 if upper <= 0 else np.inf)
        return -np.inf, np.inf

    def _corners(self, quantity: Contour) -> Array:
        """The quantity where two limits meet. Its density starts, ends or has a kink there."""
        if not any(np.isfinite(factor.limits).any() for factor in self._factors):
            return np.empty(0)
        zc = np.repeat(self.control.limits, 2)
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

    def _landmark(self, quantity: Contour) -> Landmark:
        """A first guess, from treating every factor as normal and every quantity as linear."""
        second = self.treatment or self.link
        assert second
        zc, zt = (
            centre + spread * steps
            for factor, steps in zip((self.control, second), _CROSS, strict=True)
            for centre, spread in factor.landmarks[:1] or [(0.0, 1.0)]
        )
        if isinstance(second.about, Link):
            zt = second.about.treatment(zc, zt)
            zt = np.where(np.isinf(zt), np.sign(zt) * (2 + np.abs(zc)), zt)

        def linear(contour: Contour) -> tuple[float, Array]:
            values = contour.value(zc, zt)
            return values[0], (values[2::2] - values[1::2]) / 2

        centre, slopes = linear(quantity)
        variance = slopes @ slopes
        if self.treatment and self.link and self.link.landmarks:  # a Kalman update by the link
            (seen, link_slopes), (believed, spread) = (
                linear(self.link.about),
                self.link.landmarks[0],
            )
            gain = slopes @ link_slopes / (link_slopes @ link_slopes + spread**2)
            centre += gain * (believed - seen)
            variance = ((slopes - gain * link_slopes) ** 2).sum() + (gain * spread) ** 2
        if not (np.isfinite(centre) and 0 < variance < np.inf):
            return np.nan_to_num(centre, posinf=0, neginf=0), 1.0
        return centre, max(variance**0.5, 1e-10 * abs(centre))


@dataclass(frozen=True, eq=False)
class _Along(Continuous):
    """The distribution of s on part of one line."""

    line: Contour
    w: Array  # of shape (1, 1)
    belief: Factor
    data: list[Factor]
    bounds: tuple[float, float]
    scale = REAL

    @property
    def limits(self) -> tuple[float, float]:
        return self.bounds

    def value(self, quantity: Contour, s: Array) -> Array:
        zc, zt, _ = self.line.point(self.w[0, 0], s)
        return value_along(self.line, quantity, self.w[0, 0], s, zc, zt) + np.zeros(np.shape(s))

    @quiet
    def log_kernel(self, z: Array) -> Array:
        logs = log_rate_along(self.line, self.belief.about, self.w[0, 0], z)
        for factor in (self.belief, *self.data):
            logs = logs + factor.source.log_kernel(self.value(factor.about, z)) - factor.log_total
        return logs

    @lazy
    @quiet
    def _marks(self) -> tuple[Array, ...]:
        lower, upper = np.reshape(self.bounds, (2, 1, 1))
        marks = landmarks_along([self.belief, *self.data], self.line, self.w, lower, upper)
        return *marks, lower, upper

    def landmarks(self) -> list[Landmark]:
        return list(zip(self._marks[0][0], self._marks[1][0], strict=True))

    def edges(self) -> Array:
        return edges_along(*self._marks)[0]

    def moments_of(self, value: Function) -> Moments:
        count = finite_moments(self, self.log_kernel, value)
        mean, sd = super().moments_of(value) if count else (None, None)
        return mean, sd if count > 1 else None


@dataclass(frozen=True, eq=False)
class Thread(Piece):
    """One belief is an exact value, so all the mass lies on one line of the plane."""

    line: Contour
    exact: float  # the value of `line`, on its own scale
    belief: Factor
    data: list[Factor]  # about something that varies along the line

    @lazy
    @quiet
    def _along(self) -> _Along | None:
        w = np.full((1, 1), self.line.scale.to_z(self.exact))
        if isinstance(self.line, Contrast) and w == 0:
            # Every contrast has the same null line, and this one has no singular Jacobian on it.
            line: Contour = OddsRatio(self.line.arms)
        else:
            line = replace(self.line, side=self.belief.side if np.isfinite(w) else 0)
        rows, lower, upper = stretches([self.belief], line, w)
        if not len(rows):
            return None
        return _Along(line, w, self.belief, self.data, (lower.min(), upper.max()))

    @property
    def log_masses(self) -> float:
        return self._along.log_mass if self._along else -np.inf

    @quiet
    def marginal(self, quantity: Contour) -> Distribution | None:
        along = self._along
        if along is None or not np.isfinite(along.log_mass):
            return None
        if type(quantity) is type(self.line):
            return point(quantity.scale, self.exact)
        if isinstance(quantity, Link):
            values = along.value(quantity, np.array([-1.0, 1.0]))
            null = isinstance(self.line, Contrast) and along.w == 0
            if null or not np.isfinite(values).any():  # it is the same all along the line
                value = quantity.scale.to_x(0.0 if null else values[0])
                return None if np.isnan(value) else point(quantity.scale, value)
        lower, upper = along.bounds
        if not along.line.folds(quantity):
            return _seen_as(quantity, along)
        branches = [
            replace(along, bounds=bounds)
            for bounds in ((lower, min(upper, 0.0)), (max(lower, 0.0), upper))
            if bounds[0] < bounds[1]
        ]
        logs = np.array([branch.log_mass for branch in branches])
        curves = tuple(_seen_as(quantity, branch) for branch in branches)
        return Mixture(quantity.scale, curves, logs - log_sum(logs))


def _seen_as(quantity: Contour, along: _Along) -> Mapped:
    """A quantity that only rises, or only falls, along this part of a line."""
    line, w = along.line, along.w[0, 0]
    sign = -1 if line.folds(quantity) and inside(*along.bounds) < 0 else 1
    # Towards an open end of the line, the quantity has either settled by here, or never does.
    far = 750 + np.abs(np.nan_to_num([w, *along.bounds], posinf=0, neginf=0)).max()
    ends, further = (along.value(quantity, np.clip(along.bounds, -x, x)) for x in (far, 2 * far))
    ends = np.where(np.abs(further - ends) > 1, np.sign(further - ends) * np.inf, ends)
    return Mapped(
        along,
        quantity.scale,
        forward=lambda s: along.value(quantity, s),
        backward=lambda v: sign * line.crossing(w, quantity, v),
        log_stretch=lambda s: log_rate_along(line, quantity, w, s),
        rising=bool(ends[1] > ends[0]),
        bounds=(ends.min(), ends.max()),
    )
