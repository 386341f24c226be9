"""A trial of means whose SD is unknown, from its looks to its end."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from bayesdesk.progress import Progress, share, unwatched
from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.scales import POSITIVE
from bayesdesk.stats.sequential.courses import Courses, pooled_courses
from bayesdesk.stats.sequential.design import Boundary, Design, Range, Seen, TrialModel
from bayesdesk.stats.sequential.rules import SUCCESS, Rules, Sizes
from bayesdesk.stats.sequential.sd_ending import Ending
from bayesdesk.stats.sequential.sd_stage import SdStage
from bayesdesk.stats.sequential.unknown_sd import Blends, is_closed_form
from bayesdesk.stats.sequential.verdicts import ERRORS, Stage, at_a_look

if TYPE_CHECKING:
    from bayesdesk.stats.sequential.estimated import Scattered

ending_of = lru_cache(maxsize=8)(Ending)  # designs that differ only in their looks share it


class _Look(SdStage):
    def __init__(self, model: "Scattered", rules: Rules, sizes: Sizes, ending: Ending) -> None:
        super().__init__(model, rules, sizes)
        self.ending = ending

    def _solve(self, blends: Blends) -> list[Stage]:
        if not self.rules.predicts:
            return at_a_look(self.rules, self._scan(blends, ERRORS, [], 1e-8), blends.chance, None)
        ahead, ending = blends.or_known(self.model.sd), self.ending
        table = ending.covering(ahead, np.arange(len(ahead.z)), ahead.z, np.exp(ahead.logs))
        [usual] = ending.at(np.array([self.model.sd]), blends.progress)
        scan = self._scan(ahead, ERRORS[::2], usual.middles_of_success(), 1e-4)
        return at_a_look(self.rules, scan, blends.chance, partial(ending.win, ahead, table))


class StudentPath(Design):
    model: "Scattered"

    def __init__(self, model: "Scattered", rules: Rules) -> None:
        self.model, self.rules, self.final = model, rules, rules.stages[-1]
        self._ending = ending_of(model, Rules((self.final,), rules.success))
        looks = (_Look(model, rules, sizes, self._ending) for sizes in rules.stages[:-1])
        self._stages: list[SdStage] = [*looks, self._ending]
        self._courses: Courses | None = None

    @property
    def is_slow_to_predict(self) -> bool:
        return not (is_closed_form(self.model.belief) or self._ending.wide_tables)

    def can_succeed(self, progress: Progress = unwatched) -> bool:
        return self._ending.likely_table(progress).has(SUCCESS)

    @quiet
    def predictive(self, sizes: Sizes, seen: Seen, progress: Progress = unwatched) -> Range:
        model, variance = self.model, self.model.unit_variance(sizes)
        if variance == np.inf and not model.belief.proper:
            return np.nan, np.nan
        x = model.estimate(sizes, seen) if variance < np.inf else self._ending.centres[0]
        shape = model.df(sizes), variance, np.array([seen[2]])
        win = self._ending.one_win(Blends(model.belief, model.sd_belief, *shape, progress), x)
        return win, 1 - win

    @quiet
    def assurance(self, other: TrialModel, progress: Progress = unwatched) -> float:
        if type(other) is not type(self.model):  # it has two SDs, or a prior on a group
            return self.model.widened().design(self.rules).assurance(other, progress)
        belief = self.model.expected_estimate(other, self.final)
        if belief is None:
            return np.nan
        sd_belief = getattr(other, "sd_belief", None) or point(POSITIVE, self.model.sd)
        before_data = Blends(belief, sd_belief, 0, np.inf, np.ones(1), progress)
        return self._ending.one_win(before_data, self._ending.centres[0])

    def boundary(self, stage: int, seen: Seen, progress: Progress = unwatched) -> Boundary:
        return self._stages[stage].boundary(seen[2] or self.model.sd, progress)

    def _each_stage(self, progress: Progress) -> Iterator[tuple[SdStage, Progress]]:
        for done, stage in enumerate(self._stages):
            yield stage, share(progress, done / len(self._stages), (done + 1) / len(self._stages))

    def boundaries(self, progress: Progress = unwatched) -> list[list[Boundary]]:
        """If the observed SD is the assumed one."""
        return [[each.boundary(self.model.sd, part)] for each, part in self._each_stage(progress)]

    def endings(self, truths: Array, progress: Progress = unwatched) -> Array:
        if self._courses is None:
            tables = [each.likely_table(part) for each, part in self._each_stage(progress)]
            dfs, variances = np.array([(each.df, each.variance) for each in self._stages]).T
            distances, observed = (self.model.sd * each for each in pooled_courses(dfs, variances))

            def limits(stage: int, some: Array) -> tuple[Array, Array]:
                edges, verdicts = tables[stage].at(observed[stage, some])
                return edges - distances[stage, some, None], verdicts

            self._courses = Courses(limits, len(tables), self.model.sd * variances[-1] ** 0.5)
        effects = [self.model.estimate(self.final, tuple(truth)) for truth in truths.tolist()]
        return np.array([self._courses.endings(effect) for effect in effects])
