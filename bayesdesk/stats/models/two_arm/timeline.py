"""Quantiles and tail probabilities of two arms at many steps of a timeline, as one stack.

This is for the usual case, where each belief is one smooth curve. Panels are laid out from a normal
approximation and never split. A step whose polynomials fail their check is left to `JointDensity`,
which takes about 2 ms a step; this takes about 0.2 ms, and keeps a drag of 100 rows near a frame.
"""

from collections.abc import Callable, Sequence
from dataclasses import fields

import numpy as np

from bayesdesk.stats.distributions.distribution import SMALL_TAIL, Continuous, Distribution
from bayesdesk.stats.distributions.likelihoods import Binomial, Likelihood, Poisson
from bayesdesk.stats.distributions.summary import Track
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.models.two_arm.contours import Arm, Baseline, Contour, Control, Link, Treatment
from bayesdesk.stats.models.two_arm.factors import Factor
from bayesdesk.stats.models.two_arm.line_integrals import log_line_integrals
from bayesdesk.stats.models.two_arm.normal_approximation import NormalApproximation
from bayesdesk.stats.models.two_arm.posterior import TwoArmPosterior, contour_of
from bayesdesk.stats.numerics.arrays import Array, quiet, slices
from bayesdesk.stats.numerics.chebyshev import FRACTIONS, TO_COEFFICIENTS, chebyshev_sum
from bayesdesk.stats.numerics.density_table import DensityTable
from bayesdesk.stats.numerics.interpolation import TOLERANCE
from bayesdesk.stats.numerics.quadrature import integrate_panels

# The log density at each w, for the step that goes with it.
_LogDensity = Callable[[Array, Array], Array]

# Panel edges to try in turn: in spreads from the centre, and in lengths of a normal tail. They
# decide only how many steps pass. test_two_arm_timeline.py compares those with the general method.
_BODIES = np.array([-9, -3, 3, 9.0]), np.array([-33, -10, -4.2, -1.9, 0, 1.9, 4.2, 10, 33])
_TAILS = np.array([0, 1.0]), np.array([0, 0.3, 1, 3, 10])
_TAIL_FALL = 32.0  # in log density, over one such length
_LEFT_OUT = 24.0  # how far the log density must have fallen where the panels end
_LINES_AT_ONCE = 400  # more would overflow the processor's cache


@quiet
def batched_tracks(
    models: Sequence[TwoArmPosterior], name: str, level: float, thresholds: tuple[float, ...]
) -> list[Track | None]:
    """A one-step track for each of these models, which differ only in their data; or None."""
    tracks: list[Track | None] = [None] * len(models)
    data = [(model.control_data, model.treatment_data) for model in models]
    steps = [
        i for i, pair in enumerate(data) if all(isinstance(x, Binomial | Poisson) for x in pair)
    ]
    if len(steps) < 2 or not (factors := _factors([models[i] for i in steps])):
        return tracks
    quantity = contour_of(name, models[0].scale)
    if len(factors) == 2 and isinstance(quantity, Arm):
        arm = factors[name == "treatment"].source
        assert isinstance(arm, Continuous)
        track = Track.of_stack(arm, level, thresholds)
    else:
        track = _integrated(factors, quantity, level, np.array(thresholds, float))
    parts = track.quantiles, track.below, track.above
    for row in np.isfinite(np.hstack(parts)).all(axis=1).nonzero()[0]:
        tracks[steps[row]] = Track(*(part[row : row + 1] for part in parts))
    return tracks


def _factors(models: list[TwoArmPosterior]) -> list[Factor] | None:
    """For any baseline, the two arms and any link; None unless all are smooth curves."""
    model, arms = models[0], models[0].scale
    link = contour_of(model.link, arms)
    if not (_is_plain(model.control, Control(arms)) and _is_plain(model.other, link)):
        return None
    controls = _stacked([each.control_data for each in models])
    data = _stacked([each.treatment_data for each in models])
    control = model.control if model.midway else update(model.control, controls).distribution
    other = model.other if isinstance(link, Link) else update(model.other, data).distribution
    assert isinstance(control, Continuous) and isinstance(other, Continuous)
    if not (other.proper and (control.proper or model.midway)):
        return None
    first = [Factor(Control(arms), control, stacked=True)]
    if model.midway:
        first = [Factor(Baseline(arms), control), Factor(Control(arms), controls, stacked=True)]
    if isinstance(link, Link):
        return [*first, Factor(Treatment(arms), data, stacked=True), Factor(link, other)]
    return [*first, Factor(link, other, stacked=True)]


def _is_plain(belief: Distribution, about: Contour) -> bool:
    """Whether it is one curve over the whole of that quantity's range."""
    whole = isinstance(belief, Continuous) and np.isinf(belief.z_limits).all()
    return bool(whole) and belief.scale is about.scale


def _stacked(data: list[Likelihood | None]) -> Likelihood:
    first = data[0]
    assert isinstance(first, Binomial | Poisson)
    columns = ([[getattr(each, field.name)] for each in data] for field in fields(first))
    return type(first)(*(np.array(column, dtype=float) for column in columns))


def _integrated(stack: list[Factor], quantity: Contour, level: float, thresholds: Array) -> Track:
    """The track of a quantity that needs line integrals; NaN for the steps that fail."""

    def log_f(w: Array, steps: Array) -> Array:
        chunks = [([f.take(steps[i]) for f in stack], w[i]) for i in slices(len(w), _LINES_AT_ONCE)]
        return np.concatenate([log_line_integrals(some, quantity, at) for some, at in chunks])

    centre, spread = NormalApproximation(stack).landmark(quantity)
    count, z = len(centre), quantity.scale.to_z(thresholds)
    p = np.array([1 - level, 1, 1 + level]) / 2
    quantiles, below = np.full((count, 3), np.nan), np.full((count, len(z)), np.nan)
    log_mass = np.full(count, np.nan)
    for layout in _BODIES:
        edges = centre + spread * layout
        if isinstance(quantity, Link) and layout is _BODIES[-1]:  # a kink at the null needs an edge
            nearest = np.abs(edges[:, 1:-1]).argmin(axis=1) + 1
            within = (edges[:, 0] < 0) & (edges[:, -1] > 0)
            edges[within, nearest[within]] = 0
        if found := _tabulated(log_f, np.arange(count), edges, np.isnan(log_mass), [0, -1]):
            done, table = found
            quantiles[done], below[done] = table.quantile(p), table.cdf(z)
            log_mass[done] = table.log_masses

    # Each small tail is integrated by itself, from its threshold outwards.
    above = 1 - below
    steps, marks = (np.minimum(below, above) < SMALL_TAIL).nonzero()
    is_below, start = (below < above)[steps, marks], z[marks, None]
    score = np.abs(start - centre[steps]) / spread[steps]
    length = spread[steps] * 2 * _TAIL_FALL / (np.sqrt(score**2 + 2 * _TAIL_FALL) + score)
    tails = np.where(np.isinf(z[marks]), 0.0, np.nan)
    for layout in _TAILS:
        edges = start + np.where(is_below[:, None], -length, length) * layout
        if found := _tabulated(log_f, steps, edges, np.isnan(tails), [-1]):
            done, table = found
            tails[done] = np.exp(table.log_masses - log_mass[steps[done]])
    below[steps, marks] = np.where(is_below, tails, 1 - tails)
    above[steps, marks] = np.where(is_below, 1 - tails, tails)
    return Track(quantity.scale.to_x(quantiles), below, above)


def _tabulated(
    log_f: _LogDensity, steps: Array, edges: Array, wanted: Array, open_ends: list[int]
) -> tuple[Array, DensityTable] | None:
    """Which of the wanted rows of edges pass the checks, and a table with a member for each.

    A row may rise or fall. The mass must have died away at its `open_ends`.
    """
    widths = np.diff(edges)
    rows = (wanted & (np.isfinite(widths) & (widths != 0)).all(axis=1)).nonzero()[0]
    if not len(rows):
        return None
    nodes = edges[rows, :-1, None] + widths[rows, :, None] * FRACTIONS  # row, panel, node
    logs = log_f(nodes.ravel(), steps[rows].repeat(nodes[0].size)).reshape(nodes.shape)
    top = logs.max(axis=(1, 2), keepdims=True)
    heights = logs - top
    coefficients = heights @ TO_COEFFICIENTS
    error, peaks = np.abs(coefficients[..., -2:]).sum(axis=-1), heights.max(axis=-1)
    # Faint panels may be rougher. A wild polynomial could rise far above its nodes, so is levelled.
    fits = error * np.exp(peaks / 2) < TOLERANCE
    wild = error > 1
    coefficients[wild] = 0
    coefficients[wild, 0] = peaks[wild]
    good = fits.all(axis=1) & (heights[:, open_ends, open_ends] < -_LEFT_OUT).all(axis=1)
    if not good.any():
        return None
    rows, coefficients, top = rows[good], coefficients[good], top[good, 0]
    edges, widths = edges[rows], widths[rows]

    def fitted(w: Array, member: Array) -> Array:
        # Each row of w lies within one panel.
        inner, way = edges[member, 1:-1], np.sign(widths[member, :1])
        panel = (way * (w.mean(axis=1, keepdims=True) - inner) > 0).sum(axis=1)
        t = 2 * (w - edges[member, panel, None]) / widths[member, panel, None] - 1
        polynomial = np.broadcast_to(np.arange(len(w))[:, None], w.shape)
        return top[member] + chebyshev_sum(coefficients[member, panel], polynomial, t.clip(-1, 1))

    quarters = edges[:, :-1, None] + widths[:, :, None] * np.arange(4) / 4
    cuts = np.sort(np.hstack([quarters.reshape(len(rows), -1), edges[:, -1:]]))
    return rows, integrate_panels(fitted, cuts)
