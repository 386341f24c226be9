"""The distribution of one quantity in a normal model: in closed form, or else by integration."""

from dataclasses import replace
from functools import partial

import numpy as np

from bayesdesk.stats.distributions.computed import ComputedDensity, ComputedLikelihood
from bayesdesk.stats.distributions.distribution import Continuous, Distribution, Points, point
from bayesdesk.stats.distributions.families import Normal, ScaledInverseChi, StudentT
from bayesdesk.stats.distributions.likelihoods import Likelihood, NormalEstimate
from bayesdesk.stats.distributions.mixture import combine
from bayesdesk.stats.distributions.outlines import clusters, distinct
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.models.normal.conjugate_algebra import TIES, tied_place
from bayesdesk.stats.models.normal.marginal_likelihood import NormalModel
from bayesdesk.stats.models.normal.predictive import Future, grid_prediction
from bayesdesk.stats.models.normal.sd_likelihood import Scatter, UnknownSd
from bayesdesk.stats.models.normal.sd_quadrature import mixture_over_sd
from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, tidied
from bayesdesk.stats.numerics.nested_quadrature import Place
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE, REAL


def mean_distribution(model: NormalModel, name: str, whole: bool = False) -> Distribution:
    """The marginal posterior of this mean, or of the difference.

    If `whole`, its density is right in the far tails too, and not only where the mass is.
    """
    belief, rest = model.beliefs.get(name), model.without(name)
    if belief is not None and (name in model.exact or not rest.informs(name)):
        return belief
    others = list(rest.beliefs.values())
    if len(others) == 2 and all(isinstance(each, Points) for each in others):
        return _exact_values(model, name)
    if not isinstance(belief, Points) and (parts := _clusters(model, name)):
        return _blend_of(parts, [mean_distribution(part, name, whole) for _, part in parts])
    closed = _closed_form(rest, name, np.inf)
    if closed and belief is None:
        return closed
    if not (closed or whole) and (quick := _quick_blend(model, name, np.inf)):
        return quick
    likelihood: Likelihood
    if isinstance(closed, Normal):
        likelihood = NormalEstimate(closed.mu, closed.sigma)
    elif closed:
        likelihood = ComputedLikelihood(REAL, closed.log_kernel, closed.landmarks())
    else:
        likelihood = _computed(rest, name, rest.landmarks(name, {}))
        if belief is None:
            return ComputedDensity(REAL, likelihood.log_f, likelihood.marks, *_limits(model, name))
    assert belief is not None
    return update(belief, likelihood).distribution


def future_distribution(model: NormalModel, name: str, n: float) -> Distribution:
    """The predictive distribution of the mean of n new patients, by the quickest way."""
    if quick := _closed_form(model, name, n) or _quick_blend(model, name, n):
        return quick
    if parts := _clusters(replace(model, future=(name, n)), name):
        return _blend_of(parts, [future_distribution(part, name, n) for _, part in parts])
    if _needs_double_integral(model):
        if apart := _without_empty_group(model, name, n):
            return apart
        mean = mean_distribution(model, name)
        if grid := grid_prediction(model, name, n, mean, lambda: _by_evidence(model, name, n)):
            return grid
    return _by_evidence(model, name, n)


def _needs_double_integral(model: NormalModel) -> bool:
    """Whether each future value needs an integral over both means, or over one and the SD."""
    beliefs = [model.beliefs.get(name) for name in ("control", "difference")]
    if not all(isinstance(each, Continuous) for each in beliefs):
        return False
    return len(model.hard) + (model.sd.known is None) > 1


def _without_empty_group(model: NormalModel, name: str, n: float) -> Distribution | None:
    """If a group has no data, the two integrals can be done one after the other."""
    control, difference = model.beliefs["control"], model.beliefs["difference"]
    if name == "control":
        seen = "treatment" in model.groups
        return None if seen else future_distribution(model.alone(name), name, n)
    if "control" not in model.groups and control.proper and difference.proper:
        belief = _sum_of(model, control, difference)
        return _by_evidence(replace(model, beliefs={name: belief}), name, n)
    if "treatment" not in model.groups and difference.proper:
        # A new treated patient is a new control plus the difference.
        return _sum_of(model, _by_evidence(model.alone("control"), "control", n), difference)
    return None


def _sum_of(model: NormalModel, first: Distribution, second: Distribution) -> Distribution:
    """The sum of two independent quantities. Without data the SD plays no part, so any will do."""
    sd = UnknownSd(point(POSITIVE, 1.0), Scatter(0, 0.0), -np.inf)
    beliefs = {"control": first, "difference": second}
    return mean_distribution(replace(model, beliefs=beliefs, groups={}, sd=sd), "treatment")


def _by_evidence(model: NormalModel, name: str, n: float) -> Distribution:
    """The density of a future mean ∝ the evidence of it and the data together."""
    whole, model = model, _own_group(replace(model, future=(name, n)), name)
    noise = model.typical_sd() / n**0.5
    marks = [(at, np.hypot(spread, noise)) for at, spread in model.landmarks(name, {})]
    if name in model.beliefs:
        at, spread = model.outline(name)
        marks.append((at, np.hypot(spread, noise)))
    found = _computed(model, "new", marks)
    mean = partial(mean_distribution, whole, name)
    return Future(REAL, found.log_f, found.marks, mean=mean, model=whole, n=n)


def _own_group(model: NormalModel, name: str) -> NormalModel:
    """With a belief about each group, the other one matters only through the SD."""
    other = {"control": "treatment", "treatment": "control"}.get(name)
    if other not in model.beliefs or "difference" in model.beliefs:
        return model
    if other not in model.groups:
        return model.alone(name)
    sd = model.sd
    silent = UnknownSd(sd.belief, Scatter(0, 0.0), sd.least)
    belief = replace(model.alone(other), sd=silent).sd_distribution
    return replace(model.alone(name), sd=UnknownSd(belief, sd.within, sd.least))


def _given_sd(model: NormalModel, name: str, n: float, sd: Number) -> tuple[Number, Number]:
    """The centre and spread of the mean of n new patients. With n infinite, of the mean itself."""
    reading = model.tally(model.exact, sd, model.normal).about(name)
    assert reading is not None
    return reading.place.value, np.sqrt(reading.variance + sd**2 / n)


def _closed_form(model: NormalModel, name: str, n: float) -> Continuous | None:
    """Normal if the SD is known; Student's t if only the SD's scaled inverse chi is in play."""
    if model.hard:
        return None
    if not model.groups and n == np.inf:  # the SD plays no part
        return Normal(*_given_sd(model, name, n, 1.0))
    if model.sd.known is not None:
        return Normal(*_given_sd(model, name, n, np.exp(model.sd.known)))
    if not model.normal and isinstance(chi := model.sd_distribution, ScaledInverseChi):
        return StudentT(chi.df, *_given_sd(model, name, n, chi.typical))
    return None


def _quick_blend(model: NormalModel, name: str, n: float) -> Continuous | None:
    if model.hard or not isinstance(sd := model.sd_distribution, Continuous) or not sd.proper:
        return None
    return mixture_over_sd(sd, lambda z: _given_sd(model, name, n, np.exp(z)))


def _computed(model: NormalModel, name: str, marks: list[Landmark]) -> ComputedLikelihood:
    marks = distinct(marks)

    def exact(x: Array) -> Array:
        logs = model.log_total({name: Place(x)}) + 0 * x
        # With no scatter, the density can be infinite at the one value seen. Read it beside,
        # as near as the rounding of the data allows.
        if (pole := logs[:, 0] == np.inf).any():
            beside = Place(x[pole], 10 * np.exp(model.sd.least))
            logs[pole] = model.log_total({name: beside})
        return logs

    return ComputedLikelihood.interpolating(REAL, exact, marks)


def _limits(model: NormalModel, name: str) -> tuple[float, float]:
    """The range that beliefs about the other two leave for this mean."""
    if len(model.beliefs) < 2:
        return -np.inf, np.inf
    first, sign, second = TIES[name]
    ends = model.beliefs[first].limits + np.sort(np.multiply(sign, model.beliefs[second].limits))
    return float(ends[0]), float(ends[1])


def _exact_values(model: NormalModel, name: str) -> Points:
    """Every pair of the other two's exact values gives one for this mean."""
    first, _, second = TIES[name]
    a, b = model.beliefs[first], model.beliefs[second]
    assert isinstance(a, Points) and isinstance(b, Points)
    given = {first: Place(a.values[:, None]), second: Place(b.values[None, :])}
    logs = (a.log_weights[:, None] + b.log_weights + model.log_total(given)).ravel()
    values = tied_place(name, *given.values()).value.ravel()
    sizes = np.maximum(np.abs(a.values[:, None]), np.abs(b.values)).ravel()
    return Points(REAL, tidied(values, sizes), logs - log_sum(logs))


def _clusters(model: NormalModel, name: str) -> list[tuple[float, NormalModel]]:
    """Exact values far apart give this mean separate peaks: make a model for each peak."""
    lists = {k: v for k, v in model.beliefs.items() if isinstance(v, Points)}
    pinned = {other: Place(belief.values[0]) for other, belief in lists.items()}
    for other, belief in lists.items():
        if other in model.exact or "difference" not in [name, *model.beliefs] and other != name:
            continue
        width = min(spread for _, spread in model.landmarks(name, pinned))
        width = np.hypot(width, model.typical_sd() / model.future[1] ** 0.5 if model.future else 0)
        if len(parts := clusters(belief, width)) > 1:
            return [(w, replace(model, beliefs=model.beliefs | {other: p})) for w, p in parts]
    return []


def _blend_of(parts: list[tuple[float, NormalModel]], found: list[Distribution]) -> Distribution:
    logs = [w + (part.log_evidence if part.groups else 0.0) for w, part in parts]
    return combine(REAL, found, np.array(logs))
