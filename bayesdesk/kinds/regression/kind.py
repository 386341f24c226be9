"""A regression's rows, taken through its priors."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.description import Description
from bayesdesk.analysis.pages import OwnPages, Pages
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.tallied import Tallied
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.blocks.page import Assumption
from bayesdesk.kinds.common.binomial import FLAT
from bayesdesk.kinds.common.measurements import VAGUE_SD
from bayesdesk.kinds.regression import defaults, wording
from bayesdesk.kinds.regression.design import Patients, encoded, matrix, one_patient
from bayesdesk.kinds.regression.form import GROUP_SDS, SCORE, Form, treatment_column
from bayesdesk.kinds.regression.quantities import AVERAGE, difference_name
from bayesdesk.kinds.regression.question import RegressionQuestion
from bayesdesk.kinds.regression.stored import Cell, PatientRow, RegressionAnalysis, Rival
from bayesdesk.kinds.regression.terms import Term, arms_of, terms_of
from bayesdesk.lazy import lazy
from bayesdesk.output.json import MoreJson
from bayesdesk.priors.conflict import OwnChecks
from bayesdesk.project.values import Prior
from bayesdesk.stats.classical import Classical
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.families import Improper
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.arrays import Array, distinct_rows
from bayesdesk.stats.numerics.scales import REAL, UNIT
from bayesdesk.stats.regression.families.family import PointwiseFamily
from bayesdesk.stats.regression.families.gaussian import Gaussian
from bayesdesk.stats.regression.families.logistic import Logistic

# The fitting and the pages are imported on first use: the start page needs neither.
if TYPE_CHECKING:
    from bayesdesk.kinds.regression.posterior import RegressionPosterior

T = TypeVar("T")
_STEPS = 6  # of the timeline; each is a fit of its own
_SUSPECT, _MOST_SUSPECTS = 1.3, 3  # in SDs of what the prior expected
_MOST_KEPT = 32
_MOST_CELLS_KEPT = 30_000_000  # in the matrices, and what each fit makes of its own


class Regression(RegressionQuestion, OwnWording, OwnPages, OwnChecks, MoreJson):
    analysis_type = RegressionAnalysis
    manual = "kinds/regression.md"
    question = "Does it survive adjustment?"
    description = "Regression on a table of patients, and a prediction for a new one."
    rows_are_batches = False
    history_on_request = True

    # The data

    @lazy
    def table(self) -> Patients:
        return Patients.of(self.analysis)

    @lazy
    def usable(self) -> Array:
        """Which rows the model uses."""
        return self.table.included & self.table.complete(self.analysis.main.predictors)

    def tally(self, row: PatientRow) -> tuple[float, ...]:
        """Patients, and the sum of their outcomes."""
        n, y = (1, row.y) if row.n is None else (row.n, row.events)
        is_complete = all(row.x.get(p.name) is not None for p in self.analysis.predictors if p.used)
        return (n, y) if is_complete and y is not None else (0, 0)

    @lazy
    def tallies(self) -> Array:
        """As `tally` of each row, but from the columns, which are needed anyway."""
        return np.where(self.usable[:, None], np.column_stack([self.table.n, self.table.y]), 0.0)

    @lazy
    def _kept(self) -> dict[Hashable, Any]:
        return {}

    def reuse_data(self, other: Tallied[RegressionAnalysis]) -> None:
        super().reuse_data(other)
        shared = ("table", "usable", "_kept")
        vars(self).update({name: value for name, value in vars(other).items() if name in shared})

    def _keep(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The matrices and fits that were used last."""
        kept = self._kept
        kept[key] = found = kept.pop(key) if key in kept else compute()
        cells = max(len(self.analysis.data), 20_000) * len(self.terms)
        while len(kept) > min(max(_MOST_CELLS_KEPT // cells, 2 * _STEPS + 2), _MOST_KEPT):
            del kept[next(iter(kept))]
        return cast(T, found)

    def patients_in(self, upto: int, needing: tuple[str, ...] = ()) -> Patients:
        """The usable rows among the first `upto` that also have these predictors."""
        chosen = self.usable & self.table.complete(needing)
        return self.table.only(np.flatnonzero(chosen[:upto]))

    def data(
        self,
        upto: int,
        model: Rival | None = None,
        needing: tuple[str, ...] = (),
        two_sds: bool = False,
    ) -> PointwiseFamily:
        def make() -> PointwiseFamily:
            some, terms = self.patients_in(upto, needing), terms_of(self.analysis, model)
            treated = treatment_column(self.analysis, terms) if two_sds else None
            x = some.matrix(terms)
            return (
                Logistic(x, some.y, some.n)
                if self.analysis.is_binary
                else Gaussian(x, some.y, treated)
            )

        return self._keep((upto, model, needing, two_sds), make)

    def covariates(self, terms: list[Term]) -> list[int]:
        """The columns that could confound the treatment."""
        names = [term.names for term in terms]
        return [j for j, each in enumerate(names) if each and self.analysis.treatment not in each]

    # The model

    def update(
        self, beliefs: Beliefs, upto: int, model: Rival | None = None, needing: tuple[str, ...] = ()
    ) -> "RegressionPosterior":
        from bayesdesk.kinds.regression.posterior import RegressionPosterior, spreads_of
        from bayesdesk.stats.regression.propensity import PropensityScore

        def make() -> RegressionPosterior:
            terms = terms_of(self.analysis, model) if model else self.terms
            form, treatment = Form.of(beliefs, terms), treatment_column(self.analysis, terms)
            data, score = self.data(upto, model, needing, form.two_sds), None
            if form.has_score and treatment:
                columns = treatment, self.covariates(terms), spreads_of(terms)
                score = self._keep(data, lambda: PropensityScore.of(data, *columns))
            return RegressionPosterior(terms, beliefs, data, score, upto, self.progress)

        return self._keep((frozenset(beliefs.items()), upto, model, needing), make)

    def beliefs_for(self, model: Rival, beliefs: Beliefs) -> Beliefs:
        """Hers for a coefficient that means the same there; else the default, or shrinkage.

        Without age in the model, the intercept is no longer the risk of a 40-year-old. Without
        the treatment, there are no groups to have an SD each.
        """
        terms, had = terms_of(self.analysis, model), Form.of(beliefs, self.terms)
        is_treated = self.analysis.treatment in model.predictors
        form = had.within(Form(True, is_treated and bool(self.covariates(terms)), is_treated))
        meanings = {term.key: term.holds_at for term in self.terms}
        moved = {term.key for term in terms if meanings.get(term.key) != term.holds_at}
        found = {}
        for name, default in defaults.beliefs_of(self.analysis, terms, form).items():
            hers, like = beliefs.get(name), self.quantities.get(name, self.quantities["intercept"])
            fits = hers and (name not in moved or isinstance(hers, Improper))
            found[name] = hers if hers and fits else resolve(default, like).distribution
        return found

    def steps(self) -> list[int]:
        rows = len(self.analysis.data)
        return sorted({round(rows * step / _STEPS) for step in range(1, _STEPS + 1)} - {0})

    def row_for(self, terms: list[Term], x: Mapping[str, Cell]) -> Array:
        return matrix(terms, one_patient(self.analysis, x), 1)[0]

    def distribution(self, posterior: Posterior, quantity: str) -> Distribution | None:
        posterior = cast("RegressionPosterior", posterior)
        fit, future = posterior.fit, self.analysis.future
        if quantity == AVERAGE:
            if fit is None or future is None:
                return None
            row = self.row_for(posterior.terms, future.x)
            return fit.combination(row, UNIT if self.analysis.is_binary else REAL)
        if quantity == difference_name(self.analysis):
            return posterior.kept(quantity, lambda: self._difference(posterior))
        return posterior.distribution(quantity)

    def arms(self, terms: list[Term], upto: int) -> tuple[Array, Array, Array]:
        """The patients so far as if treated, and as if not; and how many each row stands for.

        Before any data, they are those to come.
        """
        given = self.by_name[self.analysis.treatment]
        everyone = self.patients_in(upto if self.usable[:upto].any() else len(self.usable))
        treated, other = (
            everyone.matrix(terms, {given.name: encoded(given, [arm])})
            for arm in arms_of(given) or ()
        )
        pairs, which = distinct_rows(np.hstack([treated, other]))
        return pairs[:, : len(terms)], pairs[:, len(terms) :], np.bincount(which, everyone.n)

    def unadjusted(self, scene: Scene, quantity: str) -> Summary | None:
        """The treatment's effect with no other predictor, under the same belief about it."""
        alone = Rival(name="", predictors=(self.analysis.treatment,))
        crude = self.update(self.beliefs_for(alone, scene.prior.beliefs), scene.stop, alone)
        return self.summarise(self.distribution(crude, quantity), quantity)

    def _difference(self, posterior: "RegressionPosterior") -> Distribution | None:
        if posterior.fit is None or not self.usable.any():
            return None
        return posterior.fit.average_difference(
            *self.arms(posterior.terms, posterior.upto), self.progress
        )

    def predict(self, posterior: Posterior) -> Distribution | None:
        posterior = cast("RegressionPosterior", posterior)
        assert posterior.fit and self.analysis.future
        row = self.row_for(posterior.terms, self.analysis.future.x)
        return posterior.fit.predictive(row, self.analysis.future.n)

    def suspects(self, scene: Scene) -> list[str]:
        """Each check is a fit, so the usual regression screens them. Defaults can be wrong too."""
        classical, gaps = scene.result.classical(scene.stop), {}
        for name, belief in scene.prior.beliefs.items():
            usual, is_own = (
                classical.get(name),
                scene.prior.stated[name] != self.quantities[name].vague,
            )
            if not belief.proper:
                continue
            if (
                name in self.posterior(scene).index
                and usual
                and usual.se
                and usual.estimate is not None
            ):
                low, middle, high = belief.quantile(np.array([0.16, 0.5, 0.84]))
                gaps[name] = abs(usual.estimate - middle) / np.hypot(usual.se, (high - low) / 2)
            elif is_own:
                gaps[name] = _SUSPECT
        worst = sorted(gaps, key=lambda name: -gaps[name])[:_MOST_SUSPECTS]
        return [name for name in worst if gaps[name] >= _SUSPECT]

    def nuisances(self, quantity: str) -> tuple[str, ...]:
        return tuple(name for name in self.quantities if name != quantity)

    def data_alone(
        self, nuisances: Beliefs, quantity: str, start: int, stop: int
    ) -> Distribution | None:
        """The posterior with a flat belief about this alone. One row by itself says nothing."""
        is_stated = {*nuisances, quantity} in map(set, self.belief_sets())
        if start or not is_stated or quantity == "shrinkage" or not self.totals(0, stop)[0]:
            return None
        flat = FLAT if self.quantities[quantity].scale is REAL else VAGUE_SD
        beliefs = {**nuisances, quantity: resolve(flat, self.quantities[quantity]).distribution}
        return self.update(beliefs, stop).distribution(quantity)

    def classical(self, upto: int) -> dict[str, Classical]:
        from bayesdesk.stats.regression.classical import classical_regression

        two_sds = self.form.two_sds
        sds = GROUP_SDS[::-1] if two_sds else ("sd",) * (not self.analysis.is_binary)
        names = [*(term.key for term in self.terms), *sds]
        found = classical_regression(self.data(upto, two_sds=two_sds), self.analysis.level)
        found[0] = replace(found[0], null=None, p_value=None)  # nobody asks if the intercept is 0
        return dict(zip(names, found, strict=True))

    def more_output(self) -> dict[str, Any]:
        omitted = wording.omissions(self, len(self.analysis.data))
        reasons = [{"reason": why, "rows": (rows + 1).tolist()} for why, rows in omitted]
        return {"rows": {"used": int(self.usable.sum()), "left_out": reasons}}

    def more_results(self, scene: Scene) -> dict[str, Any]:
        from bayesdesk.kinds.regression.rivals import compared

        fit, found = (
            self.posterior(scene).fit,
            compared(self, scene) if self.analysis.rivals else None,
        )
        return {"method": fit and vars(fit.method), "rivals": found and found.as_json()}

    def posterior(self, scene: Scene) -> "RegressionPosterior":
        return cast("RegressionPosterior", scene.prior.after(scene.stop))

    # The words

    def read_back(self, start: int, stop: int) -> str:
        return wording.read_back(self, start, stop)

    def answer(self, scene: Scene) -> str:
        return wording.answer(self, scene)

    def waiting_for(self, scene: Scene) -> str:
        if not self.analysis.data and not self.analysis.predictors:
            return self.without_data(scene)
        if scene.name == "shrinkage" and "shrinkage" not in scene.prior.beliefs:
            return "Only a shrinkage prior has a typical effect. Choose one under Prior → Add."
        if scene.name in scene.prior.beliefs:
            return ""
        if scene.name == SCORE and self.fullest.has_score:
            return "Only a fully adjusted shrinkage prior has a propensity score."
        if scene.name == "sd":
            return "Under this prior each group has its own SD. Choose one of those."
        return ""

    def without_data(self, scene: Scene) -> str:
        return "Import or paste a table with a row for each patient, and the answer will follow."

    def assumptions(self, scene: Scene) -> list[Assumption]:
        from bayesdesk.kinds.regression.assumptions import assumptions

        return assumptions(self, scene)

    def cautions(self, scene: Scene) -> list[str]:
        return wording.cautions(self, scene)

    def describe(self, prior: Prior) -> Description:
        return wording.model(self)

    def pages(self, scene: Scene) -> Pages:
        from bayesdesk.kinds.regression.pages import pages

        return pages(self, scene)
