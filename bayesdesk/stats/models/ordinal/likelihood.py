"""The marginal likelihood of the common log odds ratio, with the cut points integrated out.

The cuts form a chain, so they are integrated one at a time. Given a cut, the integral over the one
before it is taken along w = log(e^gap − 1), by the trapezoid rule. Each θ, cut and gap has nodes of
its own, placed by Laplace's approximation, so a rare level among millions of patients is resolved.
"""

import math

import numpy as np
from scipy import special

from bayesdesk.stats.distributions.computed import ComputedLikelihood
from bayesdesk.stats.models.ordinal.cut_points import CutPoints, log_expit
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet
from bayesdesk.stats.numerics.chebyshev import PiecewiseChebyshev, nodes_between
from bayesdesk.stats.numerics.lagrange import lagrange
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE

FARTHEST = 30.0  # θ from the peak; by then the log likelihood is a straight line
# These were tuned against a fine lattice; test_ordinal.py holds them to it.
_STRETCH = 3.0  # SDs, beyond which the nodes spread out
_PANEL = 2.0  # the greatest width of a Chebyshev panel, in asinh of θ's distance over 3 SEs


def odds_ratio_likelihood(table: Array, peak: Landmark) -> ComputedLikelihood:
    """The curve, interpolated once for all priors. `peak` is roughly θ's estimate and SE."""
    centre, unit = peak[0], min(3 * peak[1], 2.0)
    reach = math.asinh(FARTHEST / unit)
    edges = np.linspace(-reach, reach, 2 * math.ceil(reach / _PANEL) + 1)
    nodes = centre + unit * np.sinh(nodes_between(edges[:-1], edges[1:]))
    logs = log_marginal(table, nodes.ravel()).reshape(nodes.shape)
    top = logs.max()
    curve = PiecewiseChebyshev.through(edges, logs - top)
    falls = (logs[[0, -1], [1, -2]] - logs[[0, -1], [0, -1]]) / (nodes[0, 1] - nodes[0, 0])
    # Far out it falls by half-units for each unit of θ; or not at all, if the arms are at two ends.
    left, right = np.where(falls > 0.01, falls, 0)

    def log_f(theta: Array) -> Array:
        offset = np.clip(theta - centre, -1e200, 1e200)
        beyond = np.maximum(np.maximum(left * (-offset - FARTHEST), right * (offset - FARTHEST)), 0)
        return curve(np.arcsinh(offset / unit)) - beyond

    return ComputedLikelihood(POSITIVE, log_f, [peak], log_factor=float(top), noise=1e-7)


@quiet
def log_marginal(table: Array, theta: Array) -> Array:
    """log p(the patients' levels | θ), for each θ."""
    model = CutPoints(table, theta)
    mode, (_, bend, gap_slope, gap_bend) = model.mode, model.derivatives(model.mode)
    curvature = model.expand(mode)[1]
    # Where the arms barely overlap, a cut has a plateau, whose width the curvature exaggerates.
    widest = 1.5 + np.abs(theta[:, None]) / 10
    spreads = np.minimum(np.sqrt(np.linalg.inv(curvature).diagonal(axis1=1, axis2=2)), widest)
    x, scores, log_weights = _rule(model.sizes.min())

    cuts = mode[:, :1] + spreads[:, :1] * scores
    logs, precision = _usual_shape(model, 0, cuts), bend[:, :1]
    for k in range(1, mode.shape[1]):
        was, spread, pull = mode[:, k - 1, None], spreads[:, k - 1, None], gap_bend[:, k - 1, None]
        # What the usual shape leaves of the integral so far is nearly straight, so it interpolates.
        tilt = gap_slope[:, k - 1, None] - _usual_slope(model, k - 1, was)
        rest = logs - _usual_shape(model, k - 1, cuts) - tilt * (cuts - was)

        cuts, gap = mode[:, k, None] + spreads[:, k, None] * scores, mode[:, k, None] - was
        slope = -np.expm1(-gap)  # d gap / dw
        follows = np.minimum(precision / (precision + pull) / slope, 1.5)
        centres = gap + np.log(slope) + follows * (cuts - mode[:, k, None])
        width = np.minimum((precision + pull) ** -0.5 / slope, widest)
        w = centres[..., None] + width[..., None] * scores
        log_slope = log_expit(w)
        before = (cuts[..., None] - (w - log_slope)).reshape(len(theta), -1)
        at = (_STRETCH * np.arcsinh((before - was) / (_STRETCH * spread)) - x[0]) / (x[1] - x[0])
        earlier = _usual_shape(model, k - 1, before) + tilt * (before - was) + lagrange(rest, at)
        terms = earlier.reshape(w.shape) + model.sizes[k] * log_slope + log_weights
        logs = log_sum(terms)[..., 0] + np.log(width)
        logs += _factor(model, model.counts[:, k], model.counts[:, k + 1], cuts)
        precision = bend[:, k, None] + precision * pull / (precision + pull)
    found = log_sum(logs + log_weights)[:, 0] + np.log(spreads[:, -1])

    # Far from any likely θ, huge counts can defeat the interpolation. Laplace's value bounds that.
    size, log_slopes = mode.shape[1], np.log(-np.expm1(-np.diff(mode))).sum(axis=1)
    volume = (size * math.log(2 * math.pi) - np.linalg.slogdet(curvature)[1]) / 2
    laplace = model.log_density(mode) + volume - log_slopes
    most = size * (1 + np.abs(theta) / 2)
    return np.fmin(np.fmax(found, laplace - most), laplace + size) + special.gammaln(size + 1)


def _rule(least: float) -> tuple[Array, Array, Array]:
    """Even steps, the standard scores that they stand for, and log weights.

    A level of few patients gives a log-gamma shape, with one long tail and one steep side.
    """
    reach, step = 5.8 + 12 * least**-0.6, 0.75 - 0.3 * least**-0.5
    last = _STRETCH * math.asinh(reach / _STRETCH)
    x = np.linspace(-last, last, 2 * math.ceil(last / step) + 1)
    return x, _STRETCH * np.sinh(x / _STRETCH), np.log((x[1] - x[0]) * np.cosh(x / _STRETCH))


def _factor(model: CutPoints, below: Array, above: Array, cuts: Array) -> Array:
    """Σ over arms of below · log σ(logit) + above · log σ(−logit)."""
    total = np.zeros(cuts.shape)
    for shift, lower, upper in zip(model.shifts, below, above, strict=True):
        logits = cuts + shift
        total += (lower + upper) * log_expit(logits) - upper * logits
    return total


def _usual_shape(model: CutPoints, k: int, cuts: Array) -> Array:
    """The log integral up to cut k if all better levels were one. At θ = 0 that is exact."""
    return _factor(model, model.counts[:, : k + 1].sum(axis=1), model.counts[:, k + 1], cuts)


def _usual_slope(model: CutPoints, k: int, cuts: Array) -> Array:
    below, logits = model.counts[:, : k + 1].sum(axis=1), cuts + model.shifts
    rises = np.tensordot(below, special.expit(-logits), 1)
    return rises - np.tensordot(model.counts[:, k + 1], special.expit(logits), 1)
