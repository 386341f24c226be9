"""The joint density of the cut points, for each of many log odds ratios θ, and its mode.

The log odds of a level or better are c + θ/2 for the treated and c − θ/2 for the controls. The
probabilities p that c itself implies are Dirichlet(1, …, 1). A level between the cuts a < b has

    σ(b) − σ(a) = σ(b) σ(−a) (1 − e^−(b − a)),

whose last factor is the same in both arms. So the density is a chain: a factor for each cut, and
one for each gap. The Dirichlet acts as a third arm, midway, with one patient at each level.
"""

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.stats.numerics.arrays import Array, quiet

SHIFTS = np.array([0.5, -0.5, 0.0])  # of θ: for the treated, the controls, and midway


def log_expit(x: Array) -> Array:
    """SciPy's, several times faster."""
    return np.minimum(x, 0) - np.log1p(np.exp(-np.abs(x)))


class CutPoints:
    """The density of log p given θ, as a function of the cuts. Arrays have a row for each θ."""

    def __init__(self, table: Array, theta: Array, imaginary: float = 1) -> None:
        """With no `imaginary` patients, it is the likelihood."""
        self.theta, self.counts = theta, np.vstack([table, np.full(table.shape[1], imaginary)])
        self.sizes = self.counts.sum(axis=0)  # of each level, with its imaginary patient
        self.shifts = SHIFTS[:, None, None] * theta[:, None]

    @quiet
    def log_density(self, cuts: Array) -> Array:
        """Σ counts × log(probability); NaN for cuts that are out of order."""
        logits, counts = cuts + self.shifts, self.counts[:, None]
        below, above = counts[..., :-1], counts[..., 1:]
        each = below * log_expit(logits) + above * log_expit(-logits)
        return each.sum(axis=(0, 2)) + np.log(-np.expm1(-np.diff(cuts))) @ self.sizes[1:-1]

    @quiet
    def derivatives(self, cuts: Array) -> tuple[Array, Array, Array, Array]:
        """The slope and the curvature of each cut's factor, and then those of each gap's."""
        logits, counts = cuts + self.shifts, self.counts[:, None]
        below, above = counts[..., :-1], counts[..., 1:]
        up, down, odds = special.expit(logits), special.expit(-logits), 1 / np.expm1(np.diff(cuts))
        slopes = self.sizes[1:-1] * odds
        own = (below * down - above * up).sum(axis=0), ((below + above) * up * down).sum(axis=0)
        return *own, slopes, slopes * (1 + odds)

    def expand(self, cuts: Array) -> tuple[Array, Array]:
        """The gradient, and the curvature matrix."""
        slope, bend, gap_slope, gap_bend = self.derivatives(cuts)
        unit = np.eye(cuts.shape[1])
        to_gaps = np.diff(unit, axis=0)
        curvature = (bend[..., None] + 1e-9) * unit + (to_gaps.T * gap_bend[:, None]) @ to_gaps
        return slope + gap_slope @ to_gaps, curvature

    def profile(self) -> tuple[Array, Array]:
        """The slope and the curvature in θ of the density at the mode."""
        logits, counts = self.mode + self.shifts, self.counts[:, None]
        below, both = counts[..., :-1], counts[..., :-1] + counts[..., 1:]
        bends = both * special.expit(logits) * special.expit(-logits)
        cross = np.tensordot(SHIFTS, bends, 1)
        taken = np.linalg.solve(self.expand(self.mode)[1], cross[..., None])[..., 0] * cross
        slope = SHIFTS @ (below - both * special.expit(logits)).sum(axis=2)
        return slope, SHIFTS**2 @ bends.sum(axis=2) - taken.sum(axis=1)

    @lazy
    def mode(self) -> Array:
        """By Newton's method with step halving, from the pooled shares. The density is concave."""
        below = self.sizes.cumsum()[:-1]
        cuts = np.tile(np.log(below / (self.sizes.sum() - below)), (len(self.theta), 1))
        height = self.log_density(cuts)
        for _ in range(200):
            gradient, curvature = self.expand(cuts)
            step = np.linalg.solve(curvature, gradient[..., None])[..., 0]
            rounding = 1e-14 * np.abs(height)
            if ((step * gradient).sum(axis=1) < 1e-9 + rounding).all():
                return cuts + step * np.isfinite(self.log_density(cuts + step))[:, None]
            step /= np.maximum(np.abs(step).max(axis=1, keepdims=True) / 3, 1)
            for _ in range(60):
                reached = self.log_density(cuts + step)
                if not (worse := ~(reached >= height - rounding)).any():
                    break
                step[worse] /= 2
            cuts, height = cuts + step, reached
        return cuts
