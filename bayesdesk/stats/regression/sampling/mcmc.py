"""Markov chains, for posteriors that no t is near enough to. They run until their checks pass."""

from collections.abc import Callable
from functools import partial

import numpy as np

from bayesdesk.progress import Progress, share
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.regression.fit import LEAST_EFFECTIVE, Draws, Method
from bayesdesk.stats.regression.model import RegressionModel
from bayesdesk.stats.regression.refusal import NoFit
from bayesdesk.stats.regression.sampling.bridge_sampling import bridged_evidence
from bayesdesk.stats.regression.sampling.chains import CHAINS, Chains
from bayesdesk.stats.regression.sampling.convergence import r_hat_and_effective
from bayesdesk.stats.regression.sampling.laplace import Laplace
from bayesdesk.stats.regression.sampling.moves import (
    Hamiltonian,
    Independence,
    RandomWalk,
    Scaling,
    Shear,
)

MOST_R_HAT = 1.01  # as Vehtari and others (2021) recommend
_WARM_UP = (30, 40, 60, 40)  # sweeps; the moves learn from each stage but the last
_FIRST_CHECK, _MOST_KEPT = 256, 1024  # sweeps
_MOST_WORK = 1e8  # in evaluations of one row for all the chains: about half a minute
_OVERHEAD = 400  # of one evaluation, in rows
_JUMPS_FOR_T = 4  # in a sweep, taken in turn

Move = Callable[[bool, Progress], None]


class _Sweeps:
    def __init__(self, chains: Chains) -> None:
        self.chains, laplace = chains, chains.laplace
        self.moves: list[Move] = []
        self.in_turn: list[Move] = []
        self.learners: list[Hamiltonian | Shear] = []
        self.count = 0
        hamiltonian = Hamiltonian(chains) if chains.smooth.any() else None
        if hamiltonian:
            self.moves.append(hamiltonian)
            self.learners.append(hamiltonian)
            if chains.model.family.separation:
                self.moves += [Scaling(chains)] * (6 if chains.model.shrunk else 2)
        for slot in laplace.positives:
            low, median, high = laplace.quantiles[slot][[12, 16, 20]].tolist()
            spread, alone = max((high - low) / 2, 1e-6), Shear(chains, slot)
            carry = partial(hamiltonian.carry, slot) if hamiltonian else alone
            jump = Independence(chains, slot, carry, (median, 1.5 * spread))
            jump.start()
            self.moves += [
                jump,
                RandomWalk(chains, slot, carry, spread),
                RandomWalk(chains, slot, alone, spread),
            ]
        for j in laplace.non_normal:
            shear = Shear(chains, j)
            jump = Independence(chains, j, shear, laplace.cavities[j])
            jump.start()
            self.learners.append(shear)
            if chains.smooth[j]:
                self.in_turn.append(jump)
            else:
                self.moves += [jump, RandomWalk(chains, j, shear, float(jump.spreads[:, 0].max()))]
        chains.heights = chains.height(chains.states)

    def __call__(self, tuning: bool, tick: Progress) -> None:
        turns = min(len(self.in_turn), _JUMPS_FOR_T)
        extra = [self.in_turn[(self.count * turns + k) % len(self.in_turn)] for k in range(turns)]
        for move in self.moves + extra:
            tick(0.0)
            move(tuning, tick)
        self.count += 1

    def warm_up(self, progress: Progress) -> None:
        for stage, length in enumerate(_WARM_UP):
            seen = []
            for _ in range(length):
                self(True, _held(progress, self.count / sum(_WARM_UP)))
                seen.append(self.chains.states.copy())
            self._rescue()
            for learner in self.learners if stage < len(_WARM_UP) - 1 else ():
                progress(self.count / sum(_WARM_UP))
                learner.learn(np.vstack(seen[length // 3 :]))

    def _rescue(self) -> None:
        """A chain that started in a wall of the likelihood, or past a limit, copies another."""
        chains = self.chains
        lost = ~np.isfinite(chains.heights)
        if chains.model.family.separation:
            lost |= chains.heights < np.median(chains.heights) - 30 - 3 * chains.laplace.size
        if not lost.all():
            others = chains.random.choice(np.flatnonzero(~lost), lost.sum())
            for values in (chains.states, chains.choices, chains.own, chains.heights):
                values[lost] = values[others]


@quiet
def run_chains(model: RegressionModel, progress: Progress) -> Draws:
    chains = Chains(Laplace(model, model.parts, _held(progress, 0)))
    sweep = _Sweeps(chains)
    sweep.warm_up(share(progress, 0, 0.15))
    # A family with sufficient statistics never visits its rows.
    separation = model.family.separation
    rows = _OVERHEAD + (len(separation.signed) if separation else 0)
    kept: list[tuple[Array, Array]] = []
    done, wanted, thinning, start = 0, _FIRST_CHECK, 1, 0.15
    while True:
        stage, first, before = share(progress, start, (1 + start) / 2), done, chains.evaluations
        while done < wanted:
            sweep(False, _held(stage, (done - first) / (wanted - first)))
            done += 1
            if done % thinning == 0:
                kept.append((chains.states.copy(), chains.choices.copy()))
            if len(kept) == _MOST_KEPT:
                kept, thinning = kept[1::2], 2 * thinning
        states, choices = (np.array(each) for each in zip(*kept, strict=True))
        start = (1 + start) / 2
        r_hat, effective = _worst(states, chains.laplace.unknown, _held(progress, start))
        if r_hat < MOST_R_HAT and effective >= LEAST_EFFECTIVE:
            break
        # R-hat's excess over 1 falls, and the effective size rises, in step with the length.
        longer = max(LEAST_EFFECTIVE / max(effective, 1), (r_hat - 1) / (MOST_R_HAT - 1))
        more = (chains.evaluations - before) / (done - first) * done * (longer - 1)
        if not (chains.evaluations + more) * rows < _MOST_WORK and (
            done > _FIRST_CHECK or not more * rows < 10 * _MOST_WORK
        ):
            detail = f"R-hat is {r_hat:.3f}, with {effective:,.0f} effective draws."
            raise NoFit("unreliable", detail=detail)
        wanted = int(done * min(max(1.15 * longer, 1.25), 4))
    count = len(kept) * CHAINS
    # Chain after chain, and with each unknown's draws together.
    states, choices = (each.T.reshape(-1, count).T for each in (states, choices))
    method = Method("mcmc", count, effective, r_hat=r_hat)
    log_evidence = bridged_evidence(model, states, choices, effective, _held(progress, 1))
    return Draws(
        states, choices, np.full(count, 1 / count), method, log_evidence, count / effective
    )


def _worst(states: Array, unknown: Array, tick: Progress) -> tuple[float, float]:
    checks = []
    for slot in unknown.nonzero()[0].tolist():
        tick(0.0)
        checks.append(r_hat_and_effective(states[..., slot]))
    r_hats, sizes = np.array(checks).T
    return float(r_hats.max()), float(sizes.min())


def _held(progress: Progress, done: float) -> Progress:
    """Progress for work that must stay open to Cancel, but has nothing new to report."""
    return share(progress, done, done)
