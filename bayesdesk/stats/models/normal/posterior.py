"""The posterior for normal data in one group, or in two that share an SD, under any priors.

The priors are independent. Mixtures are averaged over, with a `NormalModel` for each case.
"""

from dataclasses import replace
from functools import cache
from typing import Literal

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import (
    Continuous,
    Distribution,
    Leaf,
    Simple,
    point,
)
from bayesdesk.stats.distributions.families import Improper
from bayesdesk.stats.distributions.model_averaging import ModelAverage
from bayesdesk.stats.distributions.outlines import outline
from bayesdesk.stats.distributions.product import Product
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.models.normal.marginal_likelihood import NormalModel
from bayesdesk.stats.models.normal.marginals import future_distribution, mean_distribution
from bayesdesk.stats.models.normal.sample import Sample
from bayesdesk.stats.models.normal.sd_likelihood import LOG_SD_LIMIT, Scatter, UnknownSd
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.scales import POSITIVE, REAL

_TINY = 1e-200  # a mean below this is taken as 0, which no data could tell it from


class NormalPosterior:
    """The posterior of the means and the SD. It computes only what is asked for."""

    def __init__(self, beliefs: dict[str, Distribution], samples: dict[str, Sample]) -> None:
        self._beliefs = beliefs
        self._samples = {name: sample for name, sample in samples.items() if sample.n > 0}
        self._distributions: dict[str, Distribution | None] = {}

    @lazy
    @quiet
    def log_evidence(self) -> float:
        """log ∫ prior × likelihood, up to a constant that is the same for every prior.

        It is -inf if the prior rules the data out, +inf if the posterior is improper, and 0
        where there are no data.
        """
        if not self._samples:
            return 0.0
        return np.inf if self._adrift else self._log_total

    @quiet
    def distribution(self, name: str) -> Distribution | None:
        """A marginal posterior; None where it is improper, or the prior rules the data out."""
        name = "sd" if name.startswith("sd_") else name  # each group's is the one that they share
        if name not in self._distributions:
            self._distributions[name] = self._find(name)
        return self._distributions[name]

    def _find(self, name: str) -> Distribution | None:
        if not self._samples and name in self._beliefs:
            return self._beliefs[name] if self._beliefs[name].proper else None
        if not self._settles(name):
            return None
        if name == "sd":
            return self._average.marginal(POSITIVE, lambda model: model.sd_distribution)
        return self._average.marginal(REAL, lambda model: mean_distribution(model, name))

    @quiet
    def whole(self, name: str) -> Distribution | None:
        """That of a mean, right in its far tails too: another belief may pull it there."""
        if not (self._samples and self._settles(name)):
            return self.distribution(name)
        return self._average.marginal(
            REAL, lambda model: mean_distribution(model, name, whole=True)
        )

    @lazy
    def whole_mean(self) -> Distribution | None:
        """One group's mean, right in its far tails too: another belief may pull it there."""
        return self.whole("mean")

    @quiet
    def weights(self, name: str) -> Array | None:
        """The posterior probability of each component, if this belief is a Mixture or Points."""
        name = "sd" if name.startswith("sd_") else name
        belief = self._beliefs.get(name)
        if belief is None or belief.component_weights is None:
            return None
        if not self._samples:
            return belief.component_weights
        if not self._settles(name):
            return None
        return self._average.component_weights(name, belief, lambda: self.distribution(name))

    @quiet
    def predict(self, name: str, n: float) -> Distribution | None:
        """The mean of n new patients in this group; None if that mean or the SD is improper."""
        if not self._settles(name) or not (self._samples or self._beliefs["sd"].proper):
            return None
        return self._average.marginal(REAL, lambda model: future_distribution(model, name, n))

    @lazy
    def _anchored(self) -> set[str]:
        """The means that have data or a proper belief of their own."""
        proper = {name for name, belief in self._beliefs.items() if belief.proper}
        return (proper | set(self._samples)) - {"sd"}

    @lazy
    def _adrift(self) -> bool:
        """Whether some mean can run off to infinity. Any two of the three fix the third."""
        return len(self._anchored) < len(self._beliefs) - 1

    def _settles(self, name: str) -> bool:
        """Whether this quantity has a proper posterior."""
        if self._adrift and name != "sd" and name not in self._anchored:
            return False
        return bool(np.isfinite(self._log_total))

    @lazy
    def _log_total(self) -> float:
        if any(_infinite_at_zero(belief) for belief in self._mean_beliefs.values()):
            return np.inf
        return float(self._average.log_evidence) + self._known_sd_fit

    @lazy
    def _mean_beliefs(self) -> dict[str, Distribution]:
        """The beliefs about means, less those that are flat or adrift and so tell nothing."""
        return {
            name: belief
            for name, belief in self._beliefs.items()
            if name != "sd" and not is_flat(belief) and (name in self._anchored or not self._adrift)
        }

    @lazy
    def _within(self) -> Scatter:
        samples = self._samples.values()
        return Scatter(sum(s.df for s in samples), sum(s.squares for s in samples if s.df > 0))

    @lazy
    def _known_sd(self) -> bool:
        return self._beliefs["sd"].exact_value is not None

    @lazy
    def _known_sd_fit(self) -> float:
        """The log likelihood of the scatter, if the SD is known.

        It is the same in every case, and can be large enough to round their gaps away.
        """
        return update(self._beliefs["sd"], self._within).log_evidence if self._known_sd else 0.0

    @lazy
    def _widest(self) -> float:
        """An upper bound on the sum of squares, with each mean where its belief expects it."""
        gap = sum(abs(sample.mean) for sample in self._samples.values())
        for belief in self._mean_beliefs.values():
            gap += max(_size(leaf.distribution) for leaf in belief.leaves())
        return self._within.squares + gap**2 * sum(sample.n for sample in self._samples.values())

    @lazy
    def _average(self) -> ModelAverage[NormalModel]:
        within = Scatter(0, 0.0) if self._known_sd else self._within
        groups = {name: (sample.n, sample.mean) for name, sample in self._samples.items()}
        size = max((abs(mean) for _, mean in groups.values()), default=0.0)
        least = -np.inf if within.has_peak or self._known_sd else np.log(1e-12 * size)
        sd_belief = self._beliefs["sd"]
        if not groups and not sd_belief.proper:
            sd_belief = point(POSITIVE, 1.0)  # any would do: nothing that is asked depends on it
        leaves = {"sd": sd_belief.leaves()}
        sds = {each: UnknownSd(each, within, least, self._widest) for _, each, _ in leaves["sd"]}
        leaves |= {name: _mean_leaves(belief) for name, belief in self._mean_beliefs.items()}

        def fit(parts: dict[str, Simple]) -> NormalModel:
            return _model(
                {name: parts[name] for name in self._mean_beliefs}, groups, sds[parts["sd"]]
            )

        return ModelAverage(leaves, fit, lambda model: model.log_evidence if groups else 0.0)


def _mean_leaves(belief: Distribution) -> list[Leaf]:
    """The leaves of a belief about a mean.

    A very vague gamma has mass below the smallest float. For a mean, that is a mass at 0.
    """
    leaves = []
    for log_weight, part, component in belief.leaves():
        if isinstance(part, Continuous) and part.limits[0] == 0 and part.proper:
            lost = part.cdf(np.array([_TINY]))[0]
            if lost > 1e-10:
                leaves.append(Leaf(log_weight + np.log(lost), point(REAL, 0.0), component))
                part = replace(Product.of(part), lower=_TINY)
                log_weight += np.log1p(-lost)
        leaves.append(Leaf(log_weight, part, component))
    return leaves


def is_flat(belief: Distribution) -> bool:
    return isinstance(belief, Improper) and belief.scale is REAL


def _size(belief: Distribution) -> float:
    found = outline(belief, REAL)
    return abs(found[0]) + 2 * found[1] if found else np.inf


def _infinite_at_zero(belief: Distribution) -> bool:
    """Whether a belief such as 1/x has infinite mass near 0, which normal data never rule out."""
    if belief.proper or not isinstance(belief, Continuous) or belief.scale is not POSITIVE:
        return False
    near, nearer = belief.log_kernel(np.array([-100.0, -200.0]))
    return belief.limits[0] == 0 and nearer >= near


def _model(
    beliefs: dict[str, Distribution], groups: dict[str, tuple[float, float]], sd: UnknownSd
) -> NormalModel:
    @cache
    def typical_sd() -> float:
        if sd.known is not None:
            centre = sd.known
        elif sd.within.has_peak and isinstance(sd.belief, Continuous):
            lower, upper = POSITIVE.to_z(np.array(sd.belief.limits))
            centre = min(max(sd.landmarks([sd.within])[-1][0], lower), upper)
        else:  # the scatter is no guide, so look at the posterior itself
            stand_in = NormalModel(beliefs, groups, sd, lambda: 1.0)
            found = outline(stand_in.sd_distribution if groups else sd.belief, POSITIVE)
            centre = found[0] if found else 0.0
        return float(np.exp(np.clip(centre, -LOG_SD_LIMIT, LOG_SD_LIMIT)))

    return NormalModel(beliefs, groups, sd, typical_sd)


def one_mean(mean: Distribution, sd: Distribution, sample: Sample) -> NormalPosterior:
    """The posterior of one group, whose quantities are "mean" and "sd"."""
    return NormalPosterior({"mean": mean, "sd": sd}, {"mean": sample})


def two_means(
    control: Distribution,
    link: Literal["treatment", "difference"],
    other: Distribution,
    sd: Distribution,
    control_sample: Sample,
    treatment_sample: Sample,
) -> NormalPosterior:
    """The posterior of two groups that share an SD. `other` is the belief about `link`.

    The quantities are "control", "treatment", "difference" and "sd".
    """
    samples = {"control": control_sample, "treatment": treatment_sample}
    return NormalPosterior({"control": control, link: other, "sd": sd}, samples)


def data_alone(name: str, known_sd: float | None, *samples: Sample) -> Distribution | None:
    """The posterior under flat means and a 1/sd prior. Two samples are control, treatment."""
    flat = Improper(REAL)
    sd = Improper(POSITIVE) if known_sd is None else point(POSITIVE, known_sd)
    if name == "sd" and known_sd is not None:
        return None
    if len(samples) == 1:
        return one_mean(flat, sd, *samples).distribution(name)
    return two_means(flat, "treatment", flat, sd, *samples).distribution(name)
