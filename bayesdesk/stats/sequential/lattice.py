"""A trial of counts, solved exactly: backwards for prediction, and forwards for error rates.

Both ways rest on P(earlier count | later count), which depends on neither prior nor truth. So
the prior is needed at the final size alone, and one pass forwards serves every truth.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import special

from bayesdesk.progress import Progress, share, unwatched
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.sequential.design import Boundary, Design, Range, Seen, TrialModel
from bayesdesk.stats.sequential.rules import CONTINUE, FUTILE, SUCCESS, Rules, Sizes
from bayesdesk.stats.sequential.sampling import Exposure, Patients

if TYPE_CHECKING:
    from bayesdesk.stats.sequential.counted import Counted

_RULED_OUT = -1e9  # stands for log 0, whose differences would be NaN
_QUICK_CELLS = 50_000  # possible final results
_MOST_UNLISTED = 1e-6  # of a prediction for two rates


class _Exits(NamedTuple):
    """Every result that ends the trial."""

    ending: Array  # 2 × its stage, + 1 if it succeeds
    log_ways: Array  # of reaching it without having stopped
    statistics: Array  # treatment's two columns, then control's


class Lattice(Design):
    model: "Counted"

    def __init__(self, model: "Counted", rules: Rules) -> None:
        self.model, self.rules, self.sampling = model, rules, model.sampling
        self.final = rules.stages[-1]
        self._end: tuple[Array, Array] | None = None
        self._verdicts: list[Array] | None = None
        self._boundaries: list[list[Boundary]] | None = None
        self._exits: _Exits | None = None

    def _at_end(self, progress: Progress) -> tuple[Array, Array]:
        """The log probability of each final result, and [whether it succeeds, whether it fails]."""
        if self._end is None:
            table = self.model.table(self.final, self.rules.final_targets, progress)
            wins = self.rules.succeeds(table.posterior.__getitem__)
            self._end = _finite(table.log_chance), np.array([wins, ~wins], dtype=float)
        return self._end

    def can_succeed(self, progress: Progress = unwatched) -> bool:
        return bool(self._at_end(progress)[1][0].any())

    # Prediction

    @property
    def is_slow_to_predict(self) -> bool:
        treated, controls = (len(self.sampling.counts(size)) for size in self.final)
        return self._end is None and treated * controls > _QUICK_CELLS

    def predictive(self, sizes: Sizes, seen: Seen, progress: Progress = unwatched) -> Range:
        return self._predict(self.model, self._at_end(progress)[0], sizes, seen)

    def assurance(self, other: TrialModel, progress: Progress = unwatched) -> float:
        assert isinstance(other, type(self.model))
        other = replace(other, sampling=self.sampling)
        self._at_end(share(progress, 0, 0.5))
        counts = self.sampling.counts(self.final[0]), self.sampling.counts(self.final[1])
        logs = other.outcomes(counts, self.final, (), share(progress, 0.5, 1)).log_chance
        return self._predict(other, _finite(logs), (0, 0), (0, 0))[0]

    @quiet
    def _predict(self, model: "Counted", logs: Array, sizes: Sizes, seen: Seen) -> Range:
        """P(final | now) ∝ P(final) × P(now | final)."""
        counts = np.array([seen[0]]), np.array([seen[1]])
        treated, controls = map(self.sampling.log_earlier, counts, sizes, self.final)
        logs = logs + treated.T + controls
        top = max(logs.max(), _RULED_OUT)
        fates = (np.exp(logs - top) * self._at_end(unwatched)[1]).sum(axis=(1, 2))
        listed, fates = top + np.log(fates.sum()), np.nan_to_num(fates / fates.sum())
        if isinstance(self.sampling, Exposure):
            whole = model.outcomes(counts, sizes).log_chance[0, 0]
            if self.final[1] and not listed > whole - _MOST_UNLISTED:
                return np.nan, np.nan
            fates = self._with_unlisted(fates[:, None, None], listed, whole).ravel()
        elif listed < _RULED_OUT / 2:
            return np.nan, np.nan
        return float(fates[0]), float(fates[1])

    def _with_unlisted(self, fates: Array, log_listed: Array, log_whole: Array) -> Array:
        """With one count, those past the end of the list fare as the last one does."""
        if not self.final[1]:
            rest = -np.expm1(np.minimum(log_listed - log_whole, 0))
            rest = np.where(rest > 1e-11, rest, 0)  # less than that is rounding
            fates = fates * (1 - rest) + self._at_end(unwatched)[1][:, -1:] * rest
        return np.where(np.isfinite(log_whole), fates, np.nan)

    def _back(self, logs: Array, fates: Array, before: float, after: float) -> tuple[Array, Array]:
        """The same two tables at an earlier size of the arm that is their first axis."""
        if after - before == 1 and isinstance(self.sampling, Patients):
            log_shares = np.log(np.arange(1, after + 1) / after)[:, None]
            without, with_event = logs[:-1] + log_shares[::-1], logs[1:] + log_shares
            log_odds = with_event - without
            fates = (
                special.expit(log_odds) * fates[:, 1:] + special.expit(-log_odds) * fates[:, :-1]
            )
            return np.logaddexp(without, with_event), fates
        # Each row is scaled by itself, so that results which the prior finds absurd keep digits.
        tops = logs.max(axis=1, keepdims=True)
        steps = self.sampling.log_earlier(self.sampling.counts(before), before, after) + tops.T
        largest = steps.max(axis=1, keepdims=True)
        steps, chances = np.exp(steps - largest), np.exp(logs - tops)
        totals = np.maximum(steps @ chances, 1e-305)
        return np.log(totals) + largest, steps @ (chances * fates) / totals

    # The verdict on every result at every stage

    @quiet
    def verdicts(self, progress: Progress = unwatched) -> list[Array]:
        if self._verdicts is not None:
            return self._verdicts
        rules, stages, targets = self.rules, self.rules.stages, self.rules.look_targets
        logs, fates = self._at_end(share(progress, 0, 0.5))
        found = [np.where(fates[0] > 0, SUCCESS, FUTILE)]
        open_ended = isinstance(self.sampling, Exposure)
        for done, (before, after) in enumerate(zip(stages[-2::-1], stages[:0:-1], strict=True)):
            part = share(progress, 0.5 + done / len(stages) / 2, 0.5 + (done + 1) / len(stages) / 2)
            part(0)
            table = self.model.table(before, targets, part) if targets or open_ended else None
            if rules.predicts:
                if before[0] != after[0]:
                    logs, fates = self._back(logs, fates, before[0], after[0])
                if before[1] != after[1]:
                    logs, fates = self._back(logs.T, fates.swapaxes(1, 2), before[1], after[1])
                    logs, fates = logs.T, fates.swapaxes(1, 2)
                now = fates
                if table and open_ended:
                    now = self._with_unlisted(fates, logs, table.log_chance)
            else:
                now = np.zeros((2, *(len(self.sampling.counts(size)) for size in before)))
            found.append(rules.at_look((table.posterior if table else {}).__getitem__, *now))
        self._verdicts = found[::-1]
        return self._verdicts

    def boundaries(self, progress: Progress = unwatched) -> list[list[Boundary]]:
        if self._boundaries is None:
            open_ended = isinstance(self.sampling, Exposure)
            self._boundaries = [
                [_boundary(column, open_ended) for column in verdict.T]
                for verdict in self.verdicts(progress)
            ]
        return self._boundaries

    def boundary(self, stage: int, seen: Seen, progress: Progress = unwatched) -> Boundary | None:
        each = self.boundaries(progress)[stage]
        return each[int(seen[1])] if seen[1] < len(each) else None

    # Error rates

    def _forward(self, going: Array, before: float, after: float) -> Array:
        """P(not yet stopped | count) at a later size of the arm that is the first axis."""
        if after - before == 1 and isinstance(self.sampling, Patients):
            # The newest patient is one of k events in n with probability k / n.
            shares = (np.arange(1, after + 1) / after)[:, None]
            later = np.zeros((len(going) + 1, going.shape[1]))
            later[1:] = shares * going
            later[:-1] += shares[::-1] * going
            return later
        return (
            np.exp(self.sampling.log_earlier(self.sampling.counts(before), before, after)).T @ going
        )

    @quiet
    def _find_exits(self, progress: Progress) -> _Exits:
        verdicts, stages = self.verdicts(share(progress, 0, 0.8)), self.rules.stages
        going, parts = np.ones(verdicts[0].shape), []
        for stage, verdict in enumerate(verdicts):
            progress(0.8 + 0.2 * stage / len(stages))
            before, after = stages[max(stage - 1, 0)], stages[stage]
            if before[0] != after[0]:
                going = self._forward(going, before[0], after[0])
            if before[1] != after[1]:
                going = self._forward(going.T, before[1], after[1]).T
            cells = (going * verdict).nonzero()
            parts.append((*cells, going[cells], verdict[cells]))
            going = going * (verdict == CONTINUE)
        treated, controls, reached, ends = map(np.concatenate, zip(*parts, strict=True))
        at = np.repeat(np.arange(len(stages)), [len(part[0]) for part in parts])
        arms = list(zip((treated, controls), np.array(stages, dtype=float)[at].T, strict=True))
        return _Exits(
            2 * at + (ends == SUCCESS),
            np.log(reached) + sum(self.sampling.log_ways(*arm) for arm in arms),
            np.hstack([self.sampling.statistics(*arm) for arm in arms]),
        )

    def endings(self, truths: Array, progress: Progress = unwatched) -> Array:
        if self._exits is None:
            self._exits = self._find_exits(share(progress, 0, 0.8))
        exits, stages, found = self._exits, len(self.rules.stages), []
        natural = np.vstack([self.sampling.natural(z) for z in self.sampling.scale.to_z(truths.T)])
        for done, truth in enumerate(natural.T):
            progress(0.8 + 0.2 * done / len(truths))
            chances = np.exp(exits.log_ways + exits.statistics @ truth)
            found.append(np.bincount(exits.ending, chances, 2 * stages))
        return np.reshape(found, (len(truths), stages, 2))


def _finite(logs: Array) -> Array:
    return np.where(np.isfinite(logs), logs, _RULED_OUT)


def _boundary(verdicts: Array, open_ended: bool) -> Boundary:
    """The runs of each verdict along the treated arm's counts."""
    starts = [0, *((verdicts[1:] != verdicts[:-1]).nonzero()[0] + 1).tolist()]
    most = np.inf if open_ended else len(verdicts) - 1
    ends = [*(start - 1 for start in starts[1:]), most]
    runs: dict[int, list[Range]] = {FUTILE: [], CONTINUE: [], SUCCESS: []}
    for start, end in zip(starts, ends, strict=True):
        runs[int(verdicts[start])].append((start, end))
    return Boundary(tuple(runs[FUTILE]), tuple(runs[SUCCESS]), (0, most))
