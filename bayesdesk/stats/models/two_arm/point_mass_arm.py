"""Two arms where one belief is a point mass: each quantity is a function of the one unknown."""

from dataclasses import replace

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.derived import PowerTailed, Transformed
from bayesdesk.stats.distributions.distribution import Distribution, point
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.models.two_arm.contours import Contour, Link
from bayesdesk.stats.models.two_arm.contrasts import (
    ContrastLink,
    OddsRatio,
    log_rate_along,
    value_along,
)
from bayesdesk.stats.models.two_arm.factors import Factor
from bayesdesk.stats.models.two_arm.joint_density import JointComponent
from bayesdesk.stats.models.two_arm.line_integrals import (
    edges_along,
    feasible_segments,
    inside,
    landmarks_along,
)
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import REAL


@frozen
class _LineDensity(PowerTailed):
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
        c, t, _ = self.line.point(self.w[0, 0], s)
        return value_along(self.line, quantity, self.w[0, 0], s, c, t) + np.zeros(np.shape(s))

    @quiet
    def log_kernel(self, z: Array) -> Array:
        logs = log_rate_along(self.line, self.belief.about, self.w[0, 0], z)
        for factor in (self.belief, *self.data):
            logs = logs + factor.source.log_kernel(self.value(factor.about, z))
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


@frozen
class PointMassArm(JointComponent):
    """One belief is an exact value, so all the mass lies on one line of the plane."""

    line: Contour
    exact: float  # the value of `line`, on its own scale
    belief: Factor
    data: list[Factor]  # about something that varies along the line

    @lazy
    @quiet
    def _along(self) -> _LineDensity | None:
        w = np.full((1, 1), self.line.scale.to_z(self.exact))
        if isinstance(self.line, ContrastLink) and w == 0:
            # Every contrast has the same null line, and this one has no singular Jacobian on it.
            line: Contour = OddsRatio(self.line.arms)
        else:
            line = replace(self.line, side=self.belief.side if np.isfinite(w) else 0)
        rows, lower, upper = feasible_segments([self.belief], line, w)
        if not len(rows):
            return None
        return _LineDensity(line, w, self.belief, self.data, (lower.min(), upper.max()))

    @property
    def log_masses(self) -> float:
        return self._along.log_mass - self.belief.log_total if self._along else -np.inf

    @quiet
    def marginal(self, quantity: Contour) -> Distribution | None:
        along = self._along
        if along is None or not np.isfinite(along.log_mass):
            return None
        if type(quantity) is type(self.line):
            return point(quantity.scale, self.exact)
        if isinstance(quantity, Link):
            values = along.value(quantity, np.array([-1.0, 1.0]))
            null = isinstance(self.line, ContrastLink) and along.w == 0
            if null or not np.isfinite(values).any():  # it is the same all along the line
                value = quantity.scale.to_x(0.0 if null else values[0])
                return None if np.isnan(value) else point(quantity.scale, value)
        lower, upper = along.bounds
        if not along.line.folds(quantity):
            return _transformed(quantity, along)
        branches = [
            replace(along, bounds=bounds)
            for bounds in ((lower, min(upper, 0.0)), (max(lower, 0.0), upper))
            if bounds[0] < bounds[1]
        ]
        logs = np.array([branch.log_mass for branch in branches])
        curves = tuple(_transformed(quantity, branch) for branch in branches)
        return Mixture(quantity.scale, curves, logs - log_sum(logs))


def _transformed(quantity: Contour, along: _LineDensity) -> Transformed:
    """A quantity that only rises, or only falls, along this part of a line."""
    line, w = along.line, along.w[0, 0]
    sign = -1 if line.folds(quantity) and inside(*along.bounds) < 0 else 1
    # Towards an open end of the line, the quantity has either settled by here, or never does.
    far = 750 + np.abs(np.nan_to_num([w, *along.bounds], posinf=0, neginf=0)).max()
    ends, further = (along.value(quantity, np.clip(along.bounds, -x, x)) for x in (far, 2 * far))
    ends = np.where(np.abs(further - ends) > 1, np.sign(further - ends) * np.inf, ends)
    return Transformed(
        along,
        quantity.scale,
        forward=lambda s: along.value(quantity, s),
        backward=lambda v: sign * line.crossing(w, quantity, v),
        log_stretch=lambda s: log_rate_along(line, quantity, w, s),
        rising=bool(ends[1] > ends[0]),
        bounds=(ends.min(), ends.max()),
    )
