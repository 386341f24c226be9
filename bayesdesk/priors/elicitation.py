"""Fitting every suitable family to someone's judgements, and saying back what they imply."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.beliefs.judgements import QUARTILES, judged_points
from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.beliefs.stating import Part
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.errors import Incomplete, InputError
from bayesdesk.figures.axes import round_step
from bayesdesk.priors.building import normal_belief
from bayesdesk.project import paths
from bayesdesk.project.values import Analysis, Belief, Quantile
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.fitting import FAMILIES
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT
from bayesdesk.stats.priors.mixture_approximation import mixture_through

# A single curve is simpler, and is preferred until it misses by more than people can judge.
NEAR_ENOUGH = 0.02


@dataclass(frozen=True, eq=False)
class Fit:
    belief: Belief
    distribution: Distribution
    squares: float
    worst: float  # the largest miss, in probability


def quartile_judgements(values: list[float | None]) -> tuple[Quantile, ...]:
    lacking = [
        name for name, value in zip(QUARTILES.values(), values, strict=True) if value is None
    ]
    if lacking:
        raise Incomplete(f"Now give the {'median' if 'median' in lacking else lacking[0]}.")
    return tuple(
        Quantile(p, value) for p, value in zip(QUARTILES, values, strict=True) if value is not None
    )


def quantile_judgements(pairs: list[tuple[float | None, float | None]]) -> tuple[Quantile, ...]:
    for number, (p, value) in enumerate(pairs, 1):
        if p is None and value is not None:
            raise Incomplete(f"Line {number} needs its probability.")
    given = tuple(Quantile(p, value) for p, value in pairs if p is not None and value is not None)
    if len(given) < 2:
        other = f", on the other side of the {given[0].p:.0%} point" if given else ""
        raise Incomplete(f"{'One more value is' if given else 'Two values are'} needed{other}.")
    return given


def fits(judged: Belief, parameter: Quantity) -> list[Fit]:
    """The best first. `judged` holds quantiles or chips, and any limits; its family is ignored."""
    points = judged_points(judged, parameter)
    x, p = np.array([q.value for q in points], dtype=float), np.array([q.p for q in points])
    if parameter.scale is UNIT:
        families = ["beta", "logit_normal"]
    elif parameter.scale is POSITIVE:
        families = ["log_normal", "gamma"]
    else:
        families = [
            "normal",
            "student_t",
            *(["log_normal", "gamma"] if x.min() > 0 and not parameter.contrast else []),
        ]
    families.sort(key=lambda family: family != parameter.families[0])  # it wins a tie

    def fit_of(belief: Belief) -> Fit:
        distribution = resolve(replace(belief, weight=None), parameter).distribution
        misses = distribution.cdf(x) - p
        return Fit(belief, distribution, float(misses @ misses), float(np.abs(misses).max()))

    found, errors = [], []
    for family in families:
        belief = replace(judged, family=family, df=3 if "df" in FAMILIES[family].fields else None)
        try:
            found.append(fit_of(belief))
        except InputError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    if judged.quantiles and min(fit.worst for fit in found) > NEAR_ENOUGH and len(points) > 2:
        with suppress(InputError):
            found.append(fit_of(_mixture_through(judged, parameter, x, p)))
    return sorted(found, key=lambda fit: round(fit.squares, 12))


def _mixture_through(judged: Belief, parameter: Quantity, x: Array, p: Array) -> Belief:
    """Normal curves on the natural scale that meet her quantiles, which it keeps as a record."""
    family = {UNIT: "logit_normal", POSITIVE: "log_normal"}.get(parameter.scale, "normal")
    fit = mixture_through(np.sort(x), np.sort(p), family)
    parts = []
    for weight, fields in zip(fit.weights, fit.components, strict=True):
        centre, spread = fields.values()
        parts.append(replace(normal_belief(parameter, centre, spread, 4), weight=round(weight, 4)))
    return replace(judged, family="mixture", components=tuple(parts))


def judged_part(part: Part, analysis: Analysis) -> Part:
    """The part itself; or the mixture that holds it, if that was fitted to judgements."""
    if part.place != part.whole_place:
        around = paths.get(analysis, part.place[:-2])
        if around.quantiles:
            return Part(part.name, part.parameter, part.place[:-2], around)
    return part


def board_range(part: Part) -> tuple[float, float]:
    """Where the bins for chips start out: round numbers either side of the present belief."""
    parameter, (low, high) = part.parameter, part.span()
    if parameter.unit.ratio:
        return 0.25, 4.0
    if parameter.unit.link:  # ratios of 1/4 to 4, or risks of 5% to 95%
        reach = float(np.log(4 if parameter.unit.shows_ratio else 19))
        return -reach, reach
    if parameter.scale is UNIT and high - low > 0.2:
        return 0.0, 1.0
    step = round_step((high - low) / 7)
    start = max(step * (round((low + high) / 2 / step) - 5), parameter.scale.lower)
    return float(f"{start:.12g}"), float(f"{min(start + 10 * step, parameter.scale.upper):.12g}")
