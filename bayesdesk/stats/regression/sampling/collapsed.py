"""A collapsed proposal for a linear model with shrinkage and two SDs, which is too much for a grid.

Only those three are drawn from a t. Given them the coefficients are exactly normal, so the weights
stay even however many coefficients there are. Each draw costs a Cholesky factorisation.
"""

import numpy as np
from scipy import special

from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.numerics.arrays import Array, log_sum, slices
from bayesdesk.stats.numerics.qmc import student_points, uniform_points
from bayesdesk.stats.regression.sampling.expectation_propagation import SCORES
from bayesdesk.stats.regression.sampling.laplace import Laplace
from bayesdesk.stats.regression.sampling.psis import effective_size

# The sizes below set how well a proposal fits, and so the time. The checks decide on accuracy.
_DF = 3.0
_PILOTS, _PILOT = 3, 512
_JITTER = 1e-14  # of a precision's trace. It keeps far draws finite; their weights allow for it.


class CollapsedProposal:
    """log SDs and log shrinkage = shift + t points @ factor."""

    # These logs have exponential tails, which a t's outlast. So Pareto's k has nothing to find.
    is_bounded = True

    def __init__(self, laplace: Laplace, choices: Array, progress: Progress) -> None:
        self.laplace, self.model, self.choices = laplace, laplace.model, choices
        self.case, self.slots = self.model.case(choices), laplace.positives
        quantiles = np.array([laplace.quantiles[slot] for slot in self.slots])
        low, self.shift, high = quantiles[:, SCORES.searchsorted([-1, 0, 1])].T
        self.factor = np.diag(high - low)
        self._squares = self._sums_of_squares()
        for _ in range(_PILOTS):
            z, _states, logs = self.draw(_PILOT, progress)
            self.log_evidence = log_sum(logs) - np.log(_PILOT)
            weights = np.nan_to_num(special.softmax(logs))
            self.efficiency = float(effective_size(weights)) / _PILOT
            if self.efficiency > 0.02:
                self.shift = weights @ z
                self.factor = np.linalg.cholesky(np.cov(z.T, aweights=weights)).T

    def _sums_of_squares(self) -> dict[int | None, Array]:
        """[A b]'[A b], for each term |b - A w|² of the log posterior, where β = peak + axes @ w.

        By the slot whose square divides it, or None. On these axes, their sum is near the identity.
        """
        laplace, model = self.laplace, self.model
        peak, size = laplace.beta, len(laplace.free)
        own = np.sqrt(laplace.precisions)
        shrunk = np.zeros(size)
        own[model.shrunk], shrunk[model.shrunk] = 0, model.spreads
        terms: dict[int | None, tuple[Array, Array]] = {
            None: (np.diag(own), own * laplace.centres),
            model.shrinkage: (np.diag(shrunk), np.zeros(size)),
        }
        terms |= {slot: (each.root, each.target) for slot, each in laplace.groups.items()}
        found = {}
        for slot, (rows, aims) in terms.items():
            both = np.column_stack([rows[:, laplace.free] @ laplace.gsvd.axes, aims - rows @ peak])
            found[slot] = both[:, :-1].T @ both
        return found

    def draw(self, count: int, progress: Progress = unwatched) -> tuple[Array, Array, Array]:
        """The logs that were drawn from the t, the states, and the log of posterior / proposal."""
        laplace, gsvd = self.laplace, self.laplace.gsvd
        points, log_densities = student_points(count, len(self.slots), _DF)
        z = self.shift + points @ self.factor
        states = np.tile(laplace.state, (count, 1))
        states[:, self.slots] = near = np.clip(z, self.shift - 40, self.shift + 40)
        used = len(self.slots) + 1  # of the sequence's coordinates, by the t
        half = special.ndtri(uniform_points(count // 2, used + len(gsvd.axes))[:, used:])
        noise = np.stack([half, -half], axis=1).reshape(count, -1)
        logs = (noise**2 / 2 + HALF_LOG_TWO_PI).sum(axis=1) + gsvd.log_volume
        logs += np.log(np.diag(self.factor)).sum() - log_densities
        scales = np.column_stack(
            [np.exp(-2 * states[:, s]) if s is not None else np.ones(count) for s in self._squares]
        )
        squares = np.array(list(self._squares.values()))
        for some in slices(count, 200_000 // squares[0].size):
            progress(some.start / count)
            w, log_volumes = _normal_draws(np.tensordot(scales[some], squares, 1), noise[some])
            states[some, : self.model.size][:, laplace.free] += w @ gsvd.axes.T
            logs[some] += log_volumes
        logs += self.model.log_prior(states, self.case) + self.model.log_likelihood(states)
        return z, states, np.where((near == z).all(axis=1) & (logs < np.inf), logs, -np.inf)


def _normal_draws(systems: Array, noise: Array) -> tuple[Array, Array]:
    """From [P b], with P = L L': the draws P⁻¹ b + L'⁻¹ noise, and -log det L."""
    size = noise.shape[1]
    # With b as a last row, the factorisation also solves L y = b. The corner is never used.
    bordered = np.empty((len(noise), size + 1, size + 1))
    bordered[:, :, :-1], bordered[:, -1, -1] = systems.mT, 1e200
    diagonal = np.arange(size)
    bordered[:, diagonal, diagonal] += _JITTER * np.trace(systems, axis1=1, axis2=2)[:, None]
    lower = np.linalg.cholesky(bordered)
    w = lower[:, -1, :-1] + noise
    for j in reversed(range(size)):  # back substitution, which NumPy lacks for stacks
        w[:, j] /= lower[:, j, j]
        w[:, :j] -= lower[:, j, :j] * w[:, j, None]
    return w, -np.log(np.diagonal(lower, axis1=1, axis2=2)[:, :-1]).sum(axis=1)
