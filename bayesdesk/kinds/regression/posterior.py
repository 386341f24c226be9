"""One model under one prior, fitted to some of the rows."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from bayesdesk.analysis.posterior import Beliefs, Posterior, no_answer
from bayesdesk.errors import NoAnswer
from bayesdesk.kinds.regression.stored import GROUP_SDS
from bayesdesk.kinds.regression.terms import SCORE, Term
from bayesdesk.language.units import listed
from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.distribution import Distribution, point
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.regression.cross_validation import LeftOut, leave_one_out
from bayesdesk.stats.regression.families.family import OutcomeFamily
from bayesdesk.stats.regression.fit import RegressionFit
from bayesdesk.stats.regression.fitting import fit
from bayesdesk.stats.regression.model import SHRINKAGE, Priors
from bayesdesk.stats.regression.propensity import PropensityScore, ScoredFit
from bayesdesk.stats.regression.refusal import NoFit
from bayesdesk.stats.regression.sampling.reweighting import reweighted

T = TypeVar("T")


def spreads_of(terms: list[Term]) -> Array:
    return np.array([term.spread or 1 for term in terms])


class RegressionPosterior(Posterior):
    def __init__(
        self,
        terms: list[Term],
        beliefs: Beliefs,
        data: OutcomeFamily,
        score: PropensityScore | None,
        upto: int,
        progress: Progress = unwatched,
        found: RegressionFit | None = None,
    ) -> None:
        """`found` is the fit, with any score as a column, if it is known already."""
        self.terms, self.beliefs, self.data, self.upto = terms, beliefs, data, upto
        self.score, self.index = score, {term.key: j for j, term in enumerate(terms)}
        self._whole: RegressionFit | None = None
        self._refusal: NoFit | None = None
        self._kept: dict[Hashable, Any] = {}
        try:
            self._whole = found or self._fit(beliefs, progress)
        except NoFit as refusal:
            self._refusal = refusal.with_traceback(None)
        self.fit = self._whole and self._unscored(self._whole)

    def _priors(self, beliefs: Beliefs) -> Priors:
        """A coefficient without a belief of its own is shrunk."""
        keys, spreads = list(self.index), spreads_of(self.terms)
        if self.score:
            keys, spreads = [*keys, SCORE], np.append(spreads, 1)
        named = {name: each for name, each in beliefs.items() if name not in keys}
        return Priors(tuple(map(beliefs.get, keys)), named, spreads)

    def _fit(self, beliefs: Beliefs, progress: Progress = unwatched) -> RegressionFit:
        return fit(self.score.family if self.score else self.data, self._priors(beliefs), progress)

    def _unscored(self, whole: RegressionFit) -> RegressionFit:
        return ScoredFit(whole, self.score.slopes) if self.score else whole

    def reweighted(self, beliefs: Beliefs) -> "RegressionPosterior | None":
        """A preview of the posterior under other beliefs, if these draws can give one."""
        if self._whole is None or beliefs.keys() != self.beliefs.keys():
            return None
        found = reweighted(self._whole, self._priors(beliefs))
        if found is None:
            return None
        same = self.data, self.score, self.upto
        return RegressionPosterior(self.terms, beliefs, *same, found=found)

    def kept(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something slow that follows from this fit."""
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]

    def left_out(self, progress: Progress) -> LeftOut:
        fit = self.fit
        assert fit is not None
        return self.kept("leave one out", lambda: leave_one_out(fit, progress))

    def distribution(self, quantity: str) -> Distribution | None:
        if not len(self.data.x):  # beliefs are independent, so one flat one spoils no other
            if quantity in GROUP_SDS and quantity not in self.index and "sd" in self.beliefs:
                quantity = "sd"
            if quantity in self.beliefs:
                return self.beliefs[quantity] if self.beliefs[quantity].proper else None
            prior = self._proper_prior if quantity in self.index else None
            return prior.marginal(self.index[quantity]) if prior else None
        parameter = self._parameter(quantity)
        return None if self.fit is None or parameter is None else self.fit.marginal(parameter)

    def _parameter(self, quantity: str) -> int | str | None:
        """What the fit calls this quantity, if the model has it."""
        if quantity in self.index:
            return self.index[quantity]
        if quantity == SCORE:
            return len(self.terms) if self.score else None
        if quantity == SHRINKAGE:
            return None if self.index.keys() <= self.beliefs.keys() else SHRINKAGE
        if quantity in GROUP_SDS and "sd" in self.data.parameters:  # a shared SD is each group's
            return "sd"
        return quantity if quantity in self.data.parameters else None

    @lazy
    def _proper_prior(self) -> RegressionFit | None:
        """The prior, with any exact value in place of each flat belief."""
        if not self.beliefs["shrinkage"].proper:
            return None
        beliefs = {
            name: each if each.proper else point(each.scale, 1.0)
            for name, each in self.beliefs.items()
        }
        return self.fit or self._unscored(self._fit(beliefs))

    @lazy
    def problem(self) -> NoAnswer | None:
        refusal = self._refusal
        if refusal is None:
            return None
        if refusal.reason == "ruled_out":
            return no_answer(-np.inf, "beliefs")
        names = [*(term.label for term in self.terms), "the propensity score"]
        labels = [f"“{names[j]}”" for j in self.data.design.predictors(refusal.columns)]
        return NoAnswer(_why(refusal, labels, len(self.data.x), len(self.terms)), "beliefs")

    @property
    def log_evidence(self) -> float:
        if self.fit:
            return self.fit.log_evidence
        return -np.inf if self._refusal and self._refusal.reason == "ruled_out" else np.nan

    @property
    def is_sampled(self) -> bool:
        return self.fit is not None and self.fit.method.name != "exact"

    def weights(self, parameter: str) -> Array | None:
        found = self._parameter(parameter)
        return None if self.fit is None or found is None else self.fit.weights(found)


def _why(refusal: NoFit, labels: list[str], rows: int, coefficients: int) -> str:
    names, remedy = listed(labels), "Use the weakly informative prior"
    if refusal.reason == "separated":
        cause = (
            f"{names} tell{'s' * (len(labels) == 1)}, without error for some patients, who has "
            "the event"
        )
        cause = cause if labels else "every patient has the same outcome"
        return (
            f"There is no answer under a flat prior, because of separation: {cause}, so the "
            f"effect could be infinite. {remedy}."
        )
    if refusal.reason == "collinear":
        cause = (
            f"{names} cannot be told apart" if labels[1:] else f"{names} is the same for everyone"
        )
        return (
            f"There is no answer under a flat prior, because of collinearity: {cause}. "
            f"{remedy}, or leave {'one' if labels[1:] else 'it'} out."
        )
    if refusal.reason == "too_few":
        return (
            f"There is no answer yet: {rows:,} complete row{'s are' if rows != 1 else ' is'} too "
            "few "
            f"for {coefficients} coefficient{'s' * (coefficients > 1)} under a prior this open. "
            "Enter "
            "more data, or give the priors a range."
        )
    if refusal.reason == "small_group":
        return (
            "There is no answer yet: one group has too few different values to show an SD of its "
            f"own under a prior this open. {remedy}, or one SD for both groups."
        )
    if refusal.reason == "perfect_fit":
        return (
            "There is no answer: the predictors give the outcome exactly, so its SD could be 0. "
            "Check that the outcome is not among them and that rows are not repeated, or give the "
            "SD's prior a lower limit."
        )
    if refusal.reason == "unreliable":
        return (
            f"No answer is shown, as the computation failed its checks. {refusal.detail} Narrower "
            "priors or fewer predictors usually cure this."
        )
    return f"A regression cannot use this prior{f' on {names}' * bool(labels)}. {refusal.detail}"
