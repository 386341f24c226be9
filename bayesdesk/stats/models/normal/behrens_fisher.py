"""Normal data in two groups that each have their own SD: the Behrens–Fisher problem.

With its SD integrated out, each group is a curve about its own mean. Their convolution is the
likelihood of the difference, which any prior on the difference then multiplies.
"""

from functools import lru_cache
from typing import Literal

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.convolution import affine, as_likelihood, convolve
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.families import Improper
from bayesdesk.stats.distributions.updating import Updated, truncate, update
from bayesdesk.stats.models.normal.posterior import NormalPosterior, is_flat, one_mean
from bayesdesk.stats.models.normal.sample import Sample
from bayesdesk.stats.models.normal.sd_likelihood import Scatter
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.scales import REAL

FLAT = Improper(REAL)
_OTHER = {"control": "treatment", "treatment": "control"}
_ENDLESS = 1e9  # times the size of the data: as good as no limit

# A drag of the prior on the difference changes neither of these, at any step of the timeline.
_alone = lru_cache(maxsize=512)(one_mean)


@lru_cache(maxsize=256)
def difference_of(control: Distribution, treatment: Distribution) -> Distribution:
    """The distribution of treatment − control, for independent means."""
    return convolve(treatment, affine(control, 0.0, -1.0))


class BehrensFisher:
    """The posterior of two normal groups with separate SDs.

    The quantities are "control", "treatment", "difference", "sd_control" and "sd_treatment".
    """

    def __init__(
        self,
        control: Distribution,
        link: Literal["treatment", "difference"],
        other: Distribution,
        sds: dict[str, Distribution],
        samples: dict[str, Sample],
    ) -> None:
        self._beliefs = {"control": control, "treatment": other if link == "treatment" else FLAT}
        self._on_difference = other if link == "difference" else FLAT
        self._sds, self._samples = sds, samples
        self._models: dict[str, NormalPosterior | None] = {}

    def _own(self, arm: str) -> NormalPosterior:
        """One group, by its own belief and data alone."""
        return _alone(self._beliefs[arm], self._sds[arm], self._samples[arm])

    @lazy
    def _means(self) -> dict[str, Distribution | None]:
        return {arm: self._own(arm).whole_mean for arm in _OTHER}

    @lazy
    def _failed(self) -> bool:
        """Whether a group has data, and yet no posterior."""
        return any(self._samples[arm].n and self._means[arm] is None for arm in _OTHER)

    @lazy
    def _difference(self) -> Updated | None:
        control, treatment, belief = *self._means.values(), self._on_difference
        if control is None or treatment is None:
            return Updated(belief, lambda: 0.0) if belief.proper and not self._failed else None
        between = difference_of(control, treatment)
        if is_flat(belief):
            return Updated(between, lambda: 0.0)
        return update(belief, as_likelihood(between))

    @lazy
    def log_evidence(self) -> float:
        if not any(sample.n for sample in self._samples.values()):
            return 0.0
        own = [self._own(arm).log_evidence for arm in _OTHER]
        if -np.inf in own:
            return -np.inf
        if not self._difference:
            return np.inf
        # On the footing of one shared SD, so that the two models can be compared.
        first, second = (Scatter(each.df, each.squares) for each in self._samples.values())
        footing = (
            first.log_height + second.log_height - first.plus(second.df, second.squares).log_height
        )
        return sum(own) + float(self._difference.log_evidence) + footing

    def _model(self, arm: str) -> NormalPosterior | None:
        """One group, with all that the other says of its mean through the difference."""
        if arm not in self._models:
            self._models[arm] = self._informed(arm)
        return self._models[arm]

    @quiet
    def _informed(self, arm: str) -> NormalPosterior | None:
        other, own = self._means[_OTHER[arm]], self._beliefs[arm]
        if other is None or is_flat(self._on_difference):
            return None if self._failed else self._own(arm)
        if self._difference and not np.isfinite(self._difference.log_evidence):
            return None
        gap = self._on_difference
        if not gap.proper:  # flat on one side of a limit
            reach = _ENDLESS * (1 + np.abs(other.quantile(np.array([0.1, 0.9]))).max())
            gap = truncate(gap, REAL, -reach, reach).distribution
        implied = convolve(other, gap if arm == "treatment" else affine(gap, 0.0, -1.0))
        belief = implied if is_flat(own) else update(own, as_likelihood(implied)).distribution
        return one_mean(belief, self._sds[arm], self._samples[arm])

    @quiet
    def distribution(self, name: str) -> Distribution | None:
        if name == "difference":
            found = self._difference
            whole = isinstance(self._on_difference, Continuous) and self._on_difference.proper
            return (
                found.distribution if found and (whole or np.isfinite(found.log_evidence)) else None
            )
        arm = name.removeprefix("sd_")
        model = self._model(arm) if arm in _OTHER else None
        return model.distribution("mean" if name == arm else "sd") if model else None

    def weights(self, name: str) -> Array | None:
        if name == "difference":
            found = self.distribution(name)
            return found.component_weights if found else None
        arm = name.removeprefix("sd_")
        model = self._model(arm)
        return model.weights("mean" if name == arm else "sd") if model else None

    def predict(self, name: str, n: float) -> Distribution | None:
        model = self._model(name)
        return model.predict("mean", n) if model else None
