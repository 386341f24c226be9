"""A trial of two means with an SD for each group, or with an unknown SD and a prior on a group.

Its boundaries are in the observed difference, and depend on the line that a result is on: the two
observed SDs and the control mean. They are solved on some lines, and interpolated between them.
"""

from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, share, unwatched
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.qmc import uniform_points
from bayesdesk.stats.numerics.scales import REAL
from bayesdesk.stats.regression.design import slices
from bayesdesk.stats.sequential.courses import COURSES, Courses, arm_courses
from bayesdesk.stats.sequential.design import Boundary, Design, Range, Seen, TrialModel
from bayesdesk.stats.sequential.edge_table import EdgeTable
from bayesdesk.stats.sequential.rules import SUCCESS, Rules, Sizes
from bayesdesk.stats.sequential.two_means_futures import Futures
from bayesdesk.stats.sequential.two_means_posterior import Posteriors
from bayesdesk.stats.sequential.unknown_sd import is_closed_form
from bayesdesk.stats.sequential.verdicts import (
    ERRORS,
    Scan,
    Stage,
    at_a_look,
    at_the_end,
    never_sure,
)

if TYPE_CHECKING:
    from bayesdesk.stats.sequential.estimated import TwoMeans

_DRAWS, _FEWER = 8192, 2048  # for a prediction that is shown, and for one that is interpolated
_AT_ONCE = 16_384  # draws, so that they stay in the processor's cache
# SEs from a target, between which predictive stops are looked for. Under a prior that says
# something, a result that is far too good fails again, and the window before that may be narrow.
_FEW = np.array([-20, -3, 0, 3, 20])
_MANY = np.array([-20, -9, -6, -4.5, -3, -1.5, 0, 1.5, 3, 4.5, 6, 9, 20])
_MOST_KEPT = 2000
_LOG_REACH = 14.0  # of an observed SD from the assumed one; beyond it, edges just scale with the SD


class _Stage:
    """The end, or with `end` a look."""

    def __init__(self, model: "TwoMeans", rules: Rules, sizes: Sizes, end: "_Stage | None") -> None:
        self.model, self.rules, self.sizes, self.end = model, rules, sizes, end
        self.centres = np.unique([target.value for target in rules.final_targets])
        dfs = model.dfs(sizes)
        self.sd_arms = [arm for arm in range(len(model.sd_beliefs)) if dfs[arm]]
        # Two standard errors of a log SD, within the range over which a quadratic follows an edge
        # to between 1e-4 and 2e-3 of its size.
        self.steps = np.clip((2 / np.array(dfs)[self.sd_arms, None]) ** 0.5, 0.15, 0.4)
        # Under priors with no unit, edges in SEs from a lone target go by the SDs' ratio alone.
        targets = {target.value for target in (*rules.final_targets, *rules.look_targets)}
        self.is_relative = model.has_no_unit and len(targets) == 1 and len(self.sd_arms) == 2
        if self.is_relative:
            self.sd_arms, self.steps = [0], self.steps.max(keepdims=True)
        self.has_level = model.borrows and sizes[1] > 0
        self.table = EdgeTable(len(self.sd_arms) + self.has_level)
        self._solved: dict[tuple[float, ...], Stage] = {}

    def _se(self, lines: Array) -> Array:
        return np.sqrt(sum(lines[arm] ** 2 / n for arm, n in enumerate(self.sizes) if n))

    @lazy
    def _level_unit(self) -> float:
        """The lattice's control means are two SEs apart, and further as they get unlikely."""
        return 6 * self.model.sds[1] / max(self.sizes[1], 1) ** 0.5

    def _coordinates(self, lines: Array) -> Array:
        ratios = lines[self.sd_arms] / np.array(self.model.sds)[self.sd_arms, None]
        if self.is_relative:
            ratios = ratios / (lines[1] / self.model.sds[1])
        found = np.clip(np.log(ratios), -_LOG_REACH, _LOG_REACH) / self.steps
        if self.has_level:
            level = 3 * np.arcsinh((lines[2] - self.model.control) / self._level_unit)
            found = np.vstack([found, level])
        return found

    def _lines(self, coordinates: Array) -> Array:
        lines = np.array([*self.model.sds, self.model.control])[:, None].repeat(len(coordinates), 1)
        lines[self.sd_arms] *= np.exp(coordinates.T[: len(self.sd_arms)] * self.steps)
        if len(self.model.sd_beliefs) == 1:
            lines[1] = lines[0]
        if self.has_level:
            lines[2] += self._level_unit * np.sinh(coordinates[:, -1] / 3)
        return lines

    @quiet
    def at(self, lines: Array, progress: Progress) -> tuple[Array, Array]:
        """The edges and verdicts on many lines, by [edge, line]. In SEs they hardly vary."""

        def solve(coordinates: Array) -> list[Stage]:
            nodes = self._lines(coordinates)
            pairs = zip(self._solve(nodes, _FEWER, progress), self._se(nodes), strict=True)
            return [Stage((each.edges - self.centres[0]) / se, each.verdicts) for each, se in pairs]

        edges, verdicts = self.table.at(self._coordinates(lines), solve)
        return self.centres[0] + edges * self._se(lines), verdicts

    @quiet
    def on(self, line: tuple[float, ...], progress: Progress) -> Stage:
        """On one line, without interpolation."""
        if line not in self._solved:
            if len(self._solved) > _MOST_KEPT:
                self._solved.clear()
            [self._solved[line]] = self._solve(np.array(line)[:, None], _DRAWS, progress)
        return self._solved[line]

    def _solve(self, lines: Array, draws: int, progress: Progress) -> list[Stage]:
        now, se = Posteriors(self.model, self.sizes, lines.T, progress), self._se(lines)

        def scan(errors: Array, more: list[float], close: float) -> Scan:
            around = (self.centres[:, None] + se[:, None, None] * errors).reshape(len(se), -1)
            between = np.tile([*(self.centres[1:] + self.centres[:-1]) / 2, *more], (len(se), 1))
            return Scan(np.sort(np.hstack([around, between])), se, close)

        if self.end is None:
            return at_the_end(self.rules, scan(ERRORS[::2], [], 1e-7), now.chance)
        if not self.rules.predicts:
            return at_a_look(self.rules, scan(ERRORS[::2], [], 1e-7), now.chance, None)
        win = partial(self.end.win, Futures(now, self.end.sizes, draws))
        # A strong prior may put the final boundary far from any target.
        edges = self.end.on(self.model.line(), progress).edges[1:-1]
        far = sorted(edges - self.centres[0], key=abs)[:1]
        more = [self.centres[0] + gap for gap in far if abs(gap) > 3 * se.min()]
        return at_a_look(
            self.rules, scan(_FEW if self.is_relative else _MANY, more, 8 / draws), now.chance, win
        )

    def win(self, futures: Futures, x: Array, lines: Array) -> Array:
        """The predictive probability of success here, for each earlier result."""
        progress, found = futures.now.progress, np.empty(len(x))
        for some in slices(len(x), _AT_ONCE // futures.count):
            progress(0)
            wins, logs = [], []
            for ends in futures.ends(x[some], lines[some]):
                figures = self.model.lines(self.sizes, *ends.lines.reshape(3, -1))
                edges, verdicts = self.at(figures, progress)
                past = (edges < ends.x.ravel()).sum(axis=0, keepdims=True)
                verdict = np.take_along_axis(verdicts, past, axis=0).reshape(ends.x.shape)
                wins.append(verdict == SUCCESS)
                logs.append(ends.log_weights)
            weights = special.softmax(np.hstack(logs), axis=1)
            found[some] = (weights * np.hstack(wins)).sum(axis=1)
        is_sure = len(self.on(self.model.line(), progress).verdicts) == 1
        return np.where(is_sure, found.round(12), never_sure(found))


@lru_cache(maxsize=8)  # designs that differ only in their looks share it
def _end_of(model: "TwoMeans", rules: Rules) -> _Stage:
    return _Stage(model, rules, rules.stages[-1], None)


class TwoMeansPath(Design):
    model: "TwoMeans"

    def __init__(self, model: "TwoMeans", rules: Rules) -> None:
        self.model, self.rules, self.final = model, rules, rules.stages[-1]
        self._end = _end_of(model, Rules((self.final,), rules.success))
        looks = (_Stage(model, rules, sizes, self._end) for sizes in rules.stages[:-1])
        self._stages = [*looks, self._end]
        self._courses: dict[float, Courses] = {}

    @property
    def is_slow_to_predict(self) -> bool:
        return not is_closed_form(self.model.belief)

    def can_succeed(self, progress: Progress = unwatched) -> bool:
        """With the assumed SDs, or with those of a lucky trial."""
        treated, control, level = self.model.line()
        lucky = np.exp(-2 * self._end.steps.max(initial=0))
        lines = ((treated * share, control * share, level) for share in (1.0, lucky))
        return any(self._end.on(line, progress).ranges(SUCCESS) for line in lines)

    @quiet
    def _win(self, model: "TwoMeans", sizes: Sizes, seen: Seen, progress: Progress) -> float:
        line = model.line(seen)
        now = Posteriors(model, sizes, np.array([line]), progress)
        x = np.array([seen[0] - line[2] if sizes[0] else 0.0])
        return float(self._end.win(Futures(now, self.final, _DRAWS), x, np.zeros(1, int))[0])

    def predictive(self, sizes: Sizes, seen: Seen, progress: Progress = unwatched) -> Range:
        if not self.model.is_informed(sizes):
            return np.nan, np.nan
        win = self._win(self.model, sizes, seen, progress)
        return win, 1 - win

    def assurance(self, other: TrialModel, progress: Progress = unwatched) -> float:
        truth = self.model.like(other)
        if not truth.is_informed((0, 0)) or (self.model.borrows and not truth.borrows):
            return np.nan
        return self._win(truth, (0, 0), (), progress)

    def boundary(self, stage: int, seen: Seen, progress: Progress = unwatched) -> Boundary:
        line, own = self.model.line(seen), self._stages[stage]
        return own.on(line, progress).near(own.centres, max(line[:2])).boundary(REAL)

    def boundaries(self, progress: Progress = unwatched) -> list[list[Boundary]]:
        """If the observed SDs and control mean are the assumed ones."""
        count = len(self._stages)
        return [
            [self.boundary(stage, (), share(progress, stage / count, (stage + 1) / count))]
            for stage in range(count)
        ]

    # Error rates. Here a course is all but the treated arm's final mean.

    @lazy
    def _arms(self) -> list[tuple[Array, Array]]:
        """For each arm: its mean's errors and its sums of squares, by [stage, course]."""
        sizes = np.array(self.rules.stages, dtype=float).T
        scores = _scores(4 * len(self._stages) - 1)
        (treated, treated_squares), (control, control_squares) = (
            arm_courses(sizes[arm], scores[1 + arm :: 2]) for arm in (0, 1)
        )
        control = control + (scores[0] / self.final[1] ** 0.5 if self.final[1] else 0)
        found = (treated, treated_squares), (control, control_squares)
        return [(sd * a, sd**2 * b) for sd, (a, b) in zip(self.model.sds, found, strict=True)]

    def _courses_at(self, control: float, progress: Progress) -> Courses:
        (distances, treated), (errors, controls) = self._arms

        def limits(stage: int, some: Array) -> tuple[Array, Array]:
            sizes = self.rules.stages[stage]
            level = control + errors[stage, some] if sizes[1] else self.model.control + 0.0 * some
            lines = self.model.lines(sizes, treated[stage, some], controls[stage, some], level)
            part = share(progress, stage / len(self._stages), (stage + 1) / len(self._stages))
            edges, verdicts = self._stages[stage].at(lines, part)
            return (edges + level - distances[stage, some]).T, verdicts.T

        if control not in self._courses:
            if len(self._courses) * len(self._stages) > 100:
                self._courses.clear()
            se = self.model.sd / self.final[0] ** 0.5
            self._courses[control] = Courses(limits, len(self._stages), se)
        return self._courses[control]

    def endings(self, truths: Array, progress: Progress = unwatched) -> Array:
        if not self.model.borrows:  # only the difference matters
            truths = truths - truths[:, 1:]
        found = []
        for done, (treated, control) in enumerate(truths.tolist()):
            part = progress if not done else share(progress, 1, 1)
            found.append(self._courses_at(control, part).endings(treated))
        return np.array(found)


@lru_cache(maxsize=2)
def _scores(count: int) -> Array:
    return np.asarray(special.ndtri(uniform_points(COURSES, count).T))
