"""The default prior of each sort of group. docs/methods/groups.md gives the reasons."""

import math

import numpy as np

from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.groups.rows import Group
from bayesdesk.kinds.groups.stored import GroupsAnalysis, Sort
from bayesdesk.project.values import Belief, Prior
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT, Scale

_ALIKE: dict[Sort, float] = {"wards": 0.9, "subgroups": 1.0, "baskets": 0.5, "arms": 0.0}
_WORDS: dict[Sort, tuple[str, str]] = {
    "wards": ("Mostly alike", "Most groups are expected to be alike, but any one may stand apart."),
    "subgroups": ("Alike", "The subgroups' effects are expected to be alike, though not the same."),
    "baskets": ("Perhaps alike", "Each basket is as likely to stand apart as to be like the rest."),
    "arms": ("Unrelated", "Each arm is judged by its own patients alone."),
}
_FAMILIES = {UNIT: "logit_normal", POSITIVE: "log_normal"}
_WIDE = 2.5  # an SD of logs or log odds: 95% lies within a factor of 130
_STRAY = 1.5  # likewise, for a ward that stands apart: within a factor of 19 of the rest
_UNINTERESTING = 0.2  # a basket's response rate, until she gives a threshold


def default_prior(
    analysis: GroupsAnalysis, sort: Sort, scale: Scale, groups: list[Group], tau: Belief | None
) -> Prior:
    """`tau` is what a meta-analysis would take, for subgroups."""
    estimates, errors = np.array([(g.estimate, g.se) for g in groups]).reshape(-1, 2).T
    middle = float(np.median(estimates)) if groups else 0.0
    if scale is REAL:
        sizes = np.array([max(group.size, 1) for group in groups])
        beliefs = _in_her_unit(sort, middle, estimates, errors * np.sqrt(sizes), tau)
    elif tau:
        wide = _normal(scale, 0, _WIDE)
        beliefs = wide, Belief(family="half_normal", scale=tau.scale), wide
    else:
        beliefs = _on_log_scale(analysis, sort, scale, middle if groups else None)
    name, reason = _WORDS[sort]
    overall, spread, alone = beliefs
    alike = Belief(family="point", value=_ALIKE[sort])
    stated = {"overall": overall, "tau": spread, "alike": alike, "alone": alone}
    return Prior(name=name, beliefs=stated, reason=reason)


def _normal(scale: Scale, centre: float, sd: float) -> Belief:
    if scale is REAL:
        return Belief(family="normal", mean=centre, sd=sd)
    return Belief(family=_FAMILIES[scale], mu=centre, sigma=sd)


def _on_log_scale(
    analysis: GroupsAnalysis, sort: Sort, scale: Scale, middle: float | None
) -> tuple[Belief, Belief, Belief]:
    """Overall, tau and alone, for proportions and rates."""
    tau = Belief(family="half_normal", scale=1.0 if sort == "baskets" else 0.5)
    is_rate = analysis.measure == "rate"
    centre = round(2 * middle) / 2 if middle is not None else -math.log(analysis.per) * is_rate
    if analysis.measure == "observed_expected":
        centre = 0.0
    if sort == "baskets" and scale is UNIT:  # each is worth one patient, as in bhmbasket
        rate = min(max(analysis.standard or _UNINTERESTING, 1e-3), 1 - 1e-3)
        variance, centre = 1 / rate + 1 / (1 - rate), float(UNIT.to_z(rate))
        overall, alone = (_normal(scale, centre, math.sqrt(v)) for v in (variance - 1, variance))
        return overall, tau, alone
    overall = binomial.JEFFREYS if scale is UNIT else _normal(scale, centre, _WIDE)
    if sort == "wards":
        return overall, tau, _normal(scale, centre, _STRAY)
    return overall, tau, Belief(family="beta", a=1, b=1) if scale is UNIT else overall


def _in_her_unit(
    sort: Sort, middle: float, estimates: np.ndarray, sds: np.ndarray, tau: Belief | None
) -> tuple[Belief, Belief, Belief]:
    """Only the data can say what is large: the SD of one patient, or the spread of the groups."""
    sd = float(np.median(sds)) if len(sds) else 1.0
    gaps = np.abs(estimates - middle)
    size = _one_digit(max(sd, gaps.max(initial=0) + abs(middle) * bool(tau)))
    centre = 0.0 if tau else round(middle, -math.floor(math.log10(size)))
    # 1.48 times the median gap is an SD that one outlier cannot move.
    spread = _one_digit(max(sd / 4, 1.48 * np.median(gaps) if len(gaps) else 0))
    wide = _normal(REAL, centre, 10 * size)
    alone = wide if sort in ("arms", "subgroups") else _normal(REAL, centre, size)
    return wide, Belief(family="half_normal", scale=tau.scale if tau else spread), alone


def _one_digit(size: float) -> float:
    return float(f"{min(max(size, 1e-12), 1e13):.1g}")
