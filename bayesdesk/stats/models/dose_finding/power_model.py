"""The one-parameter power model of the continual reassessment method (O'Quigley et al., 1990).

    risk at dose k = skeleton[k] ^ power = exp(-exp(z + shift[k])),

with z = log power and shift[k] = log(-log skeleton[k]). A larger power lowers every risk.
"""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.computed import ComputedDensity
from bayesdesk.stats.distributions.derived import Transformed, rescaled
from bayesdesk.stats.distributions.distribution import Distribution, Points, Simple
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.distributions.mixture import map_leaves
from bayesdesk.stats.distributions.prior_nodes import weighted_values
from bayesdesk.stats.numerics.arrays import Array, Members, quiet
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.roots import solve_rising
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT

LEAST_RISK = 1e-100  # in a skeleton
_MOST_INFORMATION = 0.648  # about z, from one patient: the peak of p log²p / (1 - p)
_PANEL = 4.0  # in the least posterior SDs. Ten Gauss nodes on it give nine digits.
_REACH = -6.0, 3.0  # of z + shift: beyond, a risk is above 99.7% or below 2e-9
_FAR = 300.0  # of z + shift: beyond, its exponential times a count could overflow
_PIECE = 500  # sets of counts at a time, so that their weights stay in the processor's cache


def shifts(skeleton: Sequence[float]) -> Array:
    return np.log(-np.log(skeleton))


def calibrated_skeleton(doses: int, target: float, guess: int) -> tuple[float, ...]:
    """Lee and Cheung's (2009) skeleton, with the target at the dose whose index is `guess`.

    log s[k+1] = log s[k] · log(target + δ) / log(target - δ), with δ = 0.05, or half of a target
    under 10%. The steps are shortened if the lowest risk would be under LEAST_RISK.
    """
    half_width = min(0.05, target / 2)
    ratio = math.log(target + half_width) / math.log(target - half_width)
    ratio = max(ratio, (math.log(target) / math.log(10 * LEAST_RISK)) ** (1 / max(guess, 1)))
    return tuple(target ** (ratio ** (dose - guess)) for dose in range(doses))


def _log_chances(z: Array, shift: Array) -> tuple[Array, Array]:
    """log risk and log (1 - risk), with the doses along a new last axis."""
    log_risk = -np.exp(np.clip(z[..., None] + shift, -_FAR, _FAR))
    return log_risk, np.log(-np.expm1(log_risk))


@frozen
class PowerLikelihood(Likelihood):
    """Π risk^events (1 - risk)^(n - events). No constant is dropped, so skeletons compare."""

    shift: Array
    events: Array
    n: Array
    scale = POSITIVE

    def log_kernel(self, z: Array) -> Array:
        log_risk, log_rest = _log_chances(np.asarray(z), self.shift)
        return log_risk @ self.events + log_rest @ (self.n - self.events)

    def landmarks(self) -> list[Landmark]:
        """Each tried dose's own estimate of z, pooled by Fisher information."""
        risk = (self.events + 0.5) / (self.n + 1)
        information = self.n * risk * np.log(risk) ** 2 / (1 - risk)
        centre = information @ (np.log(-np.log(risk)) - self.shift) / information.sum()
        return [(centre, information.sum() ** -0.5)]

    def take(self, members: Members) -> Self:
        return self

    def normalised(self) -> ComputedDensity:
        return ComputedDensity(POSITIVE, self.log_kernel, self.landmarks())


@quiet
def risk_distribution(power: Distribution, guess: float) -> Distribution:
    """The distribution of guess ^ power."""
    shift = math.log(-math.log(guess))

    def log_odds(z: Array) -> Array:
        return POSITIVE.convert(-np.exp(z + shift), UNIT)

    def transform(leaf: Simple) -> Distribution:
        if isinstance(leaf, Points):
            return Points(UNIT, guess**leaf.values, leaf.log_weights)
        inner = leaf if leaf.scale is POSITIVE else rescaled(leaf, POSITIVE)
        upper, lower = log_odds(np.array(inner.z_limits)).tolist()
        return Transformed(
            inner,
            UNIT,
            forward=log_odds,
            backward=lambda y: np.log(-special.log_expit(y)) - shift,
            log_stretch=lambda z: z + shift - np.log(-np.expm1(-np.exp(z + shift))),
            rising=False,
            bounds=(lower, upper),
        )

    return map_leaves(UNIT, power.leaves(), transform)


class PowerModel:
    """A prior on fixed quadrature nodes, which serve any counts of up to so many `patients`.

    Counts have a row for each set and a column for each dose, and so has each result.
    """

    def __init__(
        self, belief: Distribution, skeleton: Sequence[float], target: float, patients: float
    ) -> None:
        self.shift = shift = shifts(skeleton)
        self._at_target = math.log(-math.log(target)) - shift  # the z that puts each dose there
        self._borders = self._equally_near(target)
        step = min(_PANEL / math.sqrt(_MOST_INFORMATION * max(patients, 1)), 1.0)
        even = np.arange(_REACH[0] - shift[0], _REACH[1] - shift[-1] + step, step)
        cuts = np.concatenate([even, self._at_target, self._borders])
        self._z, self._log_prior = weighted_values(belief, POSITIVE, cuts)
        self._logs = np.hstack(_log_chances(self._z, shift)).T

    def _equally_near(self, target: float) -> Array:
        """For each two neighbours, the z at which their risks have the target as their mean."""
        pairs = np.column_stack([self.shift[:-1], self.shift[1:]])
        low, high = self._at_target[:-1], self._at_target[1:]

        def shortfall(z: Array) -> Array:
            return 2 * target - np.exp(-np.exp(z[:, None] + pairs)).sum(axis=1)

        return solve_rising(shortfall, low, high)

    def weights(self, events: Array, n: Array) -> Array:
        """The posterior probability of each node."""
        logs = np.hstack([events, n - events], dtype=float) @ self._logs
        logs += self._log_prior
        logs -= logs.max(axis=1, keepdims=True)
        weights = np.exp(np.maximum(logs, -700, out=logs), out=logs)  # subnormals are slow
        return weights / weights.sum(axis=1, keepdims=True)

    def plug_in(self, events: Array, n: Array) -> Array:
        """skeleton ^ exp(E[log power]): the estimate that the method acts on."""
        pieces = (slice(start, start + _PIECE) for start in range(0, len(n), _PIECE))
        means = np.concatenate([self.weights(events[at], n[at]) @ self._z for at in pieces])
        return np.exp(_log_chances(means, self.shift)[0])

    def above_target(self, events: Array, n: Array) -> Array:
        """P(risk > target). The margin keeps an exact value at the target from rounding above."""
        return self.weights(events, n) @ (self._z[:, None] < self._at_target - 1e-13)

    def nearest(self, events: Array, n: Array) -> Array:
        """The probability that each dose's risk is the nearest to the target."""
        dose = self._borders.searchsorted(self._z)
        return self.weights(events, n) @ (dose[:, None] == np.arange(len(self.shift)))

    def predicted_events(self, events: Array, n: Array, further: Array) -> Array:
        """After one set of counts: P(0, 1, … toxicities) among `further` patients at each dose.

        Given the power, the total is a sum of binomials, whose generating functions multiply.
        They are read at the roots of unity, and a Fourier transform gives the coefficients.
        """
        weights, size = self.weights(events[None], n[None])[0], int(further.sum()) + 1
        kept = weights > 1e-16
        roots, product = np.exp(-2j * np.pi * np.arange(size // 2 + 1) / size), weights[kept, None]
        for dose in np.flatnonzero(further):
            risk = np.exp(self._logs[dose, kept, None])
            product = product * (1 - risk + risk * roots) ** int(further[dose])
        return np.maximum(np.fft.irfft(product.sum(axis=0) + 0 * roots, size), 0)
