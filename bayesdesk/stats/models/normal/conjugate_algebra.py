"""Products of normal factors about one mean, or about two means and their difference.

A factor is anything that says "this is about m, with variance v": a sample mean, a normal belief,
a future observation, or an exact value (v = 0). Their products integrate in closed form.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.numerics.arrays import Number
from bayesdesk.stats.numerics.nested_quadrature import Place

# treatment = control + difference, so each is the first of the others plus or minus the second.
TIES = {
    "treatment": ("control", 1, "difference"),
    "control": ("treatment", -1, "difference"),
    "difference": ("treatment", -1, "control"),
}


class NormalFactor(NamedTuple):
    place: Place
    variance: Number = 0.0

    @property
    def exact(self) -> bool:
        return np.ndim(self.variance) == 0 and self.variance == 0


def tied_place(name: str, first: Place, second: Place) -> Place:
    """Where the other two, in the order of TIES, put this one."""
    sign = TIES[name][1]
    a, b = first.base, sign * second.base
    base = a + b
    lost = (a - (base - (base - a))) + (b - (base - a))  # the sum's rounding error (Knuth)
    return Place(base, first.offset + sign * second.offset + lost)


def _gap(a: NormalFactor, b: NormalFactor) -> Number:
    return (b.place.base - a.place.base) + (b.place.offset - a.place.offset)


def _merged(a: NormalFactor, b: NormalFactor) -> NormalFactor:
    """Precisions add, and the centre is the average weighted by precision."""
    if a.exact or b.exact:
        return a if a.exact else b
    pull = a.variance / (a.variance + b.variance)
    return NormalFactor(Place(a.place.base, a.place.offset + pull * _gap(a, b)), pull * b.variance)


class NormalProduct:
    """A product of factors, with every mean that is not exact integrated out.

    The result is a product of `count` normal densities, one for each time two factors met.
    """

    def __init__(self, factors: Iterable[tuple[str, NormalFactor]]) -> None:
        self.merged: dict[str, NormalFactor] = {}
        self._meetings: list[tuple[NormalFactor, NormalFactor]] = []
        for name, factor in factors:
            if name in self.merged:
                self._meetings.append((self.merged[name], factor))
                factor = _merged(self.merged[name], factor)
            self.merged[name] = factor
        if len(self.merged) == 3 and not all(each.exact for each in self.merged.values()):
            self._meetings.append((self.merged["difference"], self._implied("difference")))
        self.count = len(self._meetings)

    def _implied(self, name: str) -> NormalFactor:
        first, second = (self.merged[other] for other in TIES[name][::2])
        place = tied_place(name, first.place, second.place)
        return NormalFactor(place, first.variance + second.variance)

    def about(self, name: str) -> NormalFactor | None:
        """All that the factors say about this mean, directly or through the other two."""
        own = self.merged.get(name)
        if name not in TIES or any(other not in self.merged for other in TIES[name][::2]):
            return own
        return self._implied(name) if own is None else _merged(own, self._implied(name))

    @property
    def squares(self) -> Number:
        """Σ gap² / variance."""
        return sum(_gap(a, b) ** 2 / (a.variance + b.variance) for a, b in self._meetings)

    @property
    def log_height(self) -> Number:
        """The log of the product if every gap were 0."""
        logs = sum(np.log(a.variance + b.variance) for a, b in self._meetings)
        return -logs / 2 - self.count * HALF_LOG_TWO_PI

    @property
    def log_total(self) -> Number:
        return self.log_height - self.squares / 2
