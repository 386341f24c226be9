"""Integrals of the joint density of two arms along the contours of a quantity, many at once.

Each is tried by trapezoid rules of rising size, which check their own error. Adaptive Chebyshev
panels take those that fail them all, and those that a belief's limits cut short.
"""

from dataclasses import replace

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.stats.models.two_arm.contours import Contour
from bayesdesk.stats.models.two_arm.contrasts import ContrastLink, log_rate_along, value_along
from bayesdesk.stats.models.two_arm.factors import Factor, log_product
from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.quadrature import first_edges, integrate
from bayesdesk.stats.numerics.trapezoid import Trapezoid, extent_of_mass

# These only say where to look first. tests/stats/models/test_two_arm*.py check the results.
_CUT_SPREAD = 0.4  # the far tail of a link cuts a line off as sharply as a peak this narrow
_ACROSS = np.array([-0.5, 0, 0.5])  # in spreads, to carry a landmark from one scale to another
_AROUND = np.array([-7.0, -2.5, 0.0, 2.5, 7.0])  # further edges, in spreads from a landmark

# With panels alone, the timeline of 100 rows takes four times as long, and far over a frame. The
# sizes were chosen by counting the nodes that it takes. Each first rule has a reach, in spreads.
_NEAR_NORMAL, _LONG_TAILED = (Trapezoid(36, 1.5), 11.0), (Trapezoid(72, 2.9), 31.0)
_NARROW = 0.45  # a spread on the working scale, below which a peak is nearly normal
# These are nearly even, for the long level lines of a vague prior. They halve its time.
_RETRIES = [Trapezoid(count, 0.1) for count in (56, 144, 320)]
_FINER = 2  # nodes in the next rule, for each that found mass in the last
_MOST_TRIES = 3


@quiet
def log_line_integrals(factors: list[Factor], line: Contour, w: Array) -> Array:
    """log ∫ exp(log_product) ds for each w: the log marginal density of w."""
    crossed = [factor for factor in factors if not factor.is_about(line)]
    rows, lower, upper = feasible_segments(crossed, line, w[:, None])
    totals = np.full(len(w), -np.inf)
    if not len(rows):
        return totals
    at = w[rows, None]
    lines = _Lines(
        factors, line, at, lower, upper, *landmarks_along(crossed, line, at, lower, upper)
    )
    if any(factor.limited for factor in crossed):
        np.logaddexp.at(totals, rows, lines.by_panels())
        return totals
    middle, spread = lines.centres[:, :1], lines.spreads[:, :1]
    one_peak = not any(line.folds(factor.about) for factor in crossed)
    near_normal = one_peak and np.count_nonzero(spread < _NARROW) > 0.8 * len(w)  # most will pass
    first, reach = _NEAR_NORMAL if near_normal else _LONG_TAILED
    return lines.by_trapezoid_rules(first, middle, reach * spread)


def feasible_segments(factors: list[Factor], line: Contour, w: Array) -> tuple[Array, Array, Array]:
    """The parts of each line that lie within all the limits: its row, and columns of the ends."""
    limited = [factor for factor in factors if factor.limited]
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
    c, t, _ = line.point(w, s)
    allowed = upper > lower
    for factor in limited:
        value = value_along(line, factor.about, w, s, c, t)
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
    peak; the rest are any rival peak, and where one factor peaks or the line bends."""
    marks = [(factor.about, *mark) for factor in factors for mark in factor.landmarks]
    centres, spreads = _crossed(line, w, marks)
    met = (spreads > 0) & (spreads < np.inf)
    unmet = [_CUT_SPREAD if isinstance(about, ContrastLink) else 1.0 for about, _, _ in marks]
    centres, spreads = np.where(np.isfinite(centres), centres, 0.0), np.where(met, spreads, unmet)
    # The compromise that normal factors would reach, by their first landmarks: precisions add.
    firsts = np.array([i == 0 for factor in factors for i in range(len(factor.landmarks))], float)
    weights = met / (spreads * spreads)
    arms = sum(not line.folds(about) for about, _, _ in marks)
    sides = np.ones((1, len(marks)))
    if arms < len(marks):  # the arms come first, and say which of two crossings matters most
        centres[:, arms:] *= np.copysign(1, (weights * centres)[:, :arms] @ firsts[:arms, None])
        sides = np.vstack([sides, np.where(np.arange(len(marks)) < arms, 1, -1)])
    precision, pull = weights @ firsts[:, None], (weights * centres) @ (firsts * sides).T
    precision = np.where(precision > 1e-29, precision, 1.0)
    centres = np.hstack([pull / precision, centres, -centres[:, arms:], *line.bends(w)])
    spreads = np.hstack([*[precision**-0.5] * len(sides), spreads, spreads[:, arms:]])
    all_spreads = np.full(centres.shape, 2.0)  # that of a bend
    all_spreads[:, : spreads.shape[1]] = spreads
    centres = np.where(np.isfinite(centres), centres, 0.0)
    return np.minimum(np.maximum(centres, lower), upper), all_spreads


def _crossed(
    line: Contour, w: Array, marks: list[tuple[Contour, Number, Number]]
) -> tuple[Array, Array]:
    """Where each line meets each landmark, and the spread in s there. Neither need be finite."""
    if not marks:
        return np.empty((len(w), 0)), np.empty((len(w), 0))
    asked = []
    for about, centre, spread in marks:
        values = centre + spread * _ACROSS
        if isinstance(line, ContrastLink) and isinstance(about, ContrastLink):
            near = spread**2 / (abs(centre) + spread)
            values = np.concatenate([values, [-near, near]])
        asked.append((about, values))
    found = line.crossings(w, asked)
    for (about, _), each in zip(asked, found, strict=True):
        # Where a belief peaks across the null, its mass on this side is close to the null.
        if line.folds(about):  # what is not met is then at 0
            each[:, 0] = np.where(each[:, 0] * each[:, 2] == 0, np.nan, each[:, 0])
            each[:, 1] = np.where(each[:, 1] == 0, np.fmax(each[:, 3], each[:, 4]), each[:, 1])
        elif each.shape[1] > 3:
            nearest = np.where(np.isinf(each[:, 3]), each[:, 4], each[:, 3])
            each[:, 1] = np.where(np.isfinite(each[:, 1]), each[:, 1], nearest)
    s = np.concatenate([each[:, :3] for each in found], axis=1)
    return s[:, 1::3], np.abs(s[:, 2::3] - s[:, ::3])


def edges_along(centres: Array, spreads: Array, lower: Array, upper: Array) -> Array:
    """First panel edges in s: outwards from the best guess, and around any narrower landmark."""
    ladder = first_edges([(centres[:, :1], spreads[:, :1])], lower, upper)
    around = centres[:, 1:, None] + spreads[:, 1:, None] * _AROUND
    # Where the ladder's rungs are as close as these would be, they add nothing.
    wanted = spreads[:, 1:] < 0.3 * (np.abs(centres[:, 1:] - centres[:, :1]) + spreads[:, :1])
    around = np.where(wanted[:, :, None], around, ladder[:, 18, None, None])
    around = np.minimum(np.maximum(around.reshape(len(ladder), -1), lower), upper)
    return np.sort(np.hstack([ladder, around]))


@frozen
class _Lines:
    """Stretches of line to integrate along. Each array has a row for each."""

    factors: list[Factor]
    line: Contour
    w: Array
    lower: Array
    upper: Array
    centres: Array
    spreads: Array

    def take(self, some: Array) -> "_Lines":
        rows = self.w, self.lower, self.upper, self.centres, self.spreads
        factors = [factor.take(some) for factor in self.factors]
        return _Lines(factors, self.line, *(each[some] for each in rows))

    def by_trapezoid_rules(
        self, rule: Trapezoid, middle: Array, reach: Array, tries: int = 0
    ) -> Array:
        """The log integrals of whole lines. Those that fail go on to a finer rule, which is laid
        over the mass that this one saw; and in the end, to panels."""
        centres, spreads = self.centres, self.spreads
        if tries:  # an awkward line is searched as widely as panels would do it
            centres = (centres[..., None] + spreads[..., None] * _AROUND).reshape(len(middle), -1)
            spreads = spreads.repeat(len(_AROUND), axis=1)
        core = reach / rule.reach_in_cores
        s, widths = rule.nodes(middle, core)
        probes = np.concatenate([s, centres], axis=1)
        found = log_product(self.factors, self.line, self.w, probes)
        at_nodes, at_landmarks = found[:, : rule.count], found[:, rule.count :]
        kinked = any(factor.kinked for factor in self.factors)
        totals, trusted = rule.integrals(at_nodes, widths, kinked)
        # A second peak or a bend could lie between the nodes, or past them, too faint for the
        # spectrum to show. The error from one falls exponentially with the nodes across it.
        within = (centres >= s[:, :1]) & (centres <= s[:, -1:])
        across = within * spreads / rule.spacing(centres - middle, core)
        unseen = at_landmarks + np.log(spreads) - 10 * across > (totals - 19)[:, None]
        if len(failed := (~trusted | unseen.any(axis=1)).nonzero()[0]):
            rest = self.take(failed)
            middle, reach, seen = extent_of_mass(probes[failed], found[failed], rest.spreads[:, :1])
            wanted = _FINER * seen[:, : rule.count].sum(axis=1).max()
            finer = [each for each in _RETRIES if each.count >= wanted and tries < _MOST_TRIES]
            totals[failed] = (
                rest.by_trapezoid_rules(finer[0], middle, reach, tries + 1)
                if finer
                else rest.by_panels()
            )
        return totals

    def by_panels(self) -> Array:
        """The log integrals by adaptive quadrature. Where a `Factor.squeezed` belief ends a line,
        the last stretch is integrated apart."""
        upper, last = self.upper.copy(), np.full(len(self.w), -np.inf)
        for factor in self.factors:
            if factor.squeezed and not factor.is_about(self.line):
                end = self.line.crossing(self.w, factor.about, np.array([factor.limits[1]]))
                some = ((end == upper) & np.isfinite(end))[:, 0]
                if some.any():
                    upper[some] -= np.minimum((upper - self.lower)[some] / 2, 1)
                    last[some] = replace(self, lower=upper).take(some)._on_own_scale(factor)
        return np.logaddexp(replace(self, upper=upper)._by_panels(), last)

    def _on_own_scale(self, factor: Factor) -> Array:
        """Over the y of a squeezed belief's own scale, on which its density has no pole."""
        line, arm, belief = self.line, factor.about, factor.squeezed
        assert belief
        others = [each for each in self.factors if each is not factor]

        def log_f(y: Array, some: Array) -> Array:
            w = self.w[some]
            s = line.crossing(w, arm, belief.forward(y))
            own = belief.inner.log_kernel(y) - log_rate_along(line, arm, w, s)
            return own + log_product(others, line, w, s)

        s = edges_along(self.centres, self.spreads, self.lower, self.upper)
        y = belief.backward(arm.value_at(*line.point(self.w, s)[:2]))
        start = y[:, :1]
        marks = first_edges([(start, 2.0), *belief.inner.landmarks()], start, np.inf)
        edges = np.concatenate([np.where(np.isfinite(y), y, start), marks], axis=1)
        logs = integrate(log_f, np.sort(edges), 200).log_masses
        return np.where(logs < np.inf, logs, -np.inf)

    def _by_panels(self) -> Array:
        """Over s, between `lower` and `upper`."""
        edges = edges_along(self.centres, self.spreads, self.lower, self.upper)

        def log_f(s: Array, some: Array) -> Array:
            return log_product(
                [each.take(some) for each in self.factors], self.line, self.w[some], s
            )

        logs = integrate(log_f, edges, 200).log_masses
        if all(factor.proper or factor.is_about(self.line) for factor in self.factors):
            logs[logs == np.inf] = -np.inf  # an infinite total is then only rounding
        return logs
