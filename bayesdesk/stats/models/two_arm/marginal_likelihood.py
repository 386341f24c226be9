"""The marginal likelihood of a contrast: the control arm or baseline is integrated out.

With λ that nuisance and w the contrast, L(w) = ∫ p(λ) L_control(c) L_treatment(t) dλ, over the λ
that leave both arms possible. Before any data, it is the probability of those λ.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from bayesdesk.stats.distributions.averaging import log_average
from bayesdesk.stats.distributions.computed import ComputedLikelihood
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.families import Improper
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.models.two_arm.contours import Baseline, Control, Link, Treatment
from bayesdesk.stats.models.two_arm.factors import Factor
from bayesdesk.stats.models.two_arm.line_integrals import log_line_integrals
from bayesdesk.stats.models.two_arm.normal_approximation import NormalApproximation
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet
from bayesdesk.stats.numerics.interpolation import TOLERANCE, LazyInterpolant
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import REAL, Scale

_ENDS = np.array([-700.0, 700.0])  # of the working scale: beyond them, e^w is not a float
_UNDERFLOW = 1e-290  # a probability below this is about to lose its digits


def smooth_parts(belief: Distribution, scale: Scale) -> list[tuple[float, Continuous]] | None:
    """Each component's log weight and density. None if any has exact values or limits of its own,
    which would put steps or kinks in a likelihood."""
    parts = []
    for log_weight, part, _ in belief.leaves():
        if not isinstance(part, Continuous) or part.scale is not scale:
            return None
        parts.append((log_weight, part))
    return parts if all(np.isinf(part.z_limits).all() for _, part in parts) else None


@quiet
def contrast_likelihood(
    link: Link, nuisance: Distribution, midway: bool, control: Likelihood, treatment: Likelihood
) -> ComputedLikelihood | None:
    """L, for a belief about the control arm; or about the baseline, if `midway`.

    None unless that belief is smooth and the integral is finite.
    """
    if (parts := smooth_parts(nuisance, link.arms)) is None:
        return None
    anchor = Baseline(link.arms) if midway else Control(link.arms)
    data = [Factor(Control(link.arms), control), Factor(Treatment(link.arms), treatment)]
    flat = Factor(link, Improper(REAL))
    products = [[Factor(anchor, part), *data, flat] for _, part in parts]
    log_weights = [
        weight - each[0].log_total for (weight, _), each in zip(parts, products, strict=True)
    ]

    def exact(w: Array) -> Array:
        logs = [log_line_integrals(factors, link, w[:, 0]) for factors in products]
        return log_sum(np.column_stack(logs) + log_weights)

    marks = [NormalApproximation(factors).finite_landmark(link) for factors in products]
    # Under an improper belief, the integral diverges for every w or for none.
    if not all(part.proper for _, part in parts) and not np.isfinite(exact(np.ones((1, 1)))).all():
        return None
    return _interpolated(link.scale, exact, marks)


def room_for_contrast(link: Link, control: Distribution) -> ComputedLikelihood | None:
    """L before any data: the probability that the control risk leaves the treated one in 0–1."""
    return _probability_between(link.scale, control, link.arms, link.control)


def room_for_control(link: Link, contrast: Distribution) -> ComputedLikelihood | None:
    """The same for each control risk, with the contrast integrated out."""
    return _probability_between(link.arms, contrast, link.scale, lambda zt, zc: link.value(zc, zt))


def _probability_between(
    scale: Scale, belief: Distribution, own: Scale, end: Callable[[Array, Array], Array]
) -> ComputedLikelihood | None:
    """As a function of z on `scale`, the probability that a smooth belief lies between the two
    values end(zt, z) at which the treatment risk is 0 and 1."""
    if (parts := smooth_parts(belief, own)) is None or not belief.proper:
        return None

    def log_between(part: Continuous, lower: Array, upper: Array) -> Array:
        below, above = (each.reshape(2, -1) for each in part.tails_z(np.append(lower, upper)))
        between = np.where(below[1] < above[0], below[1] - below[0], above[0] - above[1])
        logs, lost = np.log(between), between < _UNDERFLOW
        if lost.any():  # integrated in logs
            limits = lower[lost], upper[lost]
            logs[lost] = log_average(part, own, lambda z, _: 0 * z.value, lost.sum(), [], limits)
        return logs

    @quiet
    def exact(z: Array) -> Array:
        ends = np.sort(end(np.array([-1e4, 1e4]), z))  # as good as 0 and 1, for z within _ENDS
        logs = [weight + log_between(part, ends[:, :1], ends[:, 1:]) for weight, part in parts]
        return log_sum(np.column_stack(logs))

    return _interpolated(scale, exact, [(0.0, 1.0)])


def _interpolated(
    scale: Scale, exact: Callable[[Array], Array], marks: list[Landmark]
) -> ComputedLikelihood:
    # Every prior reads it far out too. Fitting a panel for even one point halves a drag's time.
    log_f = with_linear_tails(LazyInterpolant(exact, marks, crowd=1), _ENDS)
    return ComputedLikelihood(scale, log_f, marks, noise=2 * TOLERANCE)


def with_linear_tails(log_f: Callable[[Array], Array], ends: Array) -> Callable[[Array], Array]:
    """A log likelihood of counts, continued beyond two ends as the straight line that it nears."""

    @cache
    def falls() -> Array:
        logs = log_f(np.concatenate([ends, ends + [1, -1]]))
        # A likelihood that is level must be exactly so, for an improper posterior to be seen.
        return np.round(np.nan_to_num(logs[2:] - logs[:2], posinf=0), 4)

    def continued(z: Array) -> Array:
        inside = np.minimum(np.maximum(z, ends[0]), ends[1])
        beyond = np.clip(z - inside, -1e200, 1e200)
        logs = log_f(inside)
        return logs - np.where(beyond < 0, -falls()[0], falls()[1]) * beyond

    return continued
