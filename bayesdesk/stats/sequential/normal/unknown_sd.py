"""The group sequential design for means whose SDs are unknown.

Its boundaries are in the estimate, and depend on the nuisance statistics: the observed SDs and the
control mean. Those that are shown are solved exactly. For prediction and operating
characteristics they are solved on a lattice of those statistics, and interpolated.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, share, unwatched
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.scales import REAL
from bayesdesk.stats.sequential.design import NO_DATA, Boundary, Design, Range, Seen, TrialModel
from bayesdesk.stats.sequential.normal.boundary_interpolation import BoundarySurface
from bayesdesk.stats.sequential.normal.models import UnknownSdModel
from bayesdesk.stats.sequential.normal.operating_characteristics import (
    PathEndings,
    arm_paths,
    path_scores,
)
from bayesdesk.stats.sequential.normal.posterior import MeansPosterior
from bayesdesk.stats.sequential.normal.predictive_draws import PredictiveDraws
from bayesdesk.stats.sequential.normal.stopping_boundaries import (
    COARSE_GRID,
    OfEstimates,
    Regions,
    Scan,
    final_regions,
    interim_regions,
    never_sure,
)
from bayesdesk.stats.sequential.rules import SUCCESS, Rules, Sizes

# Draws for a prediction that is shown, and for one that is interpolated. The error is about 1e-3,
# as test_two_means checks against quadrature.
_DRAWS, _FEWER = 8192, 2048
# SEs from a target, between which predictive stops are looked for. Under a prior that says
# something, a result that is far too good fails again, and the window before that may be narrow.
_FEW = np.array([-20, -3, 0, 3, 20])
_MANY = np.array([-20, -9, -6, -4.5, -3, -1.5, 0, 1.5, 3, 4.5, 6, 9, 20])
_LOG_REACH = 14.0  # of an observed SD from the assumed one; beyond it, edges just scale with the SD
_MOST_SOLVED, _MOST_STAGES = 2000, 100  # that are kept; they only bound memory


class Stage:
    """The stopping boundaries of the final analysis, or with `end` those of a look."""

    grid, tolerance = COARSE_GRID, 1e-7  # for boundaries by posterior probability

    def __init__(
        self, model: UnknownSdModel, rules: Rules, sizes: Sizes, end: "Stage | None"
    ) -> None:
        self.model, self.rules, self.sizes, self.end = model, rules, sizes, end
        self.centres = np.unique([target.value for target in rules.final_targets])
        self.dfs = model.dfs(sizes)
        self._solved: dict[tuple[float, ...], Regions] = {}
        # The lattice's axes are the log SDs of these arms, and then the control mean if it matters.
        self._sd_arms = [arm for arm in range(len(model.sd_beliefs)) if self.dfs[arm]]
        # Two standard errors of a log SD, within the range over which a quadratic follows an edge
        # to between 1e-4 and 2e-3 of its size.
        self._steps = np.clip((2 / np.array(self.dfs)[self._sd_arms, None]) ** 0.5, 0.15, 0.4)
        # Under scale-invariant priors, edges in SEs from a lone target go by the SDs' ratio alone.
        targets = {target.value for target in (*rules.final_targets, *rules.look_targets)}
        self._by_ratio = model.is_scale_invariant and len(targets) == 1 and len(self._sd_arms) == 2
        if self._by_ratio:
            self._sd_arms, self._steps = [0], self._steps.max(keepdims=True)
        self._has_level = model.borrows and sizes[1] > 0
        # The lattice's control means are two SEs apart, and further as they get unlikely.
        self._level_unit = 6 * model.sds[1] / max(sizes[1], 1) ** 0.5

    # Exact boundaries

    @quiet
    def solved(self, nuisances: Sequence[tuple[float, ...]], progress: Progress) -> list[Regions]:
        """The regions for each triple of nuisance statistics, without interpolation."""
        if len(self._solved) > _MOST_SOLVED:
            self._solved = {}
        solved = self._solved
        if new := [each for each in nuisances if each not in solved]:
            solved |= zip(new, self._solve(np.array(new).T, _DRAWS, progress), strict=True)
        return [solved[each] for each in nuisances]

    def as_assumed(self, progress: Progress) -> Regions:
        return self.solved([self.model.nuisance()], progress)[0]

    def _solve(self, nuisance: Array, draws: int, progress: Progress) -> list[Regions]:
        now = MeansPosterior(self.model, self.sizes, nuisance, progress)
        se = self._posterior_se(now)
        scan = Scan.around(self.centres, se, self.grid, self.tolerance)
        if self.end is None:
            return final_regions(self.rules, scan, now.chance)
        if not self.rules.predicts:
            return interim_regions(self.rules, scan, now.chance, None)
        scan = self._predictive_scan(self.end.as_assumed(progress), se, draws)
        return interim_regions(self.rules, scan, now.chance, self.end.predictor(now, draws))

    def _se(self, nuisance: Array) -> Array:
        return np.sqrt(sum(nuisance[arm] ** 2 / n for arm, n in enumerate(self.sizes) if n))

    def _posterior_se(self, now: MeansPosterior) -> Array:
        """The unit in which boundaries are looked for."""
        return self._se(now.nuisance)

    def _predictive_scan(self, final: Regions, se: Array, draws: int) -> Scan:
        # A strong prior may put the final boundary far from any target.
        far = sorted(final.edges[1:-1] - self.centres[0], key=abs)[:1]
        more = [self.centres[0] + gap for gap in far if abs(gap) > 3 * se.min()]
        return Scan.around(self.centres, se, _FEW if self._by_ratio else _MANY, 8 / draws, more)

    def can_succeed(self, progress: Progress) -> bool:
        """Whether any estimate succeeds with the assumed SDs, or with those of a lucky trial."""
        treated, control, level = self.model.nuisance()
        lucky = np.exp(-2 * self._steps.max(initial=0))
        tried = ([(treated * share, control * share, level)] for share in (1.0, lucky))
        return any(self.solved(each, progress)[0].ranges(SUCCESS) for each in tried)

    # Interpolated boundaries

    @lazy
    def _surface(self) -> BoundarySurface:
        return BoundarySurface(len(self._sd_arms) + self._has_level)

    def _to_lattice(self, nuisance: Array) -> Array:
        ratios = nuisance[self._sd_arms] / np.array(self.model.sds)[self._sd_arms, None]
        if self._by_ratio:
            ratios = ratios / (nuisance[1] / self.model.sds[1])
        found = np.clip(np.log(ratios), -_LOG_REACH, _LOG_REACH) / self._steps
        if self._has_level:
            level = 3 * np.arcsinh((nuisance[2] - self.model.control) / self._level_unit)
            found = np.vstack([found, level])
        return found

    def _from_lattice(self, nodes: Array) -> Array:
        nuisance = np.array(self.model.nuisance())[:, None].repeat(len(nodes), 1).astype(float)
        nuisance[self._sd_arms] *= np.exp(nodes.T[: len(self._sd_arms)] * self._steps)
        if len(self.model.sd_beliefs) == 1:
            nuisance[1] = nuisance[0]
        if self._has_level:
            nuisance[2] += self._level_unit * np.sinh(nodes[:, -1] / 3)
        return nuisance

    @quiet
    def interpolated(
        self, treated: Array, control: Array, level: Array, progress: Progress
    ) -> tuple[Array, Array]:
        """Edges and verdicts by [edge, result], from sums of squares and the control mean."""
        squares = [treated + control] * 2 if len(self.model.sd_beliefs) == 1 else [treated, control]
        arms = zip(squares, self.dfs, self.model.sds, strict=True)
        sds = [np.sqrt(each / df) if df else sd + 0 * each for each, df, sd in arms]
        nuisance, centre = np.array([*sds, level]), self.centres[0]

        def solve(nodes: Array) -> list[Regions]:
            """Edges are kept in SEs from a target, in which they hardly vary."""
            at = self._from_lattice(nodes)
            pairs = zip(self._solve(at, _FEWER, progress), self._se(at), strict=True)
            return [Regions((each.edges - centre) / se, each.verdicts) for each, se in pairs]

        edges, verdicts = self._surface.at(self._to_lattice(nuisance), solve)
        return centre + edges * self._se(nuisance), verdicts

    def predictor(self, now: MeansPosterior, draws: int, x: Array | None = None) -> OfEstimates:
        """The predictive probability of success here, as a function of earlier results.

        `x` is the estimates that it will be asked about, if those are known.
        """
        future = PredictiveDraws(now, self.sizes, draws)
        boundary = partial(self.interpolated, progress=now.progress)
        is_sure = len(self.as_assumed(now.progress).verdicts) == 1

        def predict(x: Array, columns: Array) -> Array:
            found = future.probability(boundary, x, columns)
            return found.round(12) if is_sure else never_sure(found)

        return predict


@lru_cache(maxsize=8)  # designs that differ only in their looks share it
def _final_stage(kind: type[Stage], model: UnknownSdModel, rules: Rules) -> Stage:
    return kind(model, rules, rules.stages[-1], None)


class UnknownSdDesign(Design):
    model: UnknownSdModel
    stage_type = Stage

    def __init__(self, model: UnknownSdModel, rules: Rules) -> None:
        self.model, self.rules, self.final = model, rules, rules.stages[-1]
        self._end = _final_stage(self.stage_type, model, Rules((self.final,), rules.success))
        looks = (self.stage_type(model, rules, sizes, self._end) for sizes in rules.stages[:-1])
        self._stages = [*looks, self._end]
        self._endings: dict[float, PathEndings] = {}  # by the true control mean

    @property
    def is_slow_to_predict(self) -> bool:
        return not self.model.is_conjugate

    def can_succeed(self, progress: Progress = unwatched) -> bool:
        return self._end.can_succeed(progress)

    @quiet
    def _predict(
        self, model: UnknownSdModel, sizes: Sizes, seen: Seen, progress: Progress
    ) -> float:
        if not model.is_informed(sizes):
            return np.nan
        nuisance = np.array(model.nuisance(seen))[:, None]
        x = seen.treatment - nuisance[2] if sizes[0] else np.zeros(1)
        if model.is_pooled:  # values that are all the same have an SD of 0, not the assumed one
            nuisance[:2] = seen.pooled_sd
        now = MeansPosterior(model, sizes, nuisance, progress)
        return self._end.predictor(now, _DRAWS, x)(x, np.zeros(1, int)).item()

    def predictive(self, sizes: Sizes, seen: Seen, progress: Progress = unwatched) -> Range:
        win = self._predict(self.model, sizes, seen, progress)
        return win, 1 - win

    def assurance(self, other: TrialModel, progress: Progress = unwatched) -> float:
        assert isinstance(other, UnknownSdModel)
        if self.model.borrows and not other.borrows:  # it does not say where the controls will be
            return np.nan
        return self._predict(other, (0, 0), NO_DATA, progress)

    def _shares(self, progress: Progress) -> Iterator[Progress]:
        count = len(self._stages)
        return (share(progress, done / count, (done + 1) / count) for done in range(count))

    def boundary(self, stage: int, seen: Seen, progress: Progress = unwatched) -> Boundary:
        (*sds, level), own = self.model.nuisance(seen), self._stages[stage]
        [regions] = own.solved([(*sds, level if self.model.borrows else 0.0)], progress)
        return regions.near(own.centres, max(sds)).boundary(REAL)

    def boundaries(self, progress: Progress = unwatched) -> list[list[Boundary]]:
        """The boundaries if the nuisance statistics are the assumed ones."""
        return [[self.boundary(i, NO_DATA, part)] for i, part in enumerate(self._shares(progress))]

    # Operating characteristics. Here a sample path is all but the treated arm's final mean.

    @lazy
    def _paths(self) -> list[tuple[Array, Array]]:
        """For each arm: its mean's errors and its sums of squares, by [stage, path]."""
        sizes = np.array(self.rules.stages, dtype=float).T
        scores = path_scores(4 * len(self._stages) - 1)
        (treated, treated_squares), (control, control_squares) = (
            arm_paths(sizes[arm], scores[1 + arm :: 2]) for arm in (0, 1)
        )
        control = control + (scores[0] / self.final[1] ** 0.5 if self.final[1] else 0)
        found = (treated, treated_squares), (control, control_squares)
        return [(sd * a, sd**2 * b) for sd, (a, b) in zip(self.model.sds, found, strict=True)]

    def _path_endings(self, control: float, progress: Progress) -> PathEndings:
        (distances, treated), (errors, controls) = self._paths
        parts = list(self._shares(progress))

        def boundary(stage: int, some: Array) -> tuple[Array, Array]:
            own = self._stages[stage]
            level = (
                control + errors[stage, some] if own.sizes[1] else self.model.control + 0.0 * some
            )
            squares = treated[stage, some], controls[stage, some]
            edges, verdicts = own.interpolated(*squares, level, parts[stage])
            return edges + level - distances[stage, some], verdicts

        return PathEndings(boundary, len(parts), self.model.sds[0] / self.final[0] ** 0.5)

    def stopping_probabilities(self, truths: Array, progress: Progress = unwatched) -> Array:
        if not self.model.borrows:  # only the difference matters
            truths = truths - truths[:, 1:]
        found: list[Array] = []
        for treated, control in truths.tolist():
            if control not in self._endings:
                if len(self._endings) * len(self._stages) > _MOST_STAGES:
                    self._endings.clear()
                part = share(progress, 1, 1) if found else progress
                self._endings[control] = self._path_endings(control, part)
            found.append(self._endings[control].probabilities(treated))
        return np.array(found)
