"""The logarithmic pool of several opinions. The linear pool is simply their mixture."""

from collections.abc import Sequence

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.distribution import Continuous
from bayesdesk.stats.distributions.families import Beta, Gamma, Normal
from bayesdesk.stats.distributions.product import Product
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import Scale


def log_pool(curves: Sequence[Continuous], weights: Sequence[float]) -> Continuous:
    """The logarithmic pool: density ∝ Π densityₖ^weightₖ, with the weights scaled to add up to 1.

    That sum makes it the same on every scale. Betas, gammas and normals pool to their own family.
    """
    pairs = [
        (curve, weight / sum(weights))
        for curve, weight in zip(curves, weights, strict=True)
        if weight
    ]
    betas = [(c, w) for c, w in pairs if isinstance(c, Beta)]
    if len(betas) == len(pairs):
        return Beta(sum(w * c.a for c, w in betas), sum(w * c.b for c, w in betas))
    gammas = [(c, w) for c, w in pairs if isinstance(c, Gamma)]
    if len(gammas) == len(pairs):
        return Gamma(sum(w * c.shape for c, w in gammas), sum(w * c.rate for c, w in gammas))
    scale = min((curve.scale for curve, _ in pairs), key=lambda s: (s.upper, -s.lower))
    normals = [(c, w) for c, w in pairs if isinstance(c, Normal) and c.scale is scale]
    if len(normals) == len(pairs):
        precision = sum(w / c.sigma**2 for c, w in normals)
        return Normal(
            sum(w * c.mu / c.sigma**2 for c, w in normals) / precision, precision**-0.5, scale
        )
    return _LogPool(scale, [(Product.on_scale(curve, scale), weight) for curve, weight in pairs])


@frozen
class _LogPool(Continuous):
    scale: Scale
    pairs: list[tuple[Continuous, float]]

    @property
    def limits(self) -> tuple[float, float]:
        """What any one expert rules out, the pool rules out."""
        lowers, uppers = zip(*(curve.limits for curve, _ in self.pairs), strict=True)
        return max(*lowers, self.scale.lower), min(*uppers, self.scale.upper)

    def log_kernel(self, z: Array) -> Array:
        return np.add.reduce([weight * curve.log_kernel(z) for curve, weight in self.pairs])

    def landmarks(self) -> list[Landmark]:
        return [mark for curve, _ in self.pairs for mark in curve.landmarks()]
