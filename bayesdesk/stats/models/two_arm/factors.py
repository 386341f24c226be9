"""The beliefs and likelihoods whose product is the joint density of two arms."""

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.derived import Mapped, MarginalDensity
from bayesdesk.stats.distributions.distribution import Continuous
from bayesdesk.stats.distributions.families import Beta
from bayesdesk.stats.distributions.kernels import beta_peak
from bayesdesk.stats.distributions.likelihoods import Binomial, Likelihood
from bayesdesk.stats.distributions.product import Product
from bayesdesk.stats.models.two_arm.contours import (
    LOG_TWO,
    ROUGH_REACH,
    Arm,
    Baseline,
    Contour,
    Control,
    Link,
    log_add,
)
from bayesdesk.stats.models.two_arm.contrasts import Contrast, Difference, OddsRatio, value_along
from bayesdesk.stats.numerics.arrays import Array, Number
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT


@frozen
class Factor:
    """A belief about one quantity, or the data about it."""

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
        return int(lower == 0) - int(upper == 0) if isinstance(self.about, Contrast) else 0

    @lazy
    def powers(self) -> tuple[Number, Number, Number] | None:
        """a, b and the peak, if the kernel is a log x + b log(1 - x) - peak to 1e-10 as written."""
        if isinstance(self.source, Beta):
            a, b = self.source.a, self.source.b
        elif isinstance(self.source, Binomial):
            a, b = self.source.events, self.source.non_events
        else:
            return None
        small = not np.count_nonzero(a + b >= 1e5)
        return (a, b, beta_peak(a, b)) if small and isinstance(self.about, Arm) else None

    @lazy
    def blunt(self) -> bool:
        """Whether it is too smooth to feel the errors of `Contour.rough_point`."""
        if self.powers:
            return True
        wide = not any(np.count_nonzero(spread < 1e-3) for _, spread in self.landmarks)
        return wide and self.about.arms is UNIT and not (self.side or self.kinked)

    @lazy
    def on_plain_difference(self) -> Continuous | None:
        """The belief, if it was stated for the difference itself, as a normal is."""
        source = self.source
        if not (isinstance(self.about, Difference) and isinstance(source, Product)):
            return None
        return source.prior if source.prior.scale is REAL and not source.likelihoods else None

    @lazy
    def bell(self) -> bool:
        """Whether it is one smooth peak with light tails."""
        source = self.on_plain_difference or self.source
        return source.log_concave and len(self.landmarks) == 1 and not self.limited

    @lazy
    def kinked(self) -> bool:
        """Whether it may have kinks, as a derived density can."""
        return not self.smooth and isinstance(self.source, Continuous) and self.source.noise > 0

    @property
    def squeezed(self) -> Mapped | None:
        """A belief such as a beta on a rate, whose open upper end is squeezed into a limit here."""
        source = self.source
        on_rate = isinstance(self.about, Arm | Baseline)
        if isinstance(source, Mapped) and on_rate and source.scale is POSITIVE:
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
    rough = all(factor.blunt for factor in factors) and _within_reach(s) and _within_reach(w)
    c, t, logs = (line.rough_point if rough else line.point)(w, s)
    midway = isinstance(factors[0].about, Baseline)

    def log_slope(by_zc: Number, by_zt: Number) -> Number:
        """A link's density is of its own value. This is how fast that changes with zt - zc,
        while the first belief's quantity stays as it is."""
        return log_add(by_zc, by_zt) - LOG_TWO if midway else by_zt

    for factor in factors:
        about = factor.about
        if factor.powers:
            term = (c if isinstance(about, Control) else t).log_powers(*factor.powers)
        elif rough and factor.on_plain_difference:  # dt/dzt = t (1 - t)
            difference = np.exp(t.parts[0]) - np.exp(c.parts[0])
            term = factor.on_plain_difference.log_kernel(difference)
            term = term + log_slope(c.parts[0] + c.parts[1], t.parts[0] + t.parts[1])
        else:
            plain = rough and not factor.is_about(line)
            value = about.value_at(c, t) if plain else value_along(line, about, w, s, c, t)
            term = factor.source.log_kernel(value)
            if isinstance(about, Link) and not isinstance(about, OddsRatio):
                term = term + log_slope(*about.log_slopes(c, t))
        logs = logs + term
    return logs


def _within_reach(values: Array) -> bool:
    flat = values.ravel()
    return flat.size > 0 and -ROUGH_REACH < flat[flat.argmin()] <= flat[flat.argmax()] < ROUGH_REACH
