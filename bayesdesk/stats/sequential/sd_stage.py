"""One stage of a trial of means whose SD is unknown: its verdicts, for any observed SD."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from bayesdesk.progress import Progress
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.scales import REAL
from bayesdesk.stats.sequential.courses import chi_square
from bayesdesk.stats.sequential.design import Boundary
from bayesdesk.stats.sequential.rules import Rules, Sizes
from bayesdesk.stats.sequential.sd_table import SdTable
from bayesdesk.stats.sequential.unknown_sd import Blends
from bayesdesk.stats.sequential.verdicts import Scan, Stage

if TYPE_CHECKING:
    from bayesdesk.stats.sequential.estimated import Scattered

_MOST_KEPT = 2000
_RARE = 4.0  # a normal score; observed SDs beyond it take the line of the last that was solved


class SdStage(ABC):
    def __init__(self, model: "Scattered", rules: Rules, sizes: Sizes) -> None:
        self.model, self.rules = model, rules
        self.df, self.variance = model.df(sizes), model.unit_variance(sizes)
        self.centres = np.unique([target.value for target in rules.final_targets])
        self._solved: dict[float, Stage] = {}
        self._likely: SdTable | None = None

    @abstractmethod
    def _solve(self, blends: Blends) -> list[Stage]:
        """One for each line."""

    def _scan(self, blends: Blends, errors: Array, more: list[float], close: float) -> Scan:
        """Around each target; and halfway between two, where a narrow window would be."""
        se, centres = blends.typical_sds * self.variance**0.5, self.centres
        around = (centres[:, None] + se[:, None, None] * errors).reshape(len(se), -1)
        between = np.tile([*(centres[1:] + centres[:-1]) / 2, *more], (len(se), 1))
        return Scan(np.sort(np.hstack([around, between])), se, close)

    @quiet
    def at(self, sds: Array, progress: Progress) -> list[Stage]:
        """One for each observed SD."""
        if len(self._solved) > _MOST_KEPT:
            self._solved = {}
        model, solved = self.model, self._solved
        if new := [s for s in sds.tolist() if s not in solved]:
            shape = self.df, self.variance, np.array(new)
            blends = Blends(model.belief, model.sd_belief, *shape, progress)
            solved |= zip(new, self._solve(blends), strict=True)
        return [solved[s] for s in sds.tolist()]

    def table(
        self, sds: Array, below: Callable[[Array], Array] | None, progress: Progress
    ) -> SdTable:
        solve = partial(self.at, progress=progress)
        return SdTable(solve, sds, below, self.variance, self.centres)

    def likely_table(self, progress: Progress) -> SdTable:
        """For the SDs that could be observed if the assumed one is true."""
        df, sd = max(self.df, 1), self.model.sd
        if self._likely is None:
            sds = sd * np.sqrt(chi_square(df, np.array([-_RARE, 0, _RARE])) / df)
            self._likely = self.table(
                sds, lambda s: special.chdtr(df, df * (s / sd) ** 2), progress
            )
        return self._likely

    def boundary(self, s: float, progress: Progress) -> Boundary:
        [stage] = self.at(np.array([s]), progress)
        return stage.near(self.centres, s).boundary(REAL)
