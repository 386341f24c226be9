"""Many Markov chains that move in step, and the Metropolis rule that every move goes through."""

import numpy as np

from bayesdesk.stats.distributions.families import StudentT
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.qmc import SEED
from bayesdesk.stats.regression.sampling.expectation_propagation import initial_site
from bayesdesk.stats.regression.sampling.laplace import Laplace
from bayesdesk.stats.regression.sampling.transport import transport

CHAINS = 64  # they move as one array, so that Python's overhead is shared
_NORMAL = 1e12  # the degrees of freedom of a t that is a normal


class Chains:
    """The present state of every chain.

    A coefficient is `smooth` if its prior is flat, normal, shrunk or a t, and so has a gradient.
    The log prior of an unknown that only its own moves change is kept in `own`, to save time.
    """

    def __init__(self, laplace: Laplace) -> None:
        self.laplace, self.model = laplace, laplace.model
        self.random = np.random.default_rng(SEED)
        self.evaluations = 0  # of the likelihood, for all the chains at once
        parts = self.model.parts[: self.model.size]
        curves = [each[0].curve if len(each) == 1 else None for each in parts]
        students = {j: curve for j, curve in enumerate(curves) if isinstance(curve, StudentT)}
        self.smooth = laplace.free.copy()
        self.smooth[[j for j in laplace.non_normal if j not in students]] = False
        self._centres, self._precisions = np.zeros((2, len(curves)))
        self._dfs = np.full(len(curves), _NORMAL)
        for j in self.smooth.nonzero()[0].tolist():
            centre, spread = initial_site(parts[j])
            if j in students:
                centre, spread, self._dfs[j] = (
                    students[j].location,
                    students[j].spread,
                    students[j].df,
                )
            self._centres[j], self._precisions[j] = centre, spread**-2.0
        self.states = transport(laplace, self.random.standard_normal((CHAINS, laplace.size)))[
            0
        ].copy("C")
        self.choices = np.zeros(self.states.shape, np.int16)
        self.own = np.zeros(self.states.shape)
        self.heights = np.full(CHAINS, -np.inf)

    @property
    def normal_precisions(self) -> Array:
        """The precisions of the priors that hold a coefficient however far it strays."""
        return np.where(self._dfs == _NORMAL, self._precisions, 0)

    def has_plain(self, slot: int) -> bool:
        """Whether an SD, or the shrinkage, has a belief of one curve. Any move may change it."""
        first, *others = self.model.parts[slot]
        return first.curve is not None and not others

    def height(self, states: Array) -> Array:
        """The log posterior, without what `own` holds."""
        self.evaluations += 1
        squares = (states[:, : self.model.size] - self._centres) ** 2 * self._precisions
        logs = np.log1p(squares / self._dfs) @ (self._dfs + 1) / -2
        for slot in filter(self.has_plain, (*self.model.sds, self.model.shrinkage)):
            logs += self.model.parts[slot][0].log_density(states[:, slot])
        return logs + self.model.log_shrunk(states) + self.model.log_likelihood(states)

    def gradient(self, states: Array) -> Array:
        """The log posterior's gradient in β. It is right for the smooth coefficients."""
        self.evaluations += 1
        model, beta = self.model, states[:, : self.model.size]
        offsets = beta - self._centres
        pulls = offsets * self._precisions
        pulls *= (self._dfs + 1) / (self._dfs + offsets * pulls)
        if shrunk := model.shrunk:
            pulls[:, shrunk] = (
                beta[:, shrunk] * model.spreads**2 * np.exp(-2 * states[:, [model.shrinkage]])
            )
        return model.family.gradient(*model.split(states)) - pulls

    def log_own(self, slot: int, values: Array, choices: Array) -> Array:
        """What `own` would hold for these values of one unknown."""
        parts = self.model.parts[slot]
        if self.has_plain(slot) if self.model.is_log(slot) else self.smooth[slot]:
            return np.zeros(CHAINS)
        if len(parts) == 1:
            return parts[0].log_density(values)
        logs = np.empty(CHAINS)
        for index in set(choices.tolist()):
            part, chosen = parts[index], choices == index
            logs[chosen] = part.log_weight + (part.log_density(values[chosen]) if part.curve else 0)
        return logs

    def consider(
        self,
        states: Array,
        log_ratios: Array,
        slot: int | None = None,
        choices: Array | None = None,
    ) -> Array:
        """Accept or refuse each new state, and say which were accepted.

        `log_ratios` corrects for the proposal. `slot` is the unknown, if any, whose `own` changes.
        """
        heights = self.height(states)
        if slot is not None:
            choices = self.choices[:, slot] if choices is None else choices
            own = self.log_own(slot, states[:, slot], choices)
            log_ratios = log_ratios + own - self.own[:, slot]
        taken = heights - self.heights + log_ratios > -self.random.standard_exponential(CHAINS)
        taken &= np.isfinite(heights)
        self.states[taken], self.heights[taken] = states[taken], heights[taken]
        if slot is not None and choices is not None:
            self.own[taken, slot], self.choices[taken, slot] = own[taken], choices[taken]
        return taken
