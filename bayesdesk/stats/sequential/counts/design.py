"""The sequential design for counts: a verdict on every result, and so its stopping boundaries."""

from dataclasses import replace

import numpy as np

from bayesdesk.progress import Progress, share, unwatched
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.sequential.counts.backward_induction import (
    RULED_OUT,
    Predictions,
    predictive_probability,
    step_back,
)
from bayesdesk.stats.sequential.counts.model import CountModel
from bayesdesk.stats.sequential.counts.operating_characteristics import StoppingPoints
from bayesdesk.stats.sequential.counts.sampling import PoissonSampling
from bayesdesk.stats.sequential.design import NO_DATA, Boundary, Design, Range, Seen, TrialModel
from bayesdesk.stats.sequential.rules import CONTINUE, FUTILE, SUCCESS, Rules, Sizes

_QUICK_CELLS = 50_000  # final results that the window waits for; no answer depends on it
_MOST_UNLISTED = 1e-6  # of a prediction for two rates, as docs/methods/planning.md states


class CountDesign(Design):
    model: CountModel

    def __init__(self, model: CountModel, rules: Rules) -> None:
        self.model, self.rules, self.sampling = model, rules, model.sampling
        self.final = rules.stages[-1]
        self._open_ended = isinstance(self.sampling, PoissonSampling)  # no count is the largest
        self._end: Predictions | None = None
        self._verdicts: list[Array] | None = None
        self._boundaries: list[list[Boundary]] | None = None
        self._stops: StoppingPoints | None = None

    def _at_end(self, progress: Progress = unwatched) -> Predictions:
        if self._end is None:
            table = self.model.table(self.final, self.rules.final_targets, progress)
            wins = self.rules.succeeds(table.posterior.__getitem__)
            self._end = Predictions(_finite(table.log_chance), np.array([wins, ~wins], dtype=float))
        return self._end

    def can_succeed(self, progress: Progress = unwatched) -> bool:
        return bool(self._at_end(progress).fates[0].any())

    # Predictive probability

    @property
    def is_slow_to_predict(self) -> bool:
        treated, controls = (len(self.sampling.counts(size)) for size in self.final)
        return self._end is None and treated * controls > _QUICK_CELLS

    def predictive(self, sizes: Sizes, seen: Seen, progress: Progress = unwatched) -> Range:
        return self._predict(self.model, self._at_end(progress), sizes, seen)

    def assurance(self, other: TrialModel, progress: Progress = unwatched) -> float:
        assert isinstance(other, CountModel)
        other = replace(other, sampling=self.sampling)
        fates = self._at_end(share(progress, 0, 0.5)).fates
        logs = other.table(self.final, (), share(progress, 0.5, 1)).log_chance
        return self._predict(other, Predictions(_finite(logs), fates), (0, 0), NO_DATA)[0]

    @quiet
    def _predict(self, model: CountModel, end: Predictions, sizes: Sizes, seen: Seen) -> Range:
        counts = np.array([seen.treatment]), np.array([seen.control])
        now = predictive_probability(self.sampling, end, counts, sizes, self.final)
        fates, listed = now.fates, now.log_chance.item()
        if self._open_ended:
            whole = model.outcomes(counts, sizes).log_chance
            if self.final[1] and not listed > whole.item() - _MOST_UNLISTED:
                return np.nan, np.nan
            fates = self._with_unlisted(now, whole)
        elif listed < RULED_OUT / 2:
            return np.nan, np.nan
        return fates[0].item(), fates[1].item()

    def _with_unlisted(self, listed: Predictions, log_whole: Array) -> Array:
        """The fates, where with one arm the counts past the list fare as its last one does."""
        fates = listed.fates
        if not self.final[1]:
            rest = -np.expm1(np.minimum(listed.log_chance - log_whole, 0))
            rest = np.where(rest > 1e-11, rest, 0)  # less than that is rounding
            fates = fates * (1 - rest) + self._at_end().fates[:, -1:] * rest
        return np.where(np.isfinite(log_whole), fates, np.nan)

    # Stopping boundaries

    @quiet
    def verdicts(self, progress: Progress = unwatched) -> list[Array]:
        """For each stage, FUTILE, CONTINUE or SUCCESS by [treatment events, control events]."""
        if self._verdicts is not None:
            return self._verdicts
        rules, stages, targets = self.rules, self.rules.stages, self.rules.look_targets
        now = self._at_end(share(progress, 0, 0.5))
        found = [np.where(now.fates[0] > 0, SUCCESS, FUTILE)]
        for done, (before, after) in enumerate(zip(stages[-2::-1], stages[:0:-1], strict=True)):
            part = share(progress, 0.5 + done / len(stages) / 2, 0.5 + (done + 1) / len(stages) / 2)
            part(0)
            table = self.model.table(before, targets, part) if targets or self._open_ended else None
            if rules.predicts:
                now = step_back(self.sampling, now, before, after)
                fates = now.fates
                if table and self._open_ended:
                    fates = self._with_unlisted(now, table.log_chance)
            else:
                fates = np.zeros((2, *(len(self.sampling.counts(size)) for size in before)))
            found.append(rules.at_look((table.posterior if table else {}).__getitem__, *fates))
        self._verdicts = found[::-1]
        return self._verdicts

    def boundaries(self, progress: Progress = unwatched) -> list[list[Boundary]]:
        if self._boundaries is None:
            self._boundaries = [
                [_boundary(column, self._open_ended) for column in verdict.T]
                for verdict in self.verdicts(progress)
            ]
        return self._boundaries

    def boundary(self, stage: int, seen: Seen, progress: Progress = unwatched) -> Boundary | None:
        each = self.boundaries(progress)[stage]
        return each[int(seen.control)] if seen.control < len(each) else None

    def stopping_probabilities(self, truths: Array, progress: Progress = unwatched) -> Array:
        if self._stops is None:
            verdicts, part = self.verdicts(share(progress, 0, 0.65)), share(progress, 0.65, 0.8)
            self._stops = StoppingPoints(self.sampling, self.rules.stages, verdicts, part)
        return self._stops.probabilities(truths, share(progress, 0.8, 1))


def _finite(logs: Array) -> Array:
    return np.where(np.isfinite(logs), logs, RULED_OUT)


def _boundary(verdicts: Array, open_ended: bool) -> Boundary:
    """The runs of each verdict along the treated arm's counts."""
    starts = [0, *((verdicts[1:] != verdicts[:-1]).nonzero()[0] + 1).tolist()]
    most = np.inf if open_ended else len(verdicts) - 1
    ends = [*(start - 1 for start in starts[1:]), most]
    runs: dict[int, list[Range]] = {FUTILE: [], CONTINUE: [], SUCCESS: []}
    for start, end in zip(starts, ends, strict=True):
        runs[int(verdicts[start])].append((start, end))
    return Boundary(tuple(runs[FUTILE]), tuple(runs[SUCCESS]), (0, most))
