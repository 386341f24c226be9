"""The posterior of a difference in means that is common to several strata.

Each baseline has a flat prior. Given the SDs, stratum i then says that the difference θ is about
dᵢ, with variance σ²(treatment) / nᵢ + σ²(control) / mᵢ. The SDs are integrated out by a fixed rule.
"""

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.averaging import quantile_rule
from bayesdesk.stats.distributions.computed import ComputedLikelihood
from bayesdesk.stats.distributions.convolution import affine, convolve
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.families import Normal, StudentT
from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.distributions.updating import Updated, update
from bayesdesk.stats.models.normal.sd_likelihood import Scatter
from bayesdesk.stats.numerics.arrays import Array, distinct_rows, log_sum, quiet
from bayesdesk.stats.numerics.scales import REAL

ARMS = "control", "treatment"


@frozen
class StratifiedSamples:
    """For control and treatment, and each stratum: patients, their mean, and the sum of squares."""

    n: Array
    means: Array
    squares: Array

    @lazy
    def both(self) -> Array:
        """The strata that hold both arms."""
        return (self.n[0] > 0) & (self.n[1] > 0)

    @lazy
    def gaps(self) -> Array:
        return (self.means[1] - self.means[0])[self.both]

    @lazy
    def df(self) -> Array:
        """Within the strata of each arm."""
        return np.maximum(self.n - 1, 0).sum(axis=1)

    def weights(self, variances: Array) -> Array:
        """1 / the variance of each gap, for rows of the two arms' variances."""
        return 1 / (variances @ (1 / self.n[:, self.both]))

    def scatters(self, shared: bool) -> list[Scatter]:
        """What the data say of each SD. A gap's own residual is shared out by its variance, which
        is exact for one SD, and a first estimate for two."""
        within = self.squares.sum(axis=1)
        variances = np.ones(2) if shared else within / self.df
        weights = self.weights(variances)
        residuals = weights * (self.gaps - weights @ self.gaps / weights.sum()) ** 2
        if shared:
            return [Scatter(self.df.sum() + len(weights) - 1, within.sum() + residuals.sum())]
        shares = variances[:, None] / self.n[:, self.both] * weights
        df = self.df + shares @ (1 - weights / weights.sum())
        return list(map(Scatter, df, within + variances * (shares @ residuals)))


class DifferenceLikelihood:
    """The marginal likelihood of θ, under a belief about a shared SD, or one for each arm's."""

    def __init__(self, samples: StratifiedSamples, *beliefs: Distribution) -> None:
        self.samples, self._scatters = samples, samples.scatters(len(beliefs) == 1)
        self.sds = [update(*each) for each in zip(beliefs, self._scatters, strict=True)]

    @lazy
    def log_total(self) -> float:
        return float(sum(each.log_evidence for each in self.sds))

    @lazy
    @quiet
    def _nodes(self) -> tuple[Array, Array]:
        """Rows of the two variances, and the log weight of each under the first estimates."""
        rules = [quantile_rule(each.distribution, 1 / 2) for each in self.sds]
        if len(rules) == 1:
            return np.column_stack([rules[0][0]] * 2) ** 2, rules[0][1]
        sds = np.column_stack([each.ravel() for each in np.meshgrid(rules[0][0], rules[1][0])])
        logs = np.add(*np.meshgrid(rules[0][1], rules[1][1])).ravel()
        return sds[logs > logs.max() - 20] ** 2, logs[logs > logs.max() - 20]

    @lazy
    @quiet
    def _normals(self) -> tuple[Array, Array, Array]:
        """At each node θ's likelihood is a normal curve: its log height, centre and precision."""
        (variances, logs), samples = self._nodes, self.samples
        # Strata with the same sizes have the same weight.
        sizes, which = distinct_rows(samples.n[:, samples.both].T)
        origin = samples.gaps.mean()
        sums = [np.bincount(which, (samples.gaps - origin) ** power) for power in range(3)]
        weights = 1 / (variances @ (1 / sizes.T))
        precision, pull, squares = (weights @ each for each in sums)
        exact = (np.log(weights) @ sums[0] - squares + pull**2 / precision) / 2
        log_variances, within = np.log(variances), samples.squares.sum(axis=1)
        exact -= (log_variances @ samples.df + (1 / variances) @ within) / 2
        rough = sum(x.log_kernel(log_variances[:, i] / 2) for i, x in enumerate(self._scatters))
        heights = logs + exact - rough + self.log_total - HALF_LOG_TWO_PI
        return heights, origin + pull / precision, precision

    @lazy
    def likelihood(self) -> ComputedLikelihood:
        heights, centres, precisions = self._normals
        best = heights.argmax()

        def exact(x: Array) -> Array:
            return log_sum(heights - precisions * (x - centres) ** 2 / 2)

        return ComputedLikelihood.interpolating(
            REAL, exact, [(centres[best], precisions[best] ** -0.5)]
        )

    @lazy
    def variances(self) -> Array:
        """The harmonic posterior mean of the variance, for control and treatment."""
        variances, logs = self._nodes
        return 1 / (np.exp(logs) @ (1 / variances))

    def averaged(self, arm: str, patients: float = np.inf) -> tuple[float, float, Distribution]:
        """An arm's mean over all the patients is shift + factor · θ + noise. With `patients`, it is
        the mean of so many new ones, who come from the strata in proportion."""
        samples, treated = self.samples, arm == "treatment"
        precisions = samples.n / self.variances[:, None]
        whole, shares = precisions.sum(axis=0), samples.n.sum(axis=0) / samples.n.sum()
        levels = (precisions * samples.means).sum(axis=0) / whole
        factors = treated - precisions[1] / whole
        each = levels + factors * self.likelihood.marks[0][0]
        between = shares @ (each - shares @ each) ** 2
        variance = shares**2 @ (1 / whole) + (self.variances[int(treated)] + between) / patients
        # Satterthwaite's degrees of freedom, from how far the variance is itself unknown.
        variances, logs = self._nodes
        of_arms = np.eye(2)[int(treated)] if patients < np.inf else samples.n.sum(axis=1)
        shifts = np.log(variances) @ of_arms / of_arms.sum()
        doubt = np.exp(logs) @ (shifts - np.exp(logs) @ shifts) ** 2
        spread = variance**0.5
        noise = StudentT(2 / doubt + 1, 0.0, spread) if doubt > 1e-9 else Normal(0.0, spread)
        return shares @ levels, shares @ factors, noise


class CommonDifference:
    """Every quantity's posterior, from that of θ. The names are those of `BehrensFisher`."""

    def __init__(self, data: DifferenceLikelihood, difference: Updated) -> None:
        self._data, self._updated = data, difference

    @lazy
    def log_evidence(self) -> float:
        of_sds = self._data.log_total
        return float(self._updated.log_evidence) if np.isfinite(of_sds) else of_sds

    def distribution(self, name: str) -> Distribution | None:
        if not np.isfinite(self.log_evidence):
            return None
        if name == "difference":
            return self._updated.distribution
        if name in ARMS:
            return self.predict(name, np.inf)
        sds = [each.distribution for each in self._data.sds]
        return sds[0] if len(sds) == 1 else {"sd_control": sds[0], "sd_treatment": sds[1]}.get(name)

    def weights(self, name: str) -> Array | None:
        found = None if name in ARMS else self.distribution(name)
        return found.component_weights if found else None

    def predict(self, name: str, n: float) -> Distribution | None:
        if not np.isfinite(self.log_evidence):
            return None
        shift, factor, noise = self._data.averaged(name, n)
        return convolve(affine(self._updated.distribution, shift, factor), noise)
