"""The posterior of the SD or the shrinkage in an exact fit: its prior times a likelihood."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.derived import PowerTailed
from bayesdesk.stats.distributions.distribution import Distribution, point
from bayesdesk.stats.distributions.mixture import combine
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.chebyshev import SIZE, TO_COEFFICIENTS
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE
from bayesdesk.stats.regression.parts import PriorComponent
from bayesdesk.stats.regression.rule import QuadratureRule

Function = Callable[[Array], Array]


def scale_posterior(
    parts: list[PriorComponent], rule: QuadratureRule, by_node: Array, log_f: list[Function]
) -> Distribution:
    """The posterior, from the weight of each of the rule's nodes and each part's likelihood."""
    shares = np.bincount(rule.part, by_node, len(parts))
    found: list[Distribution] = []
    for index in shares.nonzero()[0].tolist():
        part, own = parts[index], rule.part == index
        if part.value is not None:
            found.append(point(POSITIVE, float(f"{np.exp(part.value):.14g}")))
            continue
        if not rule.edges[index].size:  # it lies wholly where the likelihood is level
            assert part.curve is not None
            found.append(part.curve)
            continue
        z, shape = rule.z[own], by_node[own] / shares[index]
        centre = shape @ z
        spread = max(np.sqrt(shape @ (z - centre) ** 2), 1e-9)
        found.append(
            _ScalePosterior(part, log_f[index], (centre, spread), rule.edges[index].ravel())
        )
    return combine(POSITIVE, found, np.log(shares[shares > 0]))


@frozen
class _ScalePosterior(PowerTailed):
    part: PriorComponent
    log_f: Function
    landmark: Landmark
    cuts: Array
    scale = POSITIVE

    @property
    def limits(self) -> tuple[float, float]:
        assert self.part.curve is not None
        return self.part.curve.limits

    @quiet
    def log_kernel(self, z: Array) -> Array:
        """Prior times likelihood. Too far out to be computed, the likelihood is a power law."""
        flat = np.ravel(z)
        inner = np.clip(flat, self.landmark[0] - 60, self.landmark[0] + 60)
        logs, far = self.log_f(inner), flat != inner
        if far.any():
            slopes = logs[far] - self.log_f(inner[far] - np.sign(flat - inner)[far])
            logs[far] += np.minimum(np.round(slopes, 4), 0) * np.abs(flat - inner)[far]
        lower, upper = self.part.limits
        return logs.reshape(np.shape(z)) + self.part.log_density(np.clip(z, lower, upper))

    def landmarks(self) -> list[Landmark]:
        return [self.landmark]

    def edges(self) -> Array:
        return np.sort(np.clip(np.concatenate([super().edges(), self.cuts]), *self.z_limits))


def between_nodes(ends: Array, logs: Array) -> Function:
    """The polynomial through each panel's nodes. Outside the panels, it carries straight on."""
    coefficients = logs[: ends.shape[1] * SIZE].reshape(-1, SIZE) @ TO_COEFFICIENTS

    def log_f(z: Array) -> Array:
        panel = ends[0, 1:].searchsorted(z, "right")
        left, right = ends[:, panel]
        t = (2 * z - left - right) / (right - left)
        inner, own = np.clip(t, -1, 1), coefficients[panel].T
        slopes = chebyshev.chebval(inner, chebyshev.chebder(own), tensor=False)
        return chebyshev.chebval(inner, own, tensor=False) + np.minimum(slopes * (t - inner), 0)

    return log_f
