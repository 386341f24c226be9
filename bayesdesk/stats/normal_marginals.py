"""The distribution of one quantity in a normal model: in closed form, or else by integration."""

from dataclasses import replace

import numpy as np

from bayesdesk.stats.arrays import Array, log_sum
from bayesdesk.stats.averaging import Place
from bayesdesk.stats.distribution import Continuous, Distribution
from bayesdesk.stats.families import Normal, StudentT
from bayesdesk.stats.interpolation import Computed, Interpolant
from bayesdesk.stats.likelihoods import Likelihood, NormalEstimate
from bayesdesk.stats.normal_model import NormalModel
from bayesdesk.stats.outlines import blend, clusters, distinct
from bayesdesk.stats.points import Points
from bayesdesk.stats.quadrature import Landmark
from bayesdesk.stats.readings import TIES, tied_place
from bayesdesk.stats.scales import POSITIVE, REAL
from bayesdesk.stats.updating import update

_FARTHEST = 1e100  # squares must not overflow


def log_evidence(model: NormalModel) -> float:
    if model.sd.known is None and model.sd.within.has_peak:
        return float(np.ravel(model.log_total({}))[0])
    # Without scatter, the integral may diverge as the SD nears 0. This order of work shows it.
    return float(update(model.sd.belief, _sd_likelihood(model)).log_evidence)


def sd_distribution(model: NormalModel) -> Distribution:
    if not model.hard and not model.normal:
        tally = model.tally(model.exact, 1.0)
        scatter = model.sd.within.plus(tally.count, tally.squares)
        return update(model.sd.belief, scatter).distribution
    return update(model.sd.belief, _sd_likelihood(model)).distribution


def _sd_likelihood(model: NormalModel) -> Likelihood:
    sd = model.sd
    firm = {name: Place(model.outline(name)[0]) for name in model.beliefs}
    tallies = [model.tally(model.exact, 1.0), model.tally(firm, 1.0)]
    marks = distinct(sd.landmarks([sd.within.plus(t.count, t.squares) for t in tallies]))

    def at_sd(z: Array) -> Array:
        column = z.reshape(-1, 1)
        return (model.log_total({"sd": Place(column)}) + 0 * column).reshape(z.shape)

    # What the means add changes slowly with the log SD, however many patients there are.
    smooth = Interpolant(at_sd, [(marks[0][0], 1.0)]) if model.hard else at_sd
    return Computed(POSITIVE, lambda z: sd.within.log_kernel(z) + sd.extended(smooth, z), marks)


def mean_distribution(model: NormalModel, name: str) -> Distribution:
    belief, rest = model.beliefs.get(name), model.without(name)
    if belief is not None and (name in model.exact or not rest.informs(name)):
        return belief
    others = list(rest.beliefs.values())
    if len(others) == 2 and all(isinstance(each, Points) for each in others):
        return _exact_values(model, name)
    if not isinstance(belief, Points) and (parts := _clusters(model, name)):
        return _blend_of(parts, [mean_distribution(part, name) for _, part in parts])
    closed = _closed_form(rest, name)
    if closed and belief is None:
        return closed
    likelihood: Likelihood
    if isinstance(closed, Normal):
        likelihood = NormalEstimate(closed.mu, closed.sigma)
    elif closed:
        likelihood = Computed(REAL, closed.log_kernel, closed.landmarks())
    else:
        likelihood = _computed(rest, name, rest.landmarks(name, {}))
        if belief is None:
            return likelihood.normalised(*_limits(model, name))
    assert belief is not None
    return update(belief, likelihood).distribution


def future_distribution(model: NormalModel) -> Distribution:
    """p(new | data) ∝ the evidence of the data and the new observation together."""
    assert model.future
    name, n = model.future
    if parts := _clusters(model, name):
        return _blend_of(parts, [future_distribution(part) for _, part in parts])
    if closed := _closed_form(model, name):
        return closed
    noise = model.typical_sd() / n**0.5
    marks = [(at, np.hypot(spread, noise)) for at, spread in model.landmarks(name, {})]
    if name in model.beliefs:
        at, spread = model.outline(name)
        marks.append((at, np.hypot(spread, noise)))
    return _computed(model, "new", marks).normalised()


def _closed_form(model: NormalModel, name: str) -> Continuous | None:
    """Normal if the SD is known; Student's t if its posterior is scaled inverse chi."""
    sd = model.sd
    if model.hard or (model.normal and sd.known is None):
        return None
    size = 1.0 if sd.known is None else np.exp(sd.known)
    tally = model.tally(model.exact, size, model.normal)
    reading = tally.about(name)
    assert reading is not None
    spread = np.sqrt(reading.variance + (size**2 / model.future[1] if model.future else 0))
    if sd.known is not None:
        return Normal(reading.place.value, spread)
    scatter = sd.within.plus(tally.count, tally.squares)
    if isinstance(sd.belief, Continuous) and (chi := scatter.conjugate(sd.belief)):
        return StudentT(chi.df, reading.place.value, spread * chi.typical)
    return None


def _computed(model: NormalModel, name: str, marks: list[Landmark]) -> Computed:
    marks = distinct(marks)
    smooth = Interpolant(lambda x: model.log_total({name: Place(x)}) + 0 * x, marks)

    def log_f(x: Array) -> Array:
        inside = np.abs(x) < _FARTHEST
        return np.where(inside, smooth(np.where(inside, x, marks[0][0])), -np.inf)

    return Computed(REAL, log_f, marks)


def _limits(model: NormalModel, name: str) -> tuple[float, float]:
    """The range that beliefs about the other two leave for this mean."""
    if len(model.beliefs) < 2:
        return -np.inf, np.inf
    first, sign, second = TIES[name]
    ends = _range(model.beliefs[first]) + np.sort(sign * _range(model.beliefs[second]))
    return float(ends[0]), float(ends[1])


def _range(belief: Distribution) -> Array:
    if isinstance(belief, Points):
        return np.array([belief.values.min(), belief.values.max()])
    assert isinstance(belief, Continuous)
    return np.array(belief.limits)


def _exact_values(model: NormalModel, name: str) -> Points:
    """Every pair of the other two's exact values gives one for this mean."""
    first, _, second = TIES[name]
    a, b = model.beliefs[first], model.beliefs[second]
    assert isinstance(a, Points) and isinstance(b, Points)
    given = {first: Place(a.values[:, None]), second: Place(b.values[None, :])}
    logs = (a.log_weights[:, None] + b.log_weights + model.log_total(given)).ravel()
    values = tied_place(name, *given.values()).value.ravel()
    # 0.3 - 0.1 and 0.2 - 0 must be one value, and on the same side of a threshold.
    size = max(np.abs(a.values).max(), np.abs(b.values).max(), 1e-280)
    values = np.round(values, 14 - int(np.ceil(np.log10(size))))
    return Points(REAL, values, logs - log_sum(logs))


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
    logs = [w + (log_evidence(part) if part.groups else 0.0) for w, part in parts]
    return blend(REAL, found, np.array(logs))
