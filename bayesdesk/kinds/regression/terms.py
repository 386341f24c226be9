"""The terms of a model, one for each coefficient, and the form of its prior."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from bayesdesk.kinds.regression.outcomes import outcome_of
from bayesdesk.kinds.regression.stored import (
    GROUP_SDS,
    Level,
    Predictor,
    RegressionAnalysis,
    Rival,
    Typical,
    level_name,
)
from bayesdesk.language.units import PLAIN, listed


@dataclass(frozen=True)
class Regressor:
    """(x − reference) / per for a number; 1 or 0, for being in this category or not."""

    predictor: Predictor
    level: Level | None = None

    @property
    def key(self) -> str:
        name = self.predictor.name
        return name if self.level is None else f"{name}[{level_name(self.level).replace('−', '-')}]"

    @property
    def step(self) -> str:
        """What the coefficient is the effect of: "per 10 years", or "black v white"."""
        predictor = self.predictor
        if self.level is not None:
            return f"{predictor.called(self.level)} v {predictor.called(predictor.reference)}"
        size = "" if predictor.per == 1 and predictor.unit else PLAIN.number(predictor.per)
        return " ".join(filter(None, ["per", size, predictor.unit]))

    @property
    def label(self) -> str:
        return f"{self.predictor.name} ({self.step})"

    @property
    def spread(self) -> float:
        """A typical difference between patients. It is 1 for a category, and 0 if unknown."""
        typical = self.predictor.typical or Typical()
        return 1.0 if self.level is not None else typical.sd / self.predictor.per

    @property
    def offset(self) -> float:
        """Its value for the average patient, if it is a number."""
        typical = self.predictor.typical or Typical()
        if self.level is not None or not typical.sd:
            return 0.0
        return (typical.mean - self.predictor.origin) / self.predictor.per


@dataclass(frozen=True)
class Term:
    """A product of factors. The intercept has none, and an interaction two."""

    factors: tuple[Regressor, ...]
    partners: tuple[Predictor, ...] = ()  # it holds at the references of these

    @property
    def holds_at(self) -> frozenset[tuple[str, Level | None]]:
        """The same key in another model is the same coefficient only if this is the same too."""
        return frozenset((each.name, each.reference) for each in self.partners)

    @property
    def key(self) -> str:
        """Its name in files: age, race[black], smoke:age."""
        return ":".join(factor.key for factor in self.factors) or "intercept"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(factor.predictor.name for factor in self.factors)

    @property
    def label(self) -> str:
        text = " × ".join(factor.label for factor in self.factors) or "the reference patient"
        at = [f"{each.name} {each.called(each.reference)}" for each in self.partners]
        return f"{text} at {listed(at, 3)}" if at and self.factors else text

    @property
    def spread(self) -> float:
        return math.prod(factor.spread for factor in self.factors)


def factors_of(predictor: Predictor) -> list[Regressor]:
    others = [level for level in predictor.levels if level != predictor.reference]
    return (
        [Regressor(predictor, level) for level in others]
        if predictor.levels
        else [Regressor(predictor)]
    )


def terms_of(analysis: RegressionAnalysis, model: Rival | None = None) -> list[Term]:
    """The intercept, the predictors in order, and then the interactions.

    A model without an intercept has an idle one in their place, until it has a predictor.
    """
    model, predictors = model or analysis.main, analysis.by_name
    factors = {name: factors_of(predictors[name]) for name in model.predictors}
    partners = {
        name: tuple(predictors[each] for each in model.partners_of(name)) for name in factors
    }
    intercept = Term((), tuple(predictors[name] for name in model.predictors))
    return [
        *[intercept] * (outcome_of(analysis).has_intercept or not any(factors.values())),
        *(Term((factor,), partners[name]) for name in model.predictors for factor in factors[name]),
        *(Term(pair) for a, b in model.interactions for pair in product(factors[a], factors[b])),
    ]


def count_terms(analysis: RegressionAnalysis, model: Rival) -> int:
    """The number of effects, plus one. They are not made, as there may be far too many."""
    sizes = {p.name: len(p.levels) - 1 if p.levels else 1 for p in analysis.predictors}
    products = (sizes[a] * sizes[b] for a, b in model.interactions)
    return 1 + sum(sizes[name] for name in model.predictors) + sum(products)


def arms_of(predictor: Predictor) -> tuple[Level, Level] | None:
    """The treated group and the reference, if there are just these two."""
    if len(predictor.levels) != 2 or predictor.reference is None:
        return None
    [treated] = (level for level in predictor.levels if level != predictor.reference)
    return treated, predictor.reference


SCORE = "confounding"  # the coefficient of the propensity score
LEAST_SHRUNK = 3  # with fewer coefficients, there is nothing to learn a strength from


class ModelForm(NamedTuple):
    """Which model a prior states. The names of its beliefs say so, and no option does."""

    shrinks: bool = False
    has_score: bool = False  # shrinkage spares what goes with the treatment
    two_sds: bool = False

    @classmethod
    def of(cls, beliefs: Collection[str], terms: list[Term]) -> "ModelForm":
        others = set(beliefs) - {term.key for term in terms}
        return cls("shrinkage" in others, SCORE in others, not others.isdisjoint(GROUP_SDS))

    @classmethod
    def fullest(cls, analysis: RegressionAnalysis, terms: list[Term]) -> "ModelForm":
        """All that these terms allow. A predictor that has a belief's name rules that one out."""
        keys = {term.key for term in terms}
        is_treated = treatment_column(analysis, terms) is not None
        shrinks = len(terms) - len(unshrunk(analysis, terms)) >= LEAST_SHRUNK
        return cls(
            shrinks,
            shrinks and is_treated and SCORE not in keys,
            is_treated and outcome_of(analysis).has_group_sds and keys.isdisjoint(GROUP_SDS),
        )

    def within(self, other: "ModelForm") -> "ModelForm":
        shrinks, has_score, two_sds = map(min, self, other)
        return ModelForm(shrinks, shrinks and has_score, two_sds)


def treatment_column(analysis: RegressionAnalysis, terms: list[Term]) -> int | None:
    return next((j for j, term in enumerate(terms) if term.names == (analysis.treatment,)), None)


def unshrunk(analysis: RegressionAnalysis, terms: list[Term]) -> list[str]:
    """The coefficients that keep beliefs of their own beside a shrinkage prior."""
    return [term.key for term in terms if term.names in ((), (analysis.treatment,))]
