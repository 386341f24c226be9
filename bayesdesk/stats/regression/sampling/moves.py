"""The moves of the Markov chains. While `tuning`, each adjusts its step to what is accepted."""

from collections.abc import Callable

import numpy as np

from bayesdesk.progress import Progress
from bayesdesk.stats.numerics.arrays import Array, log_sum
from bayesdesk.stats.regression.design import triangle
from bayesdesk.stats.regression.sampling.chains import CHAINS, Chains
from bayesdesk.stats.regression.sampling.expectation_propagation import tilted

# The states after one unknown takes new values and others follow it, and the log Jacobian.
Carry = Callable[[Array], tuple[Array, Array]]

_MOST_LEAPS = 48  # leapfrog steps in one move; it bounds the time of a sweep


class Hamiltonian:
    """Hamiltonian Monte Carlo for the smooth coefficients, on scales that follow the dial."""

    def __init__(self, chains: Chains) -> None:
        self.chains, laplace = chains, chains.laplace
        self.columns = chains.smooth.nonzero()[0]
        self.gsvd = laplace.gsvd_of(chains.smooth[laplace.free], laplace.dial)
        self.centre = laplace.state[self.columns] + self.gsvd.centre
        self.axes = np.zeros((len(chains.smooth), len(self.columns)))
        self.axes[self.columns] = self.gsvd.axes
        self.inverse = np.linalg.inv(self.gsvd.axes)
        self.factor = np.eye(len(self.columns))
        self.step = max(len(self.columns), 1) ** -0.25

    def _given(self, states: Array) -> tuple[Array, Array]:
        return self.chains.laplace.given(self.gsvd, states)

    def scores(self, states: Array) -> Array:
        means, sds = self._given(states)
        return ((states[:, self.columns] - self.centre) @ self.inverse.T - means) / sds

    def learn(self, states: Array) -> None:
        """Stretch the axes to the shape of these draws, leaving out the wildest of them."""
        scores, size = self.scores(states), len(self.columns)
        scores -= np.median(scores, axis=0)
        lengths = np.linalg.norm(scores, axis=1)
        seen = np.atleast_2d(np.cov(scores[lengths <= 2.5 * np.median(lengths)].T))
        trust = len(states) / (len(states) + 5 * size)
        seen = trust * seen + (1 - trust) * np.diag(np.diag(seen)) + 1e-6 * np.eye(size)
        factor = np.linalg.cholesky(seen).T
        self.step *= min(np.exp(np.log(np.diag(self.factor) / np.diag(factor)).mean()), 1)
        self.factor = factor

    def __call__(self, tuning: bool, tick: Progress) -> None:
        chains, random = self.chains, self.chains.random
        states = chains.states.copy()
        sds = self._given(states)[1]
        # Steps of many sizes get through narrow places, and cannot fall into a rhythm.
        steps = self.step * (1.25 - 1.22 * random.random((CHAINS, 1)) ** 3)

        def kick() -> Array:
            tick(0.0)
            return steps * ((chains.gradient(states) @ self.axes * sds) @ self.factor.T)

        first = random.standard_normal(sds.shape)
        momenta = first + kick() / 2
        for left in reversed(range(min(int(1.7 / self.step) + 1, _MOST_LEAPS))):
            states[:, : chains.model.size] += (steps * momenta @ self.factor * sds) @ self.axes.T
            momenta += kick() / (1 if left else 2)
        taken = chains.consider(states, (first**2 - momenta**2).sum(axis=1) / 2)
        if tuning:
            self.step *= np.exp((taken.mean() - 0.85) / 2)

    def carry(self, slot: int, values: Array) -> tuple[Array, Array]:
        """Change the SD or the shrinkage while each chain keeps its scores."""
        before, states = self.chains.states, self.chains.states.copy()
        states[:, slot] = values
        means, sds = self._given(states)
        along = means + sds * self.scores(before)
        states[:, self.columns] = self.centre + along @ self.gsvd.axes.T
        return states, np.log(sds / self._given(before)[1]).sum(axis=1)


class Shear:
    """Carries the smooth coefficients along with one unknown, so that the fit changes least.

    Half the chains go the way that suits the middle of the posterior, and half its far tail.
    """

    def __init__(self, chains: Chains, slot: int) -> None:
        self.chains, self.slot = chains, slot
        self.directions = np.zeros((2, chains.states.shape[1]))
        self.is_log = chains.model.is_log(slot)
        if not self.is_log:
            laplace = chains.laplace
            rows = np.zeros((len(laplace.rows), len(laplace.free)))
            rows[:, laplace.free] = laplace.rows
            self.directions[:] = self._direction(rows, laplace.precisions)

    def _direction(self, rows: Array, precisions: Array) -> Array:
        others = [j for j in self.chains.smooth.nonzero()[0].tolist() if j != self.slot]
        r = triangle(np.vstack([rows, np.diag(np.sqrt(precisions))])[:, [*others, self.slot]])
        direction = np.zeros(self.chains.states.shape[1])
        direction[others] = -np.linalg.solve(r[:-1, :-1], r[:-1, -1])
        return direction

    def learn(self, states: Array) -> None:
        laplace, values = self.chains.laplace, states[:, self.slot]
        if self.is_log or not self.chains.smooth[self.slot]:
            return
        far = states[np.abs(values - np.median(values)).argmax()]
        precisions = np.maximum(self.chains.normal_precisions, 1e-6 * laplace.precisions)
        precisions[laplace.model.shrunk] = laplace.precisions[laplace.model.shrunk]
        rows = laplace.model.family.expand(*laplace.model.split(far))[2]
        self.directions[1] = self._direction(rows, precisions)

    def __call__(self, values: Array) -> tuple[Array, Array]:
        before = self.chains.states
        directions = self.directions[self.chains.random.integers(2, size=CHAINS)]
        states = before + (values - before[:, self.slot])[:, None] * directions
        states[:, self.slot] = values
        sds = self.chains.model.sds
        if self.is_log or not (sds and self.chains.has_plain(sds[0])):
            return states, np.zeros(CHAINS)
        return self._with_sd(states, directions)

    def _with_sd(self, states: Array, directions: Array) -> tuple[Array, Array]:
        """In half the chains, the SD and the others' scatter grow with the misfit.

        That is the way between believing the data and believing a prior that contradicts them.
        """
        chains, slot, model = self.chains, self.slot, self.chains.model
        rows = model.family.pooled
        assert rows is not None
        others = [j for j in chains.smooth.nonzero()[0].tolist() if j != slot]
        peak, lines = chains.laplace.state, [chains.states.copy(), states.copy()]
        for line in lines:
            line[:, others] = (peak + (line[:, slot] - peak[slot])[:, None] * directions)[:, others]
        before, after = (
            rows.squares_at(line[:, : model.size]) + rows.least_sd**2 for line in lines
        )
        logs = np.log(after / before) / 2 * chains.random.integers(2, size=CHAINS)
        states[:, others] += np.expm1(logs)[:, None] * (states - lines[1])[:, others]
        states[:, model.sds[0]] += logs
        return states, len(others) * logs


class RandomWalk:
    """Random-walk Metropolis for one unknown, within the part of its belief that it is in."""

    def __init__(self, chains: Chains, slot: int, carry: Carry, step: float) -> None:
        self.chains, self.slot, self.carry, self.step = chains, slot, carry, step
        self.movable = np.array([part.curve is not None for part in chains.model.parts[slot]])

    def __call__(self, tuning: bool, tick: Progress) -> None:
        chains, random = self.chains, self.chains.random
        movable = self.movable[chains.choices[:, self.slot]]
        steps = self.step * np.exp(random.uniform(-1, 1, CHAINS)) * random.standard_normal(CHAINS)
        taken = chains.consider(
            *self.carry(chains.states[:, self.slot] + steps * movable), self.slot
        )
        if tuning and movable.any():
            self.step *= np.exp((taken[movable].mean() - 0.45) / 2)


class Independence:
    """An independence sampler for one unknown, over all parts of its belief. It crosses peaks.

    Within a curve it comes from one of three Cauchy curves: at the prior, at what all else says,
    and at the compromise between the two.
    """

    _SHARES = np.array([0.6, 0.2, 0.2])

    def __init__(
        self, chains: Chains, slot: int, carry: Carry, cavity: tuple[float, float]
    ) -> None:
        self.chains, self.slot, self.carry = chains, slot, carry
        parts = chains.model.parts[slot]
        tilts = [tilted(part, *cavity) for part in parts]
        logs = np.array([[tilt.log_mass for tilt in tilts], [part.log_weight for part in parts]])
        self.chances = np.array([0.7, 0.25]) @ np.exp(logs - log_sum(logs)) + 0.05 / len(parts)
        self.limits = np.array([part.limits for part in parts])
        self.exact = np.array([part.curve is None for part in parts])
        marks = [
            [(tilt.mean, tilt.sd), part.outline or cavity, cavity]
            if part.curve
            else [(tilt.mean, 0)] * 3
            for part, tilt in zip(parts, tilts, strict=True)
        ]
        self.centres, self.spreads = np.moveaxis(np.array(marks, dtype=float), -1, 0)
        self.centres = (
            np.maximum(self.centres, chains.laplace.spans[slot][0])
            if chains.model.is_log(slot)
            else self.centres
        )
        self.spreads *= 0.7

    def _choose(self, chances: Array) -> Array:
        return chances.cumsum()[:-1].searchsorted(self.chains.random.random(CHAINS))

    def _log_density(self, values: Array, choices: Array) -> Array:
        spreads = self.spreads[choices]
        heights = spreads / (np.pi * (spreads**2 + (values[:, None] - self.centres[choices]) ** 2))
        return np.log(
            self.chances[choices] * np.where(self.exact[choices], 1, heights @ self._SHARES)
        )

    def start(self) -> None:
        """Scatter the chains over every part and curve, so that a failure to cross will show."""
        chains, slot = self.chains, self.slot
        choices = self._choose(self.chances)
        curve = self._choose(self._SHARES) * (not chains.model.is_log(slot))
        spreads = np.minimum(self.spreads[choices, curve], self.spreads[choices, 2])
        values = self.centres[choices, curve] + spreads * chains.random.standard_normal(CHAINS)
        possible = (values > self.limits[choices, 0]) & (values < self.limits[choices, 1])
        values = np.where(possible, values, self.centres[choices, 0])
        chains.states, chains.choices[:, slot] = self.carry(values)[0], choices
        chains.own[:, slot] = chains.log_own(slot, values, choices)

    def __call__(self, tuning: bool, tick: Progress) -> None:
        chains, slot = self.chains, self.slot
        choices, curve = self._choose(self.chances), self._choose(self._SHARES)
        offsets = self.spreads[choices, curve] * chains.random.standard_cauchy(CHAINS)
        values = self.centres[choices, curve] + offsets
        states, logs = self.carry(values)
        back = self._log_density(chains.states[:, slot], chains.choices[:, slot])
        chains.consider(states, logs + back - self._log_density(values, choices), slot, choices)


class Scaling:
    """A move that multiplies β and the shrinkage by one factor, which separation leaves free."""

    def __init__(self, chains: Chains) -> None:
        self.chains, self.step = chains, 0.3
        self.columns = chains.smooth.nonzero()[0]
        slot = chains.model.shrinkage
        self.slot = slot if chains.has_plain(slot) else None

    def __call__(self, tuning: bool, tick: Progress) -> None:
        chains, random = self.chains, self.chains.random
        logs = self.step * np.exp(random.uniform(-1, 1, CHAINS)) * random.standard_normal(CHAINS)
        states = chains.states.copy()
        states[:, self.columns] *= np.exp(logs)[:, None]
        if self.slot is not None:
            states[:, self.slot] += logs
        taken = chains.consider(states, len(self.columns) * logs)
        if tuning:
            self.step *= np.exp((taken.mean() - 0.45) / 2)
