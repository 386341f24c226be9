"""The group sequential design for means with one unknown SD, and no prior on an arm's own mean.

The estimate and the pooled SD are then sufficient, so a boundary is a curve in their plane. That
allows quadrature for prediction, and sample paths of half as many dimensions: the error is about
1e-4, where the general design's is 1e-3.
"""

from collections.abc import Callable
from typing import cast

import numpy as np
from scipy import special

from bayesdesk.progress import Progress
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.sequential.normal.boundary_interpolation import BoundaryCurves
from bayesdesk.stats.sequential.normal.models import UnknownSdModel
from bayesdesk.stats.sequential.normal.operating_characteristics import (
    PathEndings,
    chi_square_quantile,
    pooled_paths,
)
from bayesdesk.stats.sequential.normal.posterior import MeansPosterior
from bayesdesk.stats.sequential.normal.predictive_probability import PooledPrediction
from bayesdesk.stats.sequential.normal.stopping_boundaries import (
    COARSE_GRID,
    FINE_GRID,
    OfEstimates,
    Regions,
    Scan,
    never_sure,
)
from bayesdesk.stats.sequential.normal.unknown_sd import Stage, UnknownSdDesign
from bayesdesk.stats.sequential.rules import SUCCESS, Rules, Sizes

_RARE = 4.0  # a normal score; the 6e-5 of observed SDs beyond it take an extrapolated boundary


class _PooledStage(Stage):
    grid, tolerance = FINE_GRID, 1e-8

    def __init__(
        self, model: UnknownSdModel, rules: Rules, sizes: Sizes, end: Stage | None
    ) -> None:
        super().__init__(model, rules, sizes, end)
        self.variance = model.unit_variance(sizes)
        self._likely: BoundaryCurves | None = None
        self.wide_curves: dict[tuple[int, int], BoundaryCurves] = {}  # by powers of 2 of the SD

    def _posterior_se(self, now: MeansPosterior) -> Array:
        return np.exp(np.multiply(*now.pooled_log_sd).sum(axis=1)) * self.variance**0.5

    def _predictive_scan(self, final: Regions, se: Array, draws: int) -> Scan:
        # Roots are found no more closely than the predictive probability itself.
        return Scan.around(self.centres, se, COARSE_GRID, 1e-4, final.middles_of_success())

    def _curves(
        self, sds: Array, cdf: Callable[[Array], Array] | None, progress: Progress
    ) -> BoundaryCurves:
        def solve(sds: Array) -> list[Regions]:
            return self.solved([(s, s, 0.0) for s in sds.tolist()], progress)

        return BoundaryCurves(solve, sds, cdf, self.variance, self.centres)

    def likely_curves(self, progress: Progress) -> BoundaryCurves:
        """The boundaries over the SDs that could be observed if the assumed one is true."""
        if self._likely is None:
            df, sd = max(self.dfs[0], 1), self.model.sds[0]
            sds = sd * np.sqrt(chi_square_quantile(df, np.array([-_RARE, 0, _RARE])) / df)
            self._likely = self._curves(
                sds, lambda s: special.chdtr(df, df * (s / sd) ** 2), progress
            )
        return self._likely

    def can_succeed(self, progress: Progress) -> bool:
        return self.likely_curves(progress).has(SUCCESS)

    def predictor(self, now: MeansPosterior, draws: int, x: Array | None = None) -> OfEstimates:
        if not now.prior.is_pooled:  # assurance, under a design prior of another form
            return super().predictor(now, draws)
        future = PooledPrediction(now, self.sizes)
        low, high = powers = future.sd_powers(x)
        if powers not in self.wide_curves:
            sds = 2.0 ** np.arange(low, high + 1)
            self.wide_curves[powers] = self._curves(sds, None, now.progress)
        boundary = self.wide_curves[powers]
        is_sure = boundary.is_decided and self.likely_curves(now.progress).is_decided

        def predict(x: Array, columns: Array) -> Array:
            found = future.probability(boundary, x, columns)
            return found.round() if is_sure else never_sure(found)

        return predict


class PooledSdDesign(UnknownSdDesign):
    stage_type = _PooledStage

    @property
    def is_slow_to_predict(self) -> bool:
        return not (self.model.is_conjugate or cast(_PooledStage, self._end).wide_curves)

    def _path_endings(self, control: float, progress: Progress) -> PathEndings:
        stages, sd = cast(list[_PooledStage], self._stages), self.model.sds[0]
        curves = list(map(_PooledStage.likely_curves, stages, self._shares(progress)))
        dfs, variances = np.array([(each.dfs[0], each.variance) for each in stages]).T
        distances, observed = (sd * each for each in pooled_paths(dfs, variances))

        def boundary(stage: int, some: Array) -> tuple[Array, Array]:
            edges, verdicts = curves[stage].at(observed[stage, some])
            return edges - distances[stage, some], verdicts

        return PathEndings(boundary, len(stages), sd * variances[-1] ** 0.5)
