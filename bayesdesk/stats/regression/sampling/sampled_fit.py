"""The posterior of a regression, read from weighted draws."""

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.density_estimation import (
    SampledMixture,
    estimate_density,
    exact_values,
)
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.numerics.arrays import Array, distinct_rows, log_sum, quiet, slices
from bayesdesk.stats.numerics.scales import DIFFERENCE, POSITIVE, REAL, Scale
from bayesdesk.stats.regression.checks.tail_indices import tail_indices
from bayesdesk.stats.regression.families.gaussian import Gaussian
from bayesdesk.stats.regression.fit import Draws, RegressionFit, band_levels, systematic_resample
from bayesdesk.stats.regression.model import RegressionModel
from bayesdesk.stats.regression.sampling import psis

_MOST_PIECES = 8  # of a distribution that are smoothed apart
_FOR_LONG_TABLES = 585  # draws
_PREVIEW_CELLS = 500_000  # observations × draws; about a millisecond to reweight
_LEAST_DIFFERENCE = 1e-10  # in risk; a narrower spike could not be integrated
_WHOLE = (-np.inf, np.inf)


class SampledFit(RegressionFit):
    for_plots = 4096  # draws
    few_rows = 200  # so few are worth all the draws
    _left_out: tuple[Array, Array, Array] | None = None

    def __init__(self, model: RegressionModel, draws: Draws) -> None:
        super().__init__(model)
        self.draws, self.method = draws, draws.method

    @property
    def log_evidence(self) -> float:
        return self.draws.log_evidence

    @lazy
    def _powers(self) -> Array:
        return tail_indices(self.model)

    def combination(self, row: Array, scale: Scale = REAL) -> Distribution:
        used = row.nonzero()[0]
        z = self.draws.states[:, used] @ row[used]
        return self._distribution(z, scale, used, row[None, used])

    def plus_residual(self, row: Array) -> Distribution:
        states, weights = self.draws.states, self.draws.weights
        assert isinstance(self.family, Gaussian)
        slot = self.model.sds[self.family.group_of(row)]
        means, noise = states[:, : len(row)] @ row, _noise(len(states)) * np.exp(states[:, slot])
        power = min(self._powers[slot], self._powers[row.nonzero()[0]].min(initial=np.inf))
        z = np.concatenate([means + noise, means - noise])
        return estimate_density(z, np.tile(weights, 2), REAL, _WHOLE, power)

    def average_difference(
        self, treated: Array, untreated: Array, weights: Array, progress: Progress = unwatched
    ) -> Distribution:
        if self.family.mean_scale is REAL:
            return super().average_difference(treated, untreated, weights)
        differences = self.differences(treated, untreated, weights, progress)
        changes = distinct_rows(treated - untreated)[0]
        used = np.flatnonzero(changes.any(axis=0))
        z = np.clip(DIFFERENCE.to_z(differences), -30, 30)
        # Where every risk is all but 0 or 1, the draws make a spike too narrow to integrate.
        z = np.sign(z) * np.maximum(np.abs(z), _LEAST_DIFFERENCE * np.linspace(0.1, 1, len(z)))
        return self._distribution(z, DIFFERENCE, used, changes[:, used], signs_only=True)

    @lazy
    def _differences(self) -> dict[int, Array]:
        return {}

    def differences(
        self, treated: Array, untreated: Array, weights: Array, progress: Progress
    ) -> Array:
        """The average difference at each state. It is kept for the previews that reweight it."""
        key = hash((treated.tobytes(), untreated.tobytes(), weights.tobytes()))
        if key not in self._differences:
            rows, beta = (treated, untreated, weights), self.model.split(self.draws.states)[0]
            self._differences[key] = self.family.average_differences(*rows, beta, progress)
        return self._differences[key]

    def _positive(self, slot: int) -> Distribution:
        return self._distribution(
            self.draws.states[:, slot], POSITIVE, np.array([slot]), np.ones((1, 1))
        )

    @quiet
    def _distribution(
        self, z: Array, scale: Scale, used: Array, rows: Array, signs_only: bool = False
    ) -> Distribution:
        """The distribution of z, which is rows @ the `used` unknowns, or merely has their sign.

        Draws from different parts of their beliefs are smoothed apart, so that an exact value
        stays exact, a narrow peak stays narrow, and each part keeps its limits.
        """
        weights, power = (
            self.draws.weights,
            np.inf if signs_only else self._powers[used].min(initial=np.inf),
        )
        repeats = self.draws.repeats
        pieces: list[Distribution] = []
        shares = []
        for chosen, limits in self._pieces(used):
            if not (share := weights[chosen].sum()) > 1e-200:
                continue
            ends = np.where(rows[..., None] == 0, 0, rows[..., None] * limits)
            lower, upper = ends.min(axis=2).sum(axis=1).min(), ends.max(axis=2).sum(axis=1).max()
            exact = (limits[:, 0] == limits[:, 1]).all()
            if signs_only:
                exact = lower == upper == 0
                lower, upper = 0.0 if lower >= 0 else -np.inf, 0.0 if upper <= 0 else np.inf
            own = np.clip(z[chosen], lower, upper) if signs_only or not exact else z[chosen]
            if exact:
                pieces.append(exact_values(own, weights[chosen], scale))
            else:
                pieces.append(
                    estimate_density(own, weights[chosen], scale, (lower, upper), power, repeats)
                )
            shares.append(share)
        if len(pieces) == 1:
            return pieces[0]
        return SampledMixture(scale, tuple(pieces), np.log(shares) - np.log(sum(shares)))

    def _pieces(self, used: Array) -> list[tuple[Array | slice, Array]]:
        """Groups of draws, each with the lower and upper limits of the used unknowns in it."""
        tables = [np.array([part.limits for part in self.model.parts[j]]) for j in used]
        if all(len(table) == 1 for table in tables):
            return [(slice(None), np.array(tables).reshape(-1, 2))]
        choices = self.draws.choices[:, used]
        limits = np.stack([table[choices[:, k]] for k, table in enumerate(tables)], axis=1)
        exact = (limits[..., 0] == limits[..., 1]).all(axis=1)
        groups = np.where(exact, -1, distinct_rows(choices)[1])
        names, counts = np.unique(groups[~exact], return_counts=True)
        apart = names[np.argsort(-counts)[:_MOST_PIECES]]
        apart = np.intersect1d(apart, names[counts >= 200]) if len(names) > 1 else apart
        pieces: list[tuple[Array | slice, Array]] = []
        for chosen in [*(groups == name for name in apart), ~exact & ~np.isin(groups, apart)]:
            if chosen.any():
                own = limits[chosen]
                pieces.append(
                    (chosen, np.array([own[..., 0].min(axis=0), own[..., 1].max(axis=0)]).T)
                )
        # Draws in which every one of them is exact: those at 0 throughout, and the others.
        zero = exact & ~limits.any(axis=(1, 2))
        for chosen in (zero, exact & ~zero):
            if chosen.any():
                pieces.append((chosen, limits[chosen.argmax()]))
        return pieces

    def _part_weights(self, slot: int) -> Array:
        return np.bincount(
            self.draws.choices[:, slot], self.draws.weights, len(self.model.parts[slot])
        )

    def resampled(self, count: int) -> Array:
        """The indices of so many draws of equal weight."""
        # Opposite draws are taken in separate runs, or every choice might fall on the same side.
        order = np.argsort(np.arange(len(self.draws.weights)) % 2, kind="stable")
        return order[systematic_resample(self.draws.weights[order], count)]

    @lazy
    def _even(self) -> Array:
        return self.draws.states[self.resampled(self.for_plots)]

    def _enough_for(self, rows: int) -> tuple[Array, Array]:
        """States and their weights. The more rows there are, the less each needs."""
        if rows <= self.few_rows:
            return self.draws.states, self.draws.weights
        states = self._even[:: 1 if rows <= 5000 else self.for_plots // _FOR_LONG_TABLES]
        return states, np.full(len(states), 1 / len(states))

    def band(self, rows: Array, level: float) -> Array:
        places = np.minimum((band_levels(level) * self.for_plots).astype(int), self.for_plots - 1)
        found = np.empty((3, len(rows)))
        for some in slices(len(rows), 100):
            found[:, some] = np.sort(rows[some] @ self._even[:, : rows.shape[1]].T)[:, places].T
        return found

    def expected(self, rows: Array) -> Array:
        if self.family.mean_scale is REAL:
            return rows @ (self.draws.weights @ self.model.split(self.draws.states)[0])
        states, weights = self._enough_for(len(rows))
        beta = self.model.split(states)[0]
        found = np.empty(len(rows))
        for some in slices(len(rows), 100_000 // len(beta)):
            found[some] = self.family.means(rows[some], beta) @ weights
        return found

    def without_each(self, progress: Progress) -> tuple[Array, Array, Array]:
        self._left_out = self._left_out or self._psis_loo(progress)
        return self._left_out

    @lazy
    def inverse_likelihoods(self) -> tuple[Array, Array, Array]:
        """For previews: some draws, and for each observation at each, 1 / p and mean / p."""
        family, (rows, outcomes, _) = self.family, self.family.observations
        some = self.resampled(min(_PREVIEW_CELLS // len(rows), self.for_plots))
        logs, means = family.pointwise(
            family.x[rows], outcomes, *self.model.split(self.draws.states[some])
        )
        inverses = special.softmax(-logs, axis=1)  # only ratios within a row are used
        return some, inverses, inverses * means

    @quiet
    def _psis_loo(self, progress: Progress) -> tuple[Array, Array, Array]:
        """PSIS-LOO: each draw's weight is divided by the likelihood that it gives the patient."""
        family, (rows, outcomes, _) = self.family, self.family.observations
        table, index = distinct_rows(np.column_stack([family.x[rows], outcomes]))
        states, weights = self._enough_for(len(table) // 3)
        states, log_weights = states[weights > 0], np.log(weights[weights > 0])
        logs, predictions, failed = (
            np.empty(len(table)),
            np.empty(len(table)),
            np.zeros(len(table), bool),
        )
        for some in slices(len(table), 200_000 // len(states)):
            own, means = family.pointwise(
                table[some, :-1], table[some, -1], *self.model.split(states)
            )
            ratios = log_weights - own
            new = np.exp(ratios - log_sum(ratios))
            # Only one who changes the weights much can have given them a dangerous tail.
            uneven = psis.effective_size(new) < 0.8 * psis.effective_size(weights)
            if uneven.any():
                new[uneven], k = psis.pareto_smoothed(ratios[uneven])
                failed[some][uneven] = ~(k < psis.MOST_K) | (psis.effective_size(new[uneven]) < 100)
            logs[some] = log_sum(np.log(new) + own)[:, 0]
            predictions[some] = (new * means).sum(axis=1)
            progress(some.stop / len(table))
        return logs[index], predictions[index], failed[index]


def _noise(count: int) -> Array:
    """Evenly spread normal scores, in an order that owes nothing to that of the draws."""
    return special.ndtri((np.arange(count) + 0.5) * (5**0.5 - 1) / 2 % 1)
