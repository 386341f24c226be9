"""The components of a regression's priors, each an exact value or a single curve."""

import math
from functools import lru_cache

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.families import Improper, Normal
from bayesdesk.stats.distributions.outlines import outline
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import REAL, Scale

_FAR = 1e40  # where a tail has long settled into its power law


@frozen
class PriorComponent:
    """A leaf of a prior, read on `scale`: a coefficient as it is, an SD as its logarithm."""

    scale: Scale
    log_weight: float = 0.0
    component: int = 0  # of the belief's top level
    curve: Continuous | None = None
    value: float | None = None  # with no curve either, it is a shrunk coefficient

    @lazy
    def is_flat(self) -> bool:
        return isinstance(self.curve, Improper) and self.curve.scale is self.scale is REAL

    @lazy
    def is_gaussian(self) -> bool:
        """Whether a normal likelihood would leave this coefficient normal, or exact."""
        normal = isinstance(self.curve, Normal) and self.curve.scale is REAL
        return self.curve is None or normal or self.is_flat

    @lazy
    def proper(self) -> bool:
        return self.curve is None or self.curve.proper

    @lazy
    def limits(self) -> tuple[float, float]:
        if self.curve is None:
            return (-np.inf, np.inf) if self.value is None else (self.value, self.value)
        lower, upper = self.scale.to_z(np.array(self.curve.limits)).tolist()
        return lower, upper

    @lazy
    def outline(self) -> Landmark | None:
        return None if self.curve is None else outline(self.curve, self.scale)

    @lazy
    def power(self) -> float:
        """The tail index: P(|X| > x) falls as x to minus this power. Only lower moments exist."""
        if self.curve is None:
            return np.inf
        x = np.array([[-_FAR, -_FAR * np.e], [_FAR, _FAR * np.e]])
        z = self.scale.to_z(x[np.isinf(self.curve.limits)])
        with np.errstate(all="ignore"):
            logs = self.log_density(z.ravel()).reshape(z.shape) - self.scale.log_slope(z)
            return round(float(np.fmin.reduce(logs[:, 0] - logs[:, 1] - 1, initial=np.inf)), 6)

    @quiet
    def log_density(self, z: Array) -> Array:
        """The log density of z. An improper curve is left as it is, unscaled."""
        curve = self.curve
        assert curve is not None
        own = self.scale.convert(z, curve.scale)
        logs = curve.log_kernel(own) - (curve.log_mass if self.proper else 0.0)
        if curve.scale is not self.scale:
            logs = logs + self.scale.log_slope(z) - curve.scale.log_slope(own)
        lower, upper = self.limits
        return np.where((z >= lower) & (z <= upper) & (logs < np.inf), logs, -np.inf)


def side(parts: list[PriorComponent]) -> int:
    """+1 if the belief lets its value grow only upwards, -1 if only downwards, and else 0."""
    lower, upper = (all(np.isfinite(part.limits[end]) for part in parts) for end in (0, 1))
    return int(lower) - int(upper)


def count_cases(parts: list[list[PriorComponent]]) -> int:
    """The number of ways to choose one component from each prior."""
    return math.prod(map(len, parts))


def all_cases(parts: list[list[PriorComponent]]) -> Array:
    """A row for each case, with the index of each belief's part."""
    cases = np.zeros((count_cases(parts), len(parts)), np.int16)
    index = np.arange(len(cases))
    for slot, choices in enumerate(parts):
        index, cases[:, slot] = np.divmod(index, len(choices))
    return cases


def component_weights(
    belief: Distribution | None, parts: list[PriorComponent], weights: Array
) -> Array | None:
    """The weights of a prior's top-level components, from those of its leaves."""
    before = belief.component_weights if belief else None
    if before is None or len(before) < 2:
        return None
    return np.bincount([part.component for part in parts], weights, len(before))


@lru_cache(maxsize=256)  # while one belief is dragged, the others keep what their parts worked out
def prior_components(belief: Distribution, scale: Scale) -> list[PriorComponent]:
    """The leaves of a prior, with each exact value apart."""
    return [
        PriorComponent(scale, log_weight, component, curve=part)
        if isinstance(part, Continuous)
        else PriorComponent(scale, log_weight, component, value=float(scale.to_z(part.values[0])))
        for log_weight, part, component in belief.leaves(each_value=True)
    ]
