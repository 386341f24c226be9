"""Laplace's normal approximation to the posterior. It guides the samplers, and is never shown."""

import numpy as np
from scipy import special

from bayesdesk.progress import Progress
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet
from bayesdesk.stats.regression.design import triangle
from bayesdesk.stats.regression.gsvd import GSVD
from bayesdesk.stats.regression.model import RegressionModel
from bayesdesk.stats.regression.parts import PriorComponent
from bayesdesk.stats.regression.posterior_mode import posterior_mode
from bayesdesk.stats.regression.refusal import NoFit
from bayesdesk.stats.regression.rule import LogLikelihood, rule_for
from bayesdesk.stats.regression.sampling.expectation_propagation import (
    SCORES,
    Tilted,
    initial_site,
    pooled,
    tilted,
)

# These only shape a proposal. The samplers' own checks decide whether its draws are used.
_ROUNDS = 8
_MOST_LUMPINESS = 4.0


class Laplace:
    """The approximation for these parts of the beliefs: one of each for a case, or else all.

    A prior that is not normal is replaced by a normal *site*, as in expectation propagation. The
    `dial` is the shrinkage if that is unknown, or else the smaller group's SD: the GSVD follows how
    the coefficients change with it.
    """

    def __init__(
        self, model: RegressionModel, parts: list[list[PriorComponent]], progress: Progress
    ) -> None:
        self.model, self.parts, of_beta = model, parts, parts[: model.size]
        self.unknown = np.array([len(each) > 1 or each[0].value is None for each in parts])
        self.free = self.unknown[: model.size]
        self.groups = dict(zip(model.sds, model.family.groups, strict=True))
        self.sds = sorted(self.groups, key=lambda slot: self.groups[slot].count)
        self.positives = [slot for slot in (model.shrinkage, *self.sds) if self.unknown[slot]]
        self.dial = self.positives[0] if self.positives else None
        self.non_normal = [
            j for j, each in enumerate(of_beta) if len(each) > 1 or not each[0].is_gaussian
        ]
        self.centres, spreads = np.array([initial_site(each) for each in of_beta]).T
        self.precisions = np.where(self.free, 1 / np.where(spreads > 0, spreads, 1.0) ** 2, 0)
        self.state = np.append(self.centres, self._first_positives())
        # What all else says of each non-normal coefficient, and each of its parts in that light.
        self.cavities: dict[int, tuple[float, float]] = {}
        self.tilts: dict[int, list[Tilted]] = {}
        self.quantiles: dict[int, Array] = {}  # of the log SD and log shrinkage, at SCORES
        for left in reversed(range(_ROUNDS)):
            self._settle(progress)
            if self._revise(last=not left):
                break

    @property
    def beta(self) -> Array:
        return self.state[: self.model.size]

    def _first_positives(self) -> list[float]:
        model, pooled = self.model, self.model.family.pooled
        log_sd = np.log(pooled.typical_sd) if pooled else 0.0
        self.spans = dict.fromkeys(model.sds, pooled.log_sd_span(log_sd)) if pooled else {}
        firsts = dict.fromkeys(model.sds, log_sd)
        firsts[model.shrinkage], self.spans[model.shrinkage] = model.shrinkage_span(log_sd)
        return [
            first if self.unknown[slot] else max(self.parts[slot][0].limits[0], self.spans[slot][0])
            for slot, first in firsts.items()
        ]

    def _settle(self, progress: Progress) -> None:
        """Find the mode for the present sites, SD and shrinkage."""
        model, state = self.model, self.state
        self.precisions[model.shrunk] = (model.spreads * np.exp(-state[model.shrinkage])) ** 2
        state[: model.size], self.gradient, self.rows = posterior_mode(
            model.family,
            *model.split(state),
            self.free,
            self.centres,
            self.precisions,
            progress,
        )
        self.gsvd = self.gsvd_of(np.ones(self.free.sum(), bool), self.dial)

    def gsvd_of(self, chosen: Array, dial: int | None) -> GSVD:
        """The GSVD of some free coefficients, as a change from `state`, with the others held."""
        beta = self.beta
        columns = self.free.nonzero()[0][chosen]
        roots, rows = np.sqrt(self.precisions[columns]), self.rows[:, chosen]
        targets = roots * (self.centres - beta)[columns]
        if dial in self.groups:
            # For each group: its rows of curvature, and beside them its misses, in SDs.
            scaled = {
                slot: np.column_stack([each.root[:, columns], each.target - each.root @ beta])
                * np.exp(-self.state[slot])
                for slot, each in self.groups.items()
            }
            square = np.zeros((len(columns) + 1, len(columns) + 1))
            reduced = triangle(scaled.pop(dial))
            square[: len(reduced)] = reduced
            scatter = self.groups[dial].squares * np.exp(-2 * self.state[dial])
            self._beyond = square[-1, -1] ** 2 + scatter
            rest = np.vstack([*scaled.values(), np.column_stack([np.diag(roots), targets])])
            return GSVD.of(square[:-1, :-1], square[:-1, -1], rest[:, :-1], aims=rest[:, -1])
        turned = np.isin(columns, self.model.shrunk) & (dial == self.model.shrinkage)
        rest = np.vstack([rows, np.diag(roots)[~turned]])
        pull = self.gradient[chosen] + roots * targets * ~turned
        return GSVD.of(np.diag(roots * turned), targets * turned, rest, pull)

    @quiet
    def _revise(self, last: bool) -> bool:
        """Move the sites, SD and shrinkage on, unless they have as good as settled."""
        moves, centres, precisions = [0.0], self.centres.copy(), self.precisions.copy()
        variances = np.zeros(len(self.free))
        variances[self.free] = (self.gsvd.axes**2).sum(axis=1)
        for j in self.non_normal:
            peak, variance = self.state[j], variances[j]
            precision = max(1 / variance - precisions[j], 1e-8 / variance)
            centre = peak + precisions[j] * (peak - centres[j]) / precision
            self.cavities[j] = centre, precision**-0.5
            self.tilts[j] = [tilted(part, *self.cavities[j]) for part in self.parts[j]]
            mean, sd = pooled(self.tilts[j])
            sd = max(sd, 1e-3 * variance**0.5)
            precisions[j] = max(sd**-2 - precision, 1e-3 * sd**-2)
            centres[j] = mean + precision * (mean - centre) / precisions[j]
            moves += [abs(mean - peak) / sd, abs(np.log(sd**2 / variance)) / 2]
        medians = self.state.copy()
        for slot in self.positives:
            z = self.quantiles[slot] = self._quantiles(slot)
            low, medians[slot], high = z[[12, 16, 20]]
            moves.append(abs(medians[slot] - self.state[slot]) / max(high - low, 1e-9))
        if not np.isfinite(moves).all():
            raise NoFit("unreliable", detail="The posterior could not be located.")
        if last or max(moves) < 0.15:
            return True
        self.centres, self.precisions, self.state = centres, precisions, medians
        return False

    def _quantiles(self, slot: int) -> Array:
        log_f = self._log_likelihood(slot)
        rule = rule_for(self.parts[slot], log_f, self.state[slot], self.spans[slot], 14.0)
        if not len(rule.z):
            raise NoFit("ruled_out", detail="The prior allows no SD that these data could have.")
        logs = rule.log_weights + log_f(rule.z, rule.z)
        weights = np.exp(logs - log_sum(logs))
        curved = np.array([part.curve is not None for part in self.parts[slot]])[rule.part]
        if weights[curved & (rule.z == self.spans[slot][0])].sum() > 1e-3:
            raise NoFit("unsupported", detail="The prior of an SD has too much weight very near 0.")
        order = rule.z.argsort()
        # The ends of the panels close it off, since much of the mass may lie against a limit.
        ends = np.concatenate([rule.z, *(each.ravel() for each in rule.edges)])
        below = np.concatenate([[0], (weights[order].cumsum() - weights[order] / 2), [1]])
        return np.interp(special.ndtr(SCORES), below, [ends.min(), *rule.z[order], ends.max()])

    def _log_likelihood(self, slot: int) -> LogLikelihood:
        """The likelihood of a log SD or the log shrinkage, with the coefficients integrated out."""
        gsvd = self.gsvd
        if slot == self.model.shrinkage:
            count = len(self.model.shrunk)
            return lambda z, _: gsvd.log_integral(self.t(z), -np.inf) - count * z
        group = self.groups[slot]
        if slot == self.dial:
            return lambda z, _: (
                gsvd.log_integral(self.t(z)) - group.count * z - self.t(z) * self._beyond / 2
            )
        rows = group.root[:, self.free] * np.exp(-self.state[slot])
        df = group.count - ((rows @ gsvd.axes) ** 2).sum()
        squares = group.squares_at(self.beta)
        return lambda z, _: -df * z - squares * np.exp(-2 * z) / 2

    def is_lumpy(self, j: int) -> bool:
        """Whether this coefficient's prior and the data may leave a second peak, or a spike.

        A linear model can also explain a conflict away by a larger SD. To see that, the data's
        say is given the tails of a t, about least squares.
        """
        (part,), (tilt,) = self.parts[j], self.tilts[j]
        if part.curve is None or part.curve.log_concave or not part.proper:
            return False
        if tilt.lumpiness > _MOST_LUMPINESS:
            return True
        sds = [slot for slot in self.sds if self.unknown[slot]]
        if not (sds and (rows := self.groups[sds[0]]).df and rows.squares):
            return False
        centre, spread = self.cavities[j]
        spread *= min(rows.typical_sd / np.exp(self.state[sds[0]]), 1)
        other = tilted(part, centre, spread, max(rows.df, 3))
        apart = abs(other.mean - tilt.mean) > 0.5 * tilt.sd or other.sd > 2 * tilt.sd
        return bool(other.lumpiness > _MOST_LUMPINESS or apart)

    def t(self, z: Array) -> Array:
        """The GSVD's t, with the dial at z."""
        return np.exp(2 * np.clip(self.state[self.dial] - z, -200, 200))

    def given(self, gsvd: GSVD, states: Array) -> tuple[Array, Array]:
        """The means and SDs along a GSVD's axes, at each state's SD and shrinkage."""
        t = np.ones(len(states)) if self.dial is None else self.t(states[:, self.dial])
        # It is mainly the dial's ratio to the other SDs that shapes the posterior; they scale it.
        growth = np.ones(len(states))
        if others := self.positives[1:]:
            changes = (states[:, others] - self.state[others]).mean(axis=1)
            growth = np.exp(2 * np.clip(changes, -100, 100))
        means, variances = gsvd.given(t * growth)
        return means, np.sqrt(variances * growth[:, None])

    @property
    def size(self) -> int:
        return int(self.unknown.sum())
