"""One table's model: all that depends on the data alone, each part found when first wanted."""

from functools import lru_cache

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.computed import ComputedLikelihood
from bayesdesk.stats.models.ordinal import classical
from bayesdesk.stats.models.ordinal.likelihood import odds_ratio_likelihood
from bayesdesk.stats.models.ordinal.shares import Shares
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.quadrature import Landmark


class OrdinalModel:
    def __init__(self, table: Array) -> None:
        self.table, self.has_both_arms = table, bool(table.sum(axis=1).all())
        self._shares: dict[int, Shares] = {}

    @lazy
    def _peak(self) -> Landmark:
        return classical.rough_estimate(self.table * self.has_both_arms)

    @lazy
    def likelihood(self) -> ComputedLikelihood | None:
        """One arm alone would seem to tell of θ, but only through the prior on the cuts."""
        return odds_ratio_likelihood(self.table, self._peak) if self.has_both_arms else None

    def shares(self, good: int) -> Shares:
        if good not in self._shares:
            self._shares[good] = Shares(self.table * self.has_both_arms, self._peak, good)
        return self._shares[good]

    @lazy
    def estimate(self) -> Landmark | None:
        return classical.estimate(self.table)

    @lazy
    def cut_ratios(self) -> classical.CutRatios:
        return classical.CutRatios.of(self.table * self.has_both_arms)


@lru_cache(maxsize=512)  # a timeline, and each of its rows alone
def model_of(counts: tuple[float, ...]) -> OrdinalModel:
    """From the treated's counts and then the controls'. It outlasts a change of any option."""
    return OrdinalModel(np.reshape(counts, (2, -1)))
