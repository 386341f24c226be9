"""A regression's rows, taken through its priors."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.capabilities import Previews
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.tallied import Tallied
from bayesdesk.kinds.common.binomial import FLAT
from bayesdesk.kinds.common.measurements import VAGUE_SD
from bayesdesk.kinds.regression import defaults
from bayesdesk.kinds.regression.quantities import AVERAGE
from bayesdesk.kinds.regression.question import RegressionQuestion
from bayesdesk.kinds.regression.stored import Cell, PatientRow, RegressionAnalysis, Rival
from bayesdesk.kinds.regression.table import PatientTable, encoded, matrix, one_patient
from bayesdesk.kinds.regression.terms import ModelForm, Term, arms_of, terms_of, treatment_column
from bayesdesk.lazy import lazy
from bayesdesk.stats.classical import Classical
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.families import Improper
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.arrays import Array, distinct_rows
from bayesdesk.stats.numerics.scales import REAL
from bayesdesk.stats.regression.families.family import OutcomeFamily

if TYPE_CHECKING:  # the fitting methods are imported on first use, for a quick start
    from bayesdesk.kinds.regression.posterior import RegressionPosterior

_STEPS = 6  # of the timeline; each is a fit of its own
# Fits and matrices are large, so few are kept: these bound the memory, and change no result.
_MOST_KEPT, _MOST_CELLS_KEPT = 48, 30_000_000
_MOST_TO_REWEIGHT = 4  # the latest fits of each model to the same rows


class FittedRegression(RegressionQuestion, Previews):
    # The data

    @lazy
    def table(self) -> PatientTable:
        return PatientTable.of(self.analysis, self.outcome.has_time)

    @lazy
    def usable(self) -> Array:
        """Which rows the model uses."""
        return self.table.included & self.table.complete(self.analysis.main.predictors)

    def tally(self, row: PatientRow) -> tuple[float, ...]:
        """Patients, and the sum of their outcomes."""
        n, y = (1, row.y) if row.n is None else (row.n, row.events)
        is_complete = all(row.x.get(p.name) is not None for p in self.analysis.predictors if p.used)
        is_complete &= row.time is not None or not self.outcome.has_time
        return (n, y) if is_complete and y is not None else (0, 0)

    @lazy
    def tallies(self) -> Array:
        """As `tally` of each row, but from the columns, which are needed anyway."""
        return np.where(self.usable[:, None], np.column_stack([self.table.n, self.table.y]), 0.0)

    def reuse_data(self, other: Tallied[RegressionAnalysis]) -> None:
        super().reuse_data(other)
        shared = ("table", "usable")
        vars(self).update({name: value for name, value in vars(other).items() if name in shared})

    @property
    def most_kept(self) -> int:
        cells = max(len(self.analysis.data), 20_000) * len(self.terms)
        return min(max(_MOST_CELLS_KEPT // cells, 3 * _STEPS + 2), _MOST_KEPT)

    def patients_in(self, upto: int, needing: tuple[str, ...] = ()) -> PatientTable:
        """The usable rows among the first `upto` that also have these predictors."""
        chosen = self.usable & self.table.complete(needing)
        return self.table.only(np.flatnonzero(chosen[:upto]))

    def data(
        self,
        upto: int,
        model: Rival | None = None,
        needing: tuple[str, ...] = (),
        two_sds: bool = False,
    ) -> OutcomeFamily:
        """The likelihood of the usable rows among the first `upto`."""

        def make() -> OutcomeFamily:
            some, terms = self.patients_in(upto, needing), terms_of(self.analysis, model)
            treated = treatment_column(self.analysis, terms) if two_sds else None
            return self.outcome.family(some.matrix(terms), some.outcomes, some.n, treated)

        return self.kept(("data", upto, model, needing, two_sds), make)

    def covariates(self, terms: list[Term]) -> list[int]:
        """The columns that could confound the treatment."""
        names = [term.names for term in terms]
        return [j for j, each in enumerate(names) if each and self.analysis.treatment not in each]

    # The model

    def update(
        self, beliefs: Beliefs, upto: int, model: Rival | None = None, needing: tuple[str, ...] = ()
    ) -> RegressionPosterior:
        """Her model, or a rival, fitted to the rows that have the predictors in `needing`."""

        def make() -> RegressionPosterior:
            drawn: list[RegressionPosterior] = self.kept(("drawn", upto, model, needing), list)
            if self.is_preview and drawn:
                nearest = max(drawn, key=lambda each: len(each.beliefs.items() & beliefs.items()))
                if preview := nearest.reweighted(beliefs):
                    return preview
            found = self._fit(beliefs, upto, model, needing)
            if found.is_sampled:
                drawn[:] = [found, *drawn][:_MOST_TO_REWEIGHT]
            return found

        return self.kept(("fit", frozenset(beliefs.items()), upto, model, needing), make)

    def _fit(
        self, beliefs: Beliefs, upto: int, model: Rival | None, needing: tuple[str, ...]
    ) -> RegressionPosterior:
        from bayesdesk.kinds.regression.posterior import RegressionPosterior, spreads_of
        from bayesdesk.stats.regression.propensity import PropensityScore

        terms = terms_of(self.analysis, model) if model else self.terms
        form, treatment = ModelForm.of(beliefs, terms), treatment_column(self.analysis, terms)
        data, score = self.data(upto, model, needing, form.two_sds), None
        if form.has_score and treatment is not None:
            columns = treatment, self.covariates(terms), spreads_of(terms)
            score = self.kept(("score", data), lambda: PropensityScore.of(data, *columns))
        return RegressionPosterior(terms, beliefs, data, score, upto, self.progress)

    def beliefs_for(self, model: Rival, beliefs: Beliefs) -> Beliefs:
        """A rival's beliefs: hers for a coefficient that means the same there, else the default.

        Without age in the model, the intercept is no longer the risk of a 40-year-old. Without
        the treatment, there are no groups to have an SD each.
        """
        terms, had = terms_of(self.analysis, model), ModelForm.of(beliefs, self.terms)
        is_treated = self.analysis.treatment in model.predictors
        form = had.within(ModelForm(True, is_treated and bool(self.covariates(terms)), is_treated))
        meanings = {term.key: term.holds_at for term in self.terms}
        moved = {term.key for term in terms if meanings.get(term.key) != term.holds_at}
        found = {}
        for name, default in defaults.beliefs_of(self.analysis, terms, form).items():
            hers, like = (
                beliefs.get(name),
                self.quantities.get(name, self.quantities[self.terms[0].key]),
            )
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
            return fit.combination(row, self.pointwise.mean_scale)
        if self.is_pointwise and quantity == self.pointwise.difference_name:
            return posterior.kept(quantity, lambda: self._difference(posterior))
        return posterior.distribution(quantity)

    def arms(self, terms: list[Term], upto: int) -> tuple[Array, Array, Array]:
        """The patients so far as if treated, and as if not; and how many each row stands for.

        Before any data, they are those to come.
        """
        return self.kept(("arms", tuple(terms), upto), lambda: self._arms(terms, upto))

    def _arms(self, terms: list[Term], upto: int) -> tuple[Array, Array, Array]:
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

    def _difference(self, posterior: RegressionPosterior) -> Distribution | None:
        if posterior.fit is None or not self.usable.any():
            return None
        return posterior.fit.average_difference(
            *self.arms(posterior.terms, posterior.upto), self.progress
        )

    def predict(self, posterior: Posterior) -> Distribution | None:
        posterior = cast("RegressionPosterior", posterior)
        assert posterior.fit and self.analysis.future
        if not self.is_pointwise:
            return None
        row = self.row_for(posterior.terms, self.analysis.future.x)
        return posterior.fit.predictive(row, self.analysis.future.n)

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

        data = self.data(upto, two_sds=self.form.two_sds)
        names = [*(term.key for term in self.terms), *data.parameters]
        found = dict(zip(names, classical_regression(data, self.analysis.level), strict=True))
        found = {name: each for name, each in found.items() if name not in data.own_priors}
        if "intercept" in found:  # nobody asks whether it is 0
            found["intercept"] = replace(found["intercept"], null=None, p_value=None)
        return found

    def posterior(self, scene: Scene) -> RegressionPosterior:
        return cast("RegressionPosterior", scene.prior.after(scene.stop))
