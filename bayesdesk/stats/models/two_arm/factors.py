"""The beliefs and likelihoods whose product is the joint density of two arms."""

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.derived import MarginalDensity, Transformed
from bayesdesk.stats.distributions.distribution import Continuous
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.models.two_arm.contours import (
    LOG_TWO,
    Arm,
    ArmValue,
    Baseline,
    Contour,
    Link,
    log_add,
)
from bayesdesk.stats.models.two_arm.contrasts import ContrastLink, OddsRatio, value_along
from bayesdesk.stats.numerics.arrays import Array, Number
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE


@frozen
class Factor:
    """One factor of the joint density: a prior density of a quantity, or its likelihood."""

    about: Contour
    source: Continuous | Likelihood
    stacked: bool = False  # then each member goes with one line, and there are no limits
    smooth: bool = False  # it is known to have no kinks

    def take(self, members: Array) -> "Factor":
        return Factor(self.about, self.source.take(members), True) if self.stacked else self

    @lazy
    def limits(self) -> tuple[float, float]:
        return self.source.z_limits if isinstance(self.source, Continuous) else (-np.inf, np.inf)

    @property
    def proper(self) -> bool:
        return not isinstance(self.source, Continuous) or self.source.proper

    @lazy
    def log_total(self) -> float:
        return self.source.log_mass if isinstance(self.source, Continuous) and self.proper else 0.0

    @lazy
    def landmarks(self) -> list[Landmark]:
        if not self.limited:
            return self.source.landmarks()
        lower, upper = self.limits
        marks = []
        for centre, spread in self.source.landmarks():
            spread = min(spread, (upper - lower) / 3)
            marks.append((min(max(centre, lower + spread), upper - spread), spread))
        return marks

    @lazy
    def body(self) -> "Factor":
        """Without the far tails of a derived density, which are costly."""
        body = self.source.split()[1] if isinstance(self.source, Continuous) else None
        smooth = isinstance(self.source, MarginalDensity) and not len(self.source.kinks)
        return (
            self if body is None or body is self.source else Factor(self.about, body, smooth=smooth)
        )

    @property
    def side(self) -> int:
        """±1 for a belief about a contrast that ends at the null, where it may be infinite."""
        lower, upper = self.limits
        return int(lower == 0) - int(upper == 0) if isinstance(self.about, ContrastLink) else 0

    @lazy
    def kinked(self) -> bool:
        """Whether it may have kinks, as a derived density can."""
        return not self.smooth and isinstance(self.source, Continuous) and self.source.noise > 0

    @property
    def squeezed(self) -> Transformed | None:
        """A belief such as a beta on a rate, whose open upper end is squeezed into a limit here."""
        source = self.source
        on_rate = isinstance(self.about, Arm | Baseline)
        if isinstance(source, Transformed) and on_rate and source.scale is POSITIVE:
            return source if source.inner.z_limits[1] == np.inf > self.limits[1] else None
        return None

    @lazy
    def limited(self) -> bool:
        return self.limits[0] > -np.inf or self.limits[1] < np.inf

    def is_about(self, contour: Contour) -> bool:
        return type(self.about) is type(contour)


def log_product(factors: list[Factor], line: Contour, w: Array, s: Array) -> Array:
    """The log joint kernel of (w, s), ignoring the factors' limits.

    The belief about the control arm or the baseline comes first, and any link last.
    Their totals are left in: quadrature judges the rounding noise by the size of the logs.
    """
    c, t, logs = line.point(w, s)
    for factor in factors:
        about = factor.about
        logs = logs + factor.source.log_kernel(value_along(line, about, w, s, c, t))
        if isinstance(about, Link):
            logs = logs + log_link_jacobian(factors[0].about, about, c, t)
    return logs


def log_link_jacobian(anchor: Contour, link: Contour, c: ArmValue, t: ArmValue) -> Number:
    """log |∂(anchor, link)/∂(zc, zt)|, which turns the two beliefs into a density on the plane."""
    if isinstance(link, OddsRatio):  # zt - zc itself
        return 0.0
    by_zc, by_zt = link.log_slopes(c, t)
    return log_add(by_zc, by_zt) - LOG_TWO if isinstance(anchor, Baseline) else by_zt
