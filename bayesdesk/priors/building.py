"""Making priors from other things: another prior, or an earlier analysis."""

import math
from typing import Any

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.beliefs.judgements import study_family
from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.errors import InputError
from bayesdesk.project.values import Belief, Prior
from bayesdesk.stats.distributions.distribution import Distribution, Points
from bayesdesk.stats.distributions.families import Beta, Gamma, Normal, StudentT
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.distributions.rescaling import centre_and_spread, natural_scale
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT, Scale
from bayesdesk.stats.priors.mixture_approximation import approximate

ROBUST_WEIGHT = 0.2
MOST_LABELS = 300  # of an analysis's rows, in the source of a prior made from it
_ROUNDING_COST = 1e-4  # the most that rounding a fitted prior may add to its error in probability


def _normal(scale: Scale, centre: float, sd: float) -> Belief:
    if scale in (UNIT, POSITIVE):
        return Belief(family="logit_normal" if scale is UNIT else "log_normal", mu=centre, sigma=sd)
    return Belief(family="normal", mean=centre, sd=sd)


def normal_belief(parameter: Quantity, centre: float, sd: float, digits: int = 6) -> Belief:
    """Normal on the parameter's natural scale, rounded to so many digits of its SD."""
    places = digits - 1 - math.floor(math.log10(sd))
    return _normal(parameter.scale, round(float(centre), places) + 0.0, round(float(sd), places))


def prior_about(kind: Kind[Any], prior: Prior, parameter: str, belief: Belief) -> Prior:
    """`prior` with this belief. Where it was about other parameters, it keeps what it can."""
    sets = [names for names in kind.belief_sets() if parameter in names]
    # A ready-made belief about a comparison says too little to decide what a new prior is about.
    default = kind.presets()[0].beliefs
    own = {
        n
        for n, b in prior.beliefs.items()
        if not (kind.quantities[n].contrast and b == default.get(n))
    }
    names = max(sets, key=lambda each: (len(own & set(each)), -len(each)))
    kept: dict[str, Any] = {n: prior.beliefs.get(n) or kind.quantities[n].vague for n in names}
    return replace(prior, beliefs=kept | {parameter: belief})


def point_null(kind: Kind[Any], base: Prior, parameter: str, value: float) -> Prior:
    beliefs = prior_about(kind, base, parameter, Belief(family="point", value=value)).beliefs
    quantity = kind.quantities[parameter]
    name = "No effect" if quantity.contrast else f"Exactly {quantity.unit.exact(value)}"
    return Prior(name=name, beliefs=beliefs, reason="A point null, to compare with the others.")


def made_robust(belief: Belief, parameter: Quantity) -> Belief:
    """With a vague part mixed in, which takes over if the data contradict the rest."""
    distribution = resolve(belief, parameter).distribution
    if not distribution.proper:
        raise InputError("This prior is already as vague as it can be.")
    scale = natural_scale(parameter.scale)
    centre, spread = centre_and_spread(distribution, scale)
    if math.isfinite(parameter.scale.upper):
        vague = Belief(family="uniform")
    elif parameter.contrast and parameter.unit.ratio:
        vague = normal_belief(parameter, 0, max(2.0, 4 * spread), 2)
    elif scale is POSITIVE:  # an exponential: worth one event
        vague = Belief(family="gamma", shape=1, rate=_figures(math.exp(-centre), 3))
    else:
        one_patient = parameter.yardstick.sd(centre, 1) if parameter.yardstick else 0
        vague = normal_belief(
            parameter, centre, max(one_patient, 5 * spread) or abs(centre) or 1, 3
        )
    kept = replace(belief, weight=1 - ROBUST_WEIGHT)
    return Belief(
        family="mixture", components=(kept, replace(vague, weight=ROBUST_WEIGHT, name="Vague part"))
    )


def from_posterior(
    result: Result, name: str, parameter: Quantity, prior: int | None = None
) -> tuple[Belief, str, str]:
    """Another analysis's answer as a belief, with a reason and a source for it.

    It is under the prior on show there, unless another is named by its index.
    """
    analysis, view = result.analysis, result.analysis.view
    scene = Scene(result, view if prior is None else replace(view, prior=prior))
    summary = scene.prior.summary(name, result.rows)
    if summary is None:
        raise InputError("That analysis has no answer yet.")
    belief, error = as_belief(summary.distribution, parameter)
    reason = (
        f"The posterior of “{analysis.title}” under “{scene.prior.prior.name}”, as it stood when "
        "copied"
    )
    reason += f"; it is a fitted curve, and {fit_in_words(error)}." if error else "."
    # Naming its rows lets the same patients be noticed if they are entered here as well.
    labels = ", ".join(sorted(filter(None, result.kind.labels.values()))[:MOST_LABELS])
    return belief, reason, f"{analysis.title} ({labels})" if labels else analysis.title


def fit_in_words(error: float) -> str:
    return f"no probability is out by more than {max(100 * error, 0.01):.2f} in 100"


def as_belief(distribution: Distribution, parameter: Quantity) -> tuple[Belief, float]:
    """A belief that stands for a distribution, and the largest error in any probability.

    It is exact where the distribution has a closed form, and a small mixture otherwise.
    """
    if isinstance(distribution, Beta):
        return Belief(family="beta", a=float(distribution.a), b=float(distribution.b)), 0.0
    if isinstance(distribution, Gamma):
        return Belief(
            family="gamma", shape=float(distribution.shape), rate=float(distribution.rate)
        ), 0.0
    if isinstance(distribution, Normal) and distribution.scale in (REAL, UNIT, POSITIVE):
        return _normal(distribution.scale, float(distribution.mu), float(distribution.sigma)), 0.0
    if isinstance(distribution, StudentT):
        df, location, spread = map(
            float, (distribution.df, distribution.location, distribution.spread)
        )
        return Belief(family="student_t", df=df, location=location, scale=spread), 0.0
    if isinstance(distribution, Points):
        values, weights = (each.tolist() for each in distribution.distinct)
        return _mixture([Belief(family="point", value=value) for value in values], weights), 0.0
    if isinstance(distribution, Mixture) and len(distribution.components) <= 12:
        kept = [
            (c, w)
            for c, w in zip(distribution.components, distribution.weights.tolist(), strict=True)
            if w > 1e-12
        ]
        parts = [as_belief(component, parameter) for component, _ in kept]
        error = sum(weight * error for (_, weight), (_, error) in zip(kept, parts, strict=True))
        return _mixture([belief for belief, _ in parts], [weight for _, weight in kept]), error
    points, curve, share = distribution.split()
    assert curve is not None
    family = study_family(parameter)
    fit = approximate(curve, family)
    weights = [_figures(weight, 4) for weight in fit.weights]
    lower, upper = (
        None if x in (parameter.scale.lower, parameter.scale.upper) else float(x)
        for x in curve.limits
    )
    p = np.linspace(0.002, 0.998, 250)
    x = curve.quantile(p)
    # The numbers are shown in the editor, so they have as few figures as keep the fit.
    for digits in (4, 6, 17):
        members: list[dict[str, Any]] = [
            {key: _figures(value, digits) for key, value in each.items()} for each in fit.components
        ]
        belief = _mixture([Belief(family=family, **fields) for fields in members], weights)
        belief = replace(belief, lower=lower, upper=upper)
        # The error of the belief as it will be used, after any cut.
        error = float(np.abs(resolve(belief, parameter).distribution.cdf(x) - p).max())
        if error < fit.error + _ROUNDING_COST:
            break
    return (
        _mixture([as_belief(points, parameter)[0], belief], [1 - share, share])
        if points
        else belief
    ), error


def _figures(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _mixture(parts: list[Belief], weights: list[float]) -> Belief:
    if len(parts) == 1:
        return parts[0]
    pairs = zip(parts, weights, strict=True)
    return Belief(family="mixture", components=tuple(replace(part, weight=w) for part, w in pairs))


def parameter_for(kind: Kind[Any], quantity: str, otherwise: str) -> str:
    """The quantity if a prior can be about it, or else a comparison that one can be about."""
    parameters = [name for names in kind.belief_sets() for name in names]
    contrasts = [name for name in parameters if kind.quantities[name].contrast]
    return quantity if quantity in parameters else contrasts[0] if contrasts else otherwise
