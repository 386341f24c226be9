"""Bayes' rule for one parameter, and truncation, which is the same sum with a 0/1 likelihood."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Continuous, Distribution, Points
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.distributions.product import Product
from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, quiet, side_by_side
from bayesdesk.stats.numerics.scales import UNIT, Scale


@frozen
class Updated:
    """A posterior, and the evidence (marginal likelihood), which is found when asked for."""

    distribution: Distribution
    _find_log_evidence: Callable[[], Number]

    @lazy
    @quiet
    def log_evidence(self) -> Number:
        """log ∫ prior × likelihood kernel: -inf if the prior rules the data out, +inf if the
        posterior is improper. In either case there is no distribution."""
        return self._find_log_evidence()


@quiet
def update(prior: Distribution, likelihood: Likelihood) -> Updated:
    """The posterior. A stack of likelihoods gives a stack of posteriors."""
    if isinstance(prior, Points):
        return _reweigh(prior, likelihood.log_at(prior.values))
    if isinstance(prior, Mixture):
        return _each_component(prior, lambda component: update(component, likelihood))
    assert isinstance(prior, Continuous)
    closed = likelihood.conjugate(prior)
    if closed is not None:
        # Evidence = prior × likelihood / posterior at any one point; the peak is the safest.
        def log_evidence() -> Number:
            z = np.atleast_1d(closed.landmarks()[0][0])
            logs = prior.log_kernel(z) + likelihood.log_kernel(z) - closed.log_kernel(z)
            logs = logs + (closed.log_mass - prior.log_mass)
            return logs if logs.ndim > 1 else logs[0]

        return Updated(closed, log_evidence)
    product = Product.of(prior)
    return _as_product(prior, replace(product, likelihoods=(*product.likelihoods, likelihood)))


@quiet
def truncate(prior: Distribution, scale: Scale, lower: float, upper: float) -> Updated:
    """The prior cut to these limits and to the range of `scale`, with the probability kept."""
    lower, upper = max(lower, scale.lower), min(upper, scale.upper)
    if isinstance(prior, Points):
        return _reweigh(prior, np.log(1.0 * ((prior.values >= lower) & (prior.values <= upper))))
    if isinstance(prior, Mixture):
        return _each_component(prior, lambda component: truncate(component, scale, lower, upper))
    assert isinstance(prior, Continuous)
    lower, upper = max(lower, prior.limits[0]), min(upper, prior.limits[1])
    if (lower, upper) == prior.limits:
        return Updated(prior, lambda: 0.0)
    if lower >= upper:
        return Updated(prior, lambda: -np.inf)
    narrower = prior.scale if scale.covers(prior.scale) else scale
    if not prior.scale.covers(narrower):  # a positive family for a difference of proportions
        narrower = UNIT
    return _as_product(prior, replace(Product.of(prior), scale=narrower, lower=lower, upper=upper))


def _as_product(prior: Continuous, product: Product) -> Updated:
    # An improper prior has no total to divide by.
    return Updated(product, lambda: product.log_mass - (prior.log_mass if prior.proper else 0.0))


def _each_component(prior: Mixture, change: Callable[[Distribution], Updated]) -> Updated:
    """Change each component of a mixture, and reweigh it by its evidence."""
    updates = [change(component) for component in prior.components]
    mixture = replace(prior, components=tuple(each.distribution for each in updates))
    return _reweigh(mixture, side_by_side([each.log_evidence for each in updates]))


def _reweigh(prior: Points | Mixture, log_evidences: Array) -> Updated:
    """New weight ∝ old weight × the evidence for that component."""
    logs = np.where(prior.log_weights > -np.inf, prior.log_weights + log_evidences, -np.inf)
    total = log_sum(logs)
    log_weights = np.where(np.isfinite(total), logs - total, -np.inf)
    return Updated(replace(prior, log_weights=log_weights), lambda: total)
