"""Leave-one-out predictive limits for a series of counts: a p chart or a u chart.

Each count is set against its posterior predictive distribution given the others, under Jeffreys'
prior: beta-binomial out of n, or negative binomial in an exposure. Where the others are
overdispersed its variance is multiplied by their Pearson φ, as in Laney's p′ and u′ charts.
"""

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.families import Beta, Gamma
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.inverse_cdf import student_quantile

WARNING, ALARM = 0.025, 0.001  # one tail each: the 95% and the 99.8% limits
FEWEST = 3  # counts in a period that can be set against each other
_FEWEST_FOR_SPREAD = 6  # with fewer, one outlier and overdispersion cannot be told apart
_NO_SIGN = 0.1  # a p-value of Pearson's χ² above which φ is taken as 1; chosen by simulation
_MOST_ASIDE = 8  # and no more than a sixth: beyond that, the counts simply vary
_CELLS = 1000  # a wider range of counts is summed in steps of several
_REACH = 12  # SDs each way, within which the counts are summed


@frozen
class ControlChart:
    """Each array has an entry for each count."""

    expected: Array  # the mean count
    limits: Array  # the least and greatest usual count at 95%, and then at 99.8%: four columns
    tail: Array  # the probability of a count at least this far out, on its own side
    dispersion: Array  # φ


@quiet
def control_chart(events: Array, sizes: Array, periods: Array, binomial: bool) -> ControlChart:
    """`periods` numbers them from 0. One with too few counts is set against all the others.

    An outbreak must neither move the centre nor hide behind its own spread. So, as in Rosner's
    test, the most counts are set aside that are then all beyond the alarm limit.
    """
    own = np.bincount(periods)[periods] >= FEWEST
    peers = np.where(own[:, None], periods[:, None] == periods, True)
    suspects = _suspects(events, sizes, peers, binomial)
    for how_many in range(len(suspects), -1, -1):
        usual = np.ones(len(events), bool)
        usual[suspects[:how_many]] = False
        chart = _against(usual, events, sizes, periods, peers, binomial)
        if (chart.tail[~usual] <= ALARM).all():
            break
    return chart


def _against(
    usual: Array, events: Array, sizes: Array, periods: Array, peers: Array, binomial: bool
) -> ControlChart:
    others = peers & ~np.eye(len(usual), dtype=bool)
    others &= usual | ((others & usual).sum(axis=1) < FEWEST - 1)[:, None]
    mean, widening = _predictive(events, sizes, others, binomial)
    phi, df = _dispersion(events, sizes, periods, usual, binomial)
    edges, below, above = _tails(sizes, mean, phi * widening, binomial)

    def at_level(tail: float) -> tuple[Array, Array]:
        # φ is estimated, so a normal quantile becomes Student's.
        tails = np.where(phi > 1, special.ndtr(student_quantile(df, np.full(len(df), tail))), tail)
        low = _each(np.log(tails), np.log(below), edges)
        high = _each(-np.log(tails), -np.log(above), edges)
        return np.floor(low + 0.5), np.ceil(high - 0.5)

    tail = np.minimum(
        np.exp(_each(events + 0.5, edges, np.log(below))),
        np.exp(_each(events - 0.5, edges, np.log(above))),
    )
    tail = np.where(phi > 1, special.stdtr(df, special.ndtri(tail)), tail)
    return ControlChart(mean, np.column_stack([*at_level(WARNING), *at_level(ALARM)]), tail, phi)


def period_posterior(events: Array, sizes: Array, phi: float, binomial: bool) -> Distribution:
    """Of the proportion or rate that these counts share. Their worth is divided by φ."""
    k, size = events.sum() / phi, sizes.sum() / phi
    return Beta(k + 0.5, size - k + 0.5) if binomial else Gamma(k + 0.5, size)


def _each(x: Array, known_x: Array, known_y: Array) -> Array:
    """Linear interpolation, row by row."""
    return np.array([np.interp(*row) for row in zip(x, known_x, known_y, strict=True)])


def _suspects(events: Array, sizes: Array, peers: Array, binomial: bool) -> Array:
    """The counts that are far from their peers' median, furthest first."""
    share = (events + 0.375) / (sizes + 0.75 * binomial)  # Anscombe's transformation
    z = np.arcsin(np.sqrt(share)) if binomial else np.sqrt(share)
    residuals = np.abs(z - [np.median(z[each]) for each in peers]) * 2 * np.sqrt(sizes)
    order = np.argsort(-residuals, kind="stable")[: min(len(z) // 6 or 1, _MOST_ASIDE)]
    return order[residuals[order] > 2]


def _predictive(events: Array, sizes: Array, others: Array, binomial: bool) -> tuple[Array, Array]:
    """The mean; and the variance, as a multiple of a binomial's or a Poisson's with that mean."""
    worth = others @ sizes + binomial
    mean = sizes * (others @ events + 0.5) / worth
    return mean, (worth + sizes) / (worth + binomial)


def _dispersion(
    events: Array, sizes: Array, periods: Array, usual: Array, binomial: bool
) -> tuple[Array, Array]:
    """Pearson's χ²/df of the usual counts, without each in turn; and the df."""
    kept, same = usual & ~np.eye(len(usual), dtype=bool), periods[:, None] == periods
    rate = (kept * events) @ same / ((kept * sizes) @ same)  # of each one's period, without each
    variance = sizes * rate * (1 - rate * binomial)
    chi2 = np.where(kept & (variance > 0), (events - sizes * rate) ** 2 / variance, 0).sum(axis=1)
    df = np.maximum(kept.sum(axis=1) - len(np.unique(periods[usual])), 1)
    shows = (len(events) >= _FEWEST_FOR_SPREAD) & (special.chdtrc(df, chi2) < _NO_SIGN)
    return np.where(shows, np.maximum(chi2 / df, 1), 1), df


def _tails(
    sizes: Array, mean: Array, widening: Array, binomial: bool
) -> tuple[Array, Array, Array]:
    """Points halfway between counts, and the probability below and above each. A row for each."""
    sizes, mean, widening = sizes[:, None], mean[:, None], widening[:, None]
    sd = np.sqrt(widening * mean * (1 - binomial * mean / sizes))
    reach = _REACH * (sd + 2 * widening)  # a skewed tail falls by e about every `widening` counts
    first, last = np.maximum(np.floor(mean - reach), 0), np.ceil(mean + reach)
    last = np.minimum(last, sizes) if binomial else last
    cells = int(min((last - first).max() + 1, _CELLS))
    step = np.ceil((last - first + 1) / cells)
    edges = first - 0.5 + step * np.arange(cells + 1)
    k = (edges[:, 1:] + edges[:, :-1]) / 2
    if binomial:  # widening = 1 + (n - 1)ρ, where ρ = 1/(a + b + 1)
        rho = np.clip((widening - 1) / np.maximum(sizes - 1, 1), 1e-12, 0.9)
        a, b = (1 / rho - 1) * mean / sizes, (1 / rho - 1) * (1 - mean / sizes)
        log_p = np.where(k <= sizes, _log_ways(k, a) + _log_ways(sizes - k, b), -np.inf)
    else:  # widening = 1 + mean/shape
        log_p = _log_ways(k, mean / (widening - 1)) + k * np.log1p(-1 / widening)
    p = np.exp(log_p - log_p.max(axis=1, keepdims=True))
    p, least = p / p.sum(axis=1, keepdims=True), np.full_like(mean, 1e-300)
    below, above = p.cumsum(axis=1), p[:, ::-1].cumsum(axis=1)[:, ::-1]
    return edges, np.hstack([least, below + least]), np.hstack([above + least, least])


def _log_ways(k: Array, shape: Array) -> Array:
    """log C(k + shape - 1, k), which `betaln` keeps exact when the shape is huge."""
    return -np.log(k + shape) - special.betaln(shape, k + 1)
