"""What the usual priors on two arms give away, so that it need not be integrated.

Each function takes the factors of a `Surface`. The general method gives the same answers.
"""

import math
from functools import partial

import numpy as np

from bayesdesk.stats.distributions.derived import Function
from bayesdesk.stats.distributions.families import Beta, Gamma, Normal
from bayesdesk.stats.models.two_arm.contours import (
    Arm,
    Baseline,
    Contour,
    Control,
    Treatment,
    log_parts,
)
from bayesdesk.stats.models.two_arm.contrasts import Contrast, Difference, OddsRatio, RiskRatio
from bayesdesk.stats.models.two_arm.factors import Factor
from bayesdesk.stats.models.two_arm.known_lines import (
    log_line_integrals_between,
    log_line_integrals_near,
)
from bayesdesk.stats.numerics.arrays import Array, Number
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT


def is_symmetric(
    control: Factor, treatment: Factor | None, link: Factor | None, quantity: Contour
) -> bool:
    """Whether, before any data, a contrast is as likely at -w as at w."""
    if not isinstance(quantity, Contrast) or quantity.side:
        return False
    first = control.source
    if link is None:  # swapping the arms changes nothing
        second = treatment.source if treatment else None
        if isinstance(first, Beta) and isinstance(second, Beta):
            return bool(first.a == second.a and first.b == second.b)
        if isinstance(first, Gamma) and isinstance(second, Gamma):
            return bool(first.shape == second.shape and first.rate == second.rate)
        return False
    if not (isinstance(link.source, Normal) and link.source.mu == 0):
        return False
    if isinstance(control.about, Baseline):
        return True
    # Nor does swapping events with non-events.
    even = isinstance(first, Beta) and first.a == first.b
    return even and isinstance(link.about, OddsRatio) and isinstance(quantity, Difference)


def from_one_side(log_f: Function, w: Array) -> Array:
    """A symmetric function, at half the cost if the points are their own mirror image."""
    if np.abs(w + w[::-1]).max() > 1e-14 * np.abs(w).max():
        return log_f(w)
    half = len(w) // 2
    logs = log_f(w[half:])
    return np.concatenate([logs[::-1][:half], logs])


def has_light_tails(control: Factor, link: Factor | None, quantity: Contour) -> bool:
    """Whether a narrow log-normal on a ratio keeps the tails of this contrast as light."""
    if not (link and control.proper and isinstance(quantity, Contrast)):
        return False
    # A difference of risks is nearer the null than their ratio, and that than the odds ratio.
    nearer = quantity.arms is UNIT and not isinstance(quantity, OddsRatio)
    belief = link.source
    narrow = isinstance(belief, Normal) and belief.scale is POSITIVE and belief.sigma < 1
    return narrow and (nearer or link.is_about(quantity))


def within_reach(link: Factor, whole: Contrast, side: int, edges: Array) -> Array:
    """Rising edges in the size of a contrast with light tails, stretched to where they end."""
    (centre, spread), (first, *_, top) = link.landmarks[0], edges.tolist()
    reach = max(side * centre, 0) + 8 * spread
    if isinstance(whole, Difference):
        reach = reach / 2 if isinstance(link.about, OddsRatio) else reach + math.log(2)
    last = whole.size(reach)
    return (
        first + (edges - first) * ((last - first) / (top - first))
        if first < last < top + 6
        else edges
    )


def is_vague(control: Factor) -> bool:
    """Whether it is a flat prior, Jeffreys' or the like."""
    beta = control.source
    return isinstance(beta, Beta) and 0.5 <= min(beta.a, beta.b) <= max(beta.a, beta.b) < 1.5


def before_data(control: Factor, link: Factor, line: Contour, general: Function) -> Function:
    """The log density of a quantity, where a beta and a log-normal ratio are the only factors."""
    factors, ratio = [control, link], link.source
    if not (
        isinstance(control.source, Beta) and isinstance(ratio, Normal) and ratio.scale is POSITIVE
    ):
        return general
    midway = isinstance(control.about, Baseline)
    if isinstance(link.about, RiskRatio) and line in (link.about, control.about) and not midway:
        return _with_room(control, link, line, general)
    modest = abs(ratio.mu) / 4 < ratio.sigma < 1
    if not (modest and is_vague(control)) or link.is_about(line):
        return general
    if line.side:
        return partial(log_line_integrals_between, factors, line, partial(_to_cut, link, line))
    if isinstance(line, Treatment) and isinstance(link.about, OddsRatio):  # the link places zc
        return partial(
            log_line_integrals_near, factors, line, lambda zt: (zt - ratio.mu, ratio.sigma)
        )
    return general


def _to_cut(link: Factor, line: Contour, w: Array) -> tuple[Number, Number]:
    """Near the null, a line is level from the control arm's bend until the link cuts it off."""
    centre, spread = link.landmarks[0]
    cut = line.crossing(w, link.about, line.side * (max(line.side * centre, 0) + spread))
    cut = np.where(np.isfinite(cut), cut, 0.0)
    return -cut if line.folds(link.about) else 0.0, cut


def both_vague(control: Factor, treatment: Factor, line: Contour, general: Function) -> Function:
    """The log density of a contrast, where each arm has the same vague prior and no data."""
    shapes = control.powers
    if not (shapes and is_vague(control) and treatment.powers == shapes):
        return general
    if not isinstance(line, Contrast | Arm):  # only these say where their lines bend
        return general

    def bends(w: Array) -> tuple[Number, Number]:
        if min(shapes[:2]) >= 1 and not isinstance(line, OddsRatio):  # there is no level stretch
            return 0.0, 0 * w
        first, second, *_ = *line.bends(w), 0.0
        return first, second

    return partial(log_line_integrals_between, [control, treatment], line, bends)


def _with_room(control: Factor, link: Factor, line: Contour, general: Function) -> Function:
    """For the control risk or the risk ratio.

    Their product cannot pass 1. So each has its own density, times the chance that the other
    leaves it room.
    """
    own, other = (control, link) if isinstance(line, Control) else (link, control)

    def log_f(w: Array) -> Array:
        assert isinstance(other.source, Beta | Normal)
        room = other.source.cdf(np.exp(-(log_parts(UNIT, w)[0] if own is control else w)))
        if room.min() < 1e-200:
            return general(w)
        return own.source.log_kernel(w) + other.log_total + np.log(room)

    return log_f
