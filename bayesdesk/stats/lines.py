"""A product of beliefs and likelihoods on the plane of two arms, integrated along lines."""

from dataclasses import dataclass

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.stats.arrays import Array, Number, quiet
from bayesdesk.stats.contours import Contour, Link
from bayesdesk.stats.contrasts import (
    Contrast,
    value_along,
)
from bayesdesk.stats.distribution import Continuous
from bayesdesk.stats.likelihoods import Likelihood
from bayesdesk.stats.quadrature import Landmark, first_edges, integrate

_SPECTRUM_TOLERANCE = 6e-5
_KINKED_TOLERANCE = 3e-8  # a derived density may have kinks, whose spectrum dies away slowly
_NEGLIGIBLE = 23.0  # in log probability
_TAIL = 50.0  # how far the tail of a Jeffreys prior takes to become so
_AROUND = np.array([-7.0, -2.5, 0.0, 2.5, 7.0])  # further edges, in spreads from a landmark


class _Trapezoid:
    """The trapezoid rule on nodes from -1 to 1, which thin out towards the ends as sinh does."""

    def __init__(self, count: int, thinning: float) -> None:
        steps, step = np.linspace(-thinning, thinning, count, retstep=True)
        self.nodes = np.sinh(steps) / np.sinh(thinning)
        self.widths = np.cosh(steps) / np.sinh(thinning) * step
        # Its error is the integrand's spectrum at one cycle a node. That is about the square of
        # the spectrum at half a cycle, which the nodes can measure.
        phases = np.arange(count)[:, None] * np.pi * np.array([0.94, 1.0])
        self.waves = np.hstack([np.cos(phases), np.sin(phases)])


_FIRST_REACH = 31.0  # in spreads
# The rules to try in turn, and the longest reach at which each is likely to succeed.
_RULES = (
    (_Trapezoid(64, 2.9), np.inf),
    (_Trapezoid(112, 1.2), 28.0),
    (_Trapezoid(200, 0.9), 58.0),
    (_Trapezoid(320, 0.3), np.inf),
)


@dataclass(frozen=True, eq=False)
class Factor:
    """A belief about one quantity, or the data about it."""

    about: Contour
    source: Continuous | Likelihood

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
        return self if body is None or body is self.source else Factor(self.about, body)

    @property
    def side(self) -> int:
        """±1 for a belief about a contrast that ends at the null, where it may be infinite."""
        lower, upper = self.limits
        return int(lower == 0) - int(upper == 0) if isinstance(self.about, Contrast) else 0

    def is_about(self, contour: Contour) -> bool:
        return type(self.about) is type(contour)


def log_product(factors: list[Factor], line: Contour, w: Array, s: Array) -> Array:
    """The log joint kernel of (w, s), ignoring the factors' limits.

    Their totals are left in: quadrature judges the rounding noise by the size of the logs.
    """
    zc, zt, logs = line.point(w, s)
    for factor in factors:
        value = value_along(line, factor.about, w, s, zc, zt)
        logs = logs + factor.source.log_kernel(value)
        if isinstance(factor.about, Link):  # its density is of its own value, not of zt
            logs = logs + factor.about.log_slopes(zc, zt)[1]
    return logs


@quiet
def log_line_integrals(factors: list[Factor], line: Contour, w: Array) -> Array:
    """log ∫ exp(log_product) ds for each w: the log marginal density of w."""
    crossed = [factor for factor in factors if not factor.is_about(line)]
    rows, lower, upper = stretches(crossed, line, w[:, None])
    totals = np.full(len(w), -np.inf)
    if not len(rows):
        return totals
    at = w[rows, None]
    centres, spreads = landmarks_along(crossed, line, at, lower, upper)
    logs = np.empty(len(rows))
    middle, reach = centres[:, :1].copy(), _FIRST_REACH * spreads[:, :1]
    waiting, hopeless = np.ones(len(rows), bool), np.zeros(len(rows), bool)
    # Each rule shows the next where the mass is.
    for rule, longest in _RULES:
        some = (waiting & (reach[:, 0] <= longest)).nonzero()[0]
        if len(some):
            given = (each[some] for each in (at, middle, reach, centres, spreads, lower, upper))
            logs[some], trusted, cut, low, high = _by_rule(rule, factors, line, *given)
            middle[some], reach[some] = (low + high) / 2, (high - low) / 2
            waiting[some], hopeless[some] = ~trusted & ~cut, cut
    hopeless |= waiting
    if hopeless.any():  # cut short, or with narrow peaks far apart: these need adaptive panels
        at = at[hopeless]
        edges = edges_along(*(each[hopeless] for each in (centres, spreads, lower, upper)))
        table = integrate(lambda s, some: log_product(factors, line, at[some], s), edges, 200)
        logs[hopeless] = table.log_masses
        if all(factor.proper for factor in factors):  # then an infinite total is only rounding
            logs[logs == np.inf] = -np.inf
    np.logaddexp.at(totals, rows, logs)
    return totals


@quiet
def log_line_heights(factors: list[Factor], line: Contour, w: Array) -> Array:
    """The highest landmark on each line. In a power-law tail, it falls as the integral does."""
    crossed = [factor for factor in factors if not factor.is_about(line)]
    rows, lower, upper = stretches(crossed, line, w[:, None])
    centres, _ = landmarks_along(crossed, line, w[rows, None], lower, upper)
    heights = np.full(len(w), -np.inf)
    np.fmax.at(heights, rows, np.fmax.reduce(log_product(factors, line, w[rows, None], centres), 1))
    return heights


def stretches(factors: list[Factor], line: Contour, w: Array) -> tuple[Array, Array, Array]:
    """The parts of each line that lie within all the limits: its row, and columns of the ends."""
    limited = [factor for factor in factors if np.isfinite(factor.limits).any()]
    ends = [np.full(w.shape, -np.inf), np.full(w.shape, np.inf)]
    if not limited:
        return np.arange(len(w)), ends[0], ends[1]
    for factor in limited:
        limits = np.array([limit for limit in factor.limits if np.isfinite(limit)])
        s = line.crossing(w, factor.about, limits)
        ends += [s, -s] if line.folds(factor.about) else [s]
    cuts = np.sort(np.hstack(ends))
    lower, upper = cuts[:, :-1], cuts[:, 1:]
    s = inside(lower, upper)
    zc, zt, _ = line.point(w, s)
    allowed = upper > lower
    for factor in limited:
        value = value_along(line, factor.about, w, s, zc, zt)
        allowed &= (value >= factor.limits[0]) & (value <= factor.limits[1])
    return allowed.nonzero()[0], lower[allowed, None], upper[allowed, None]


def inside(lower: Number, upper: Number) -> Number:
    """A point between two ends, either of which may be infinite."""
    margin = np.minimum((upper - lower) / 2, 1.0)
    return np.minimum(np.maximum(0.0, lower + margin), upper - margin)


def landmarks_along(
    factors: list[Factor], line: Contour, w: Array, lower: Array, upper: Array
) -> tuple[Array, Array]:
    """Centres and spreads in s, a row for each line. The first column is the best guess at the
    peak; the rest are where one factor peaks, or the line bends."""
    centres, spreads = [], []
    precision, pull = np.full(w.shape, 1e-30), np.zeros(w.shape)
    for factor in factors:
        for index, (centre, spread) in enumerate(factor.landmarks):
            s = line.crossing(w, factor.about, centre + spread * np.array([-0.5, 0, 0.5]))
            at, width = s[:, 1:2], np.abs(s[:, 2:] - s[:, :1])
            met = (width > 0) & (width < np.inf)
            if isinstance(line, Contrast) and isinstance(factor.about, Contrast) and not met.all():
                # The belief peaks across the null. On this side, its mass is close to the null.
                near = spread**2 / (abs(centre) + spread) * np.array([-1, 1])
                s = line.crossing(w, factor.about, near)
                at = np.where(np.isfinite(at), at, np.where(np.isinf(s[:, :1]), s[:, 1:], s[:, :1]))
            at, width = np.where(np.isfinite(at), at, 0.0), np.where(met, width, 1.0)
            if line.folds(factor.about):  # the arms come first, and say which crossing matters
                at = np.where(pull < 0, -at, at)
                centres.append(-at)
                spreads.append(width)
            centres.append(at)
            spreads.append(width)
            if index == 0:  # the compromise that normal factors would reach: precisions add
                weight = met / width**2
                precision, pull = precision + weight, pull + weight * at
    bends = line.bends(w)
    spread = np.where(precision > 1e-29, precision**-0.5, 1.0)
    all_centres = np.hstack([pull / precision, *centres, *bends])
    all_spreads = np.hstack([spread, *spreads, *[np.full(w.shape, 2.0)] * len(bends)])
    all_centres = np.where(np.isfinite(all_centres), all_centres, 0.0)
    return np.minimum(np.maximum(all_centres, lower), upper), all_spreads


def edges_along(centres: Array, spreads: Array, lower: Array, upper: Array) -> Array:
    ladder = first_edges([(centres[:, :1], spreads[:, :1])], lower, upper)
    around = centres[:, 1:, None] + spreads[:, 1:, None] * _AROUND
    # Where the ladder's rungs are as close as these would be, they add nothing.
    wanted = spreads[:, 1:] < 0.3 * (np.abs(centres[:, 1:] - centres[:, :1]) + spreads[:, :1])
    around = np.where(wanted[:, :, None], around, ladder[:, 18, None, None])
    around = np.minimum(np.maximum(around.reshape(len(ladder), -1), lower), upper)
    return np.sort(np.hstack([ladder, around]))


def _by_rule(
    rule: _Trapezoid,
    factors: list[Factor],
    line: Contour,
    w: Array,
    middle: Array,
    reach: Array,
    centres: Array,
    spreads: Array,
    lower: Array,
    upper: Array,
) -> tuple[Array, ...]:
    """The log integrals; which can be trusted; which no such rule can do; and where the mass
    starts and ends."""
    count = len(rule.nodes)
    s = middle + reach * rule.nodes
    found = np.fmax(log_product(factors, line, w, np.hstack([s, centres])), -np.inf)
    top = found[:, :count].max(axis=1, keepdims=True)
    logs = found[:, :count] - top
    terms = np.exp(logs) * rule.widths
    total = terms.sum(axis=1)
    log_total = top + np.log(total[:, None] * reach)

    # The nodes just beyond the mass; or, where it outruns them, as far as its slope suggests.
    heavy = logs > -_NEGLIGIBLE
    first, last = heavy.argmax(axis=1), count - 1 - heavy[:, ::-1].argmax(axis=1)
    outer = np.column_stack([np.maximum(first - 1, 0), np.minimum(last + 1, count - 1)])
    ends, inner = logs[:, [0, -1]], logs[:, [1, -2]]
    further = np.where(heavy[:, [0, -1]], (ends + _NEGLIGIBLE + 3) / np.maximum(inner - ends, 0), 0)
    span = middle + reach * (rule.nodes[outer] + further * rule.widths[0] * [-1, 1])
    # A level stretch has no slope to go by, but it ends at a bend.
    low = np.where(span[:, :1] > -np.inf, span[:, :1], centres.min(axis=1, keepdims=True) - _TAIL)
    high = np.where(span[:, 1:] < np.inf, span[:, 1:], centres.max(axis=1, keepdims=True) + _TAIL)
    cut = ~((low > lower) & (high < upper) & (high > low) & (top > -np.inf))[:, 0]

    # A second peak or a bend could lie between the nodes, or past them, too faint for the
    # spectrum to show. The error from one falls exponentially with the nodes across it.
    distance = np.abs(centres - middle)
    spacing = reach * np.interp(distance / reach, rule.nodes, rule.widths, right=np.inf)
    shares = found[:, count:] + np.log(spreads) - log_total
    unseen = (shares - 10 * spreads / spacing > -19).any(axis=1)
    kinked = any(isinstance(each.source, Continuous) and each.source.noise for each in factors)
    tolerance = _KINKED_TOLERANCE if kinked else _SPECTRUM_TOLERANCE
    smooth = np.abs(terms @ rule.waves).max(axis=1) < tolerance * total
    trusted = smooth & ~cut & ~unseen & (terms[:, 0] + terms[:, -1] < 3e-10 * total)
    return log_total[:, 0], trusted, cut, low, high
