"""From predictors to coefficients: one for a number, one for each category but the reference."""

import math
from dataclasses import dataclass
from itertools import product

from bayesdesk.kinds.regression.stored import (
    Level,
    Predictor,
    RegressionAnalysis,
    Rival,
    Typical,
    level_name,
)
from bayesdesk.language.units import PLAIN, listed


@dataclass(frozen=True)
class Factor:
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

    factors: tuple[Factor, ...]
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


def factors_of(predictor: Predictor) -> list[Factor]:
    others = [level for level in predictor.levels if level != predictor.reference]
    return (
        [Factor(predictor, level) for level in others] if predictor.levels else [Factor(predictor)]
    )


def terms_of(analysis: RegressionAnalysis, model: Rival | None = None) -> list[Term]:
    """The intercept, the predictors in order, and then the interactions."""
    model, predictors = model or analysis.main, analysis.by_name
    factors = {name: factors_of(predictors[name]) for name in model.predictors}
    partners = {
        name: tuple(predictors[each] for each in model.partners_of(name)) for name in factors
    }
    return [
        Term((), tuple(predictors[name] for name in model.predictors)),
        *(Term((factor,), partners[name]) for name in model.predictors for factor in factors[name]),
        *(Term(pair) for a, b in model.interactions for pair in product(factors[a], factors[b])),
    ]


def count_terms(analysis: RegressionAnalysis, model: Rival) -> int:
    """Without making them, as there may be far too many."""
    sizes = {p.name: len(p.levels) - 1 if p.levels else 1 for p in analysis.predictors}
    products = (sizes[a] * sizes[b] for a, b in model.interactions)
    return 1 + sum(sizes[name] for name in model.predictors) + sum(products)


def arms_of(predictor: Predictor) -> tuple[Level, Level] | None:
    """The treated group and the reference, if there are just these two."""
    if len(predictor.levels) != 2 or predictor.reference is None:
        return None
    [treated] = (level for level in predictor.levels if level != predictor.reference)
    return treated, predictor.reference
