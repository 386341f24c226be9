"""Tipping-point analysis over normal priors, and the sceptical limit of a result."""

from collections.abc import Callable

import numpy as np

from bayesdesk.stats.classical import normal_reach
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.gauss_rules import gauss_legendre
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.roots import solve_rising

_OUTWARDS = np.cumsum(1.45 ** np.arange(24))  # panel edges, in widths, out to 24,000 of them


class NormalPriorSensitivity:
    """The posterior probability of a region, under any number of normal priors at once.

    P(low < z ≤ high | data) = ∫ region prior × likelihood / ∫ prior × likelihood. The likelihood of
    z, with any other unknowns integrated out, is read once on a fixed grid.
    """

    @quiet
    def __init__(
        self,
        log_likelihood: Callable[[Array], Array],
        peak: Landmark,
        region: tuple[float, float],
        centres: tuple[float, float],
        narrowest: float,
        limits: tuple[float, float] = (-np.inf, np.inf),
    ) -> None:
        """Good for priors centred within `centres`, whose SD is at least `narrowest`."""
        centre, spread = peak
        low, high = min(centres[0], centre), max(centres[1], centre)
        width = 2 * min(narrowest, spread)
        inner = np.linspace(low, high, min(int((high - low) / width), 400) + 2)
        steps = width * _OUTWARDS
        around = centre + spread * np.arange(-8, 9, 1.5)
        ends = [end for end in (*region, *limits) if np.isfinite(end)]
        edges = np.concatenate([low - steps, inner, high + steps, around, ends])
        z, weights = gauss_legendre(np.unique(np.clip(edges, *limits)), 8)
        logs = log_likelihood(z) + np.log(weights)
        self._z, self._logs = z[np.isfinite(logs)], logs[np.isfinite(logs)]
        self._inside = (self._z > region[0]) & (self._z <= region[1])

    @quiet
    def chance(self, centre: Array, sd: Array) -> Array:
        """For the normal priors with these centres and SDs, which are broadcast together."""
        logs = self._logs - 0.5 * ((self._z - centre[..., None]) / sd[..., None]) ** 2
        terms = np.exp(np.maximum(logs - logs.max(axis=-1, keepdims=True), -700))
        return terms @ self._inside / terms.sum(axis=-1)


def sceptical_limit(lower: float, upper: float) -> float | None:
    """The sceptical limit of a normal interval (Matthews 2001); None if that includes 0.

    It is half the width of the prior interval, centred on 0, at which the posterior interval just
    reaches 0: (upper - lower)² / (4 √(lower · upper)).
    """
    return (upper - lower) ** 2 / (4 * (lower * upper) ** 0.5) if lower * upper > 0 else None


def sceptical_limit_of(data: Likelihood, level: float) -> float | None:
    """The sceptical limit of any likelihood, on its working scale, by root finding."""
    centre, spread = peak = data.landmarks()[0]
    far_side = (-np.inf, 0.0) if centre > 0 else (0.0, np.inf)
    tipping = NormalPriorSensitivity(data.log_kernel, peak, far_side, (0.0, 0.0), spread / 100)

    def excess(log_sd: Array) -> Array:
        return (1 - level) / 2 - tipping.chance(np.zeros(1), spread * np.exp(log_sd))

    narrowest, widest = np.log([[0.01], [1e8]])
    if excess(widest)[0] <= 0:
        return None
    return normal_reach(level) * spread * float(np.exp(solve_rising(excess, narrowest, widest))[0])
